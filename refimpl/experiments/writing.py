"""An experiment's outcome as Markdown, JSON and pictures."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.experiments.form import OURS, Outcome, Table

PAGE, DATA = "results.md", "results.json"
FOLDER = "experiments"  # beside the page of all experiments, with a folder for each
SIMULATED = (
    "The papers' footage is not available, so every result here is from a simulation. A claim that"
    " is not reproduced may still hold on the authors' data. Only a published preset can"
    " reproduce a claim; what the defaults achieve is counted apart, as this project's goals."
)
QUICK = "**This was a quick run, with too few trials to settle any claim.**"


def cell(value: str | int | float) -> str:
    """A value as text that stays inside its cell."""
    if isinstance(value, float):
        return np.format_float_positional(value, 3, fractional=False, trim="-")
    return re.sub(r"([|<])", r"\\\1", " ".join(str(value).split()))


def table(content: Table) -> str:
    """A Markdown table below its caption."""
    rows = [content.header, ["---"] * len(content.header), *content.rows]
    lines = ["| " + " | ".join(map(cell, row)) + " |" for row in rows]
    return "\n".join([content.caption, "", *lines])


def tally(outcomes: Sequence[Outcome]) -> str:
    """As in "5 of 7 claims reproduced; 1 of 2 goals met"."""
    rows = [claim for outcome in outcomes for claim in outcome.claims]
    counts = {
        "claims reproduced": [row.reproduced for row in rows if row.source != OURS],
        "goals met": [row.reproduced for row in rows if row.source == OURS],
    }
    return "; ".join(f"{sum(each)} of {len(each)} {name}" for name, each in counts.items() if each)


def verdict(source: str, holds: bool) -> str:
    """The last cell of a claim's or a goal's row."""
    word = "met" if source == OURS else "reproduced"
    return word if holds else f"**not {word}**"


def section(outcome: Outcome, folder: str) -> list[str]:
    """The paragraphs about one experiment, whose pictures are at the path `folder`."""
    rows = [
        (source, claim, result, verdict(source, reproduced))
        for source, claim, result, reproduced in outcome.claims
    ]
    claims = Table(f"{tally([outcome])}.", ("Source", "Claim", "Our result", "Verdict"), rows)
    pictures = [f"![{p.name}]({folder}{p.file})\n\n{p.caption}" for p in outcome.plates]
    parts = [outcome.method, table(claims), outcome.discussion, *map(table, outcome.tables)]
    return [*filter(None, parts), *pictures]


def page(outcome: Outcome, quick: bool) -> str:
    """The page of one experiment."""
    return "\n\n".join([f"# {outcome.title}", *quick * [QUICK], *section(outcome, "")]) + "\n"


def summary(outcomes: Mapping[str, Outcome], quick: bool) -> str:
    """One page for several experiments, whose own files are under `FOLDER`."""
    total = f"{tally(list(outcomes.values()))}. {SIMULATED}"
    parts = ["# The papers' claims", *quick * [QUICK], total]
    for name, outcome in outcomes.items():
        command = f"`refimpl reproduce {name}{quick * ' --quick'}`"
        parts += [f"## {outcome.title}", command, *section(outcome, f"{FOLDER}/{name}/")]
    return "\n\n".join(parts) + "\n"


def plain(value: Any) -> Any:
    """A value as strict JSON can hold it: NumPy types unwrapped, and null for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write(outcome: Outcome, quick: bool, folder: Path) -> None:
    """Write the page, the JSON and the pictures into a folder that exists."""
    record = {"title": outcome.title, "method": outcome.method, "quick": quick}
    results = {"claims": outcome.claims, "tables": outcome.tables, "numbers": outcome.numbers}
    text = json.dumps(plain(record | results), indent=1, ensure_ascii=False)
    (folder / DATA).write_text(text + "\n", encoding="utf-8")
    (folder / PAGE).write_text(page(outcome, quick), encoding="utf-8")
    for plate in outcome.plates:
        plate.figure.savefig(folder / plate.file)
