"""From a chapter's text source to a notebook that is small and the same at every build."""

import base64
import copy
import difflib
import hashlib
import tempfile
from collections import Counter
from pathlib import Path

import jupytext
import matplotlib.font_manager  # noqa: F401  (makes its cache now, lest a chapter report that)
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from book import claims, links
from book.pictures import JPEG, PNG, shrink

LARGEST = 1_000_000  # bytes
CELL_TIMEOUT = 300  # seconds
MARKDOWN = "text/markdown"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def chapters(folder: Path) -> list[Path]:
    """The text source of each numbered chapter, even if only its notebook exists."""
    files = [*folder.glob("[0-9][0-9]_*.py"), *folder.glob("[0-9][0-9]_*.ipynb")]
    return sorted({file.with_suffix(".py") for file in files})


def execute(source: Path) -> NotebookNode:
    """Run a chapter in an empty folder, as a reader might. Its names become links."""
    text = source.read_text(encoding="utf-8")
    written = jupytext.reads(text, fmt="py:percent").cells
    cells = [part for cell in written for part in claims.separate(cell)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA))
    client = NotebookClient(
        notebook, timeout=CELL_TIMEOUT, coalesce_streams=True, record_timing=False
    )
    with tempfile.TemporaryDirectory() as folder:
        client.km = client.create_kernel_manager()
        client.km.transport, client.km.ip = "ipc", f"{folder}/kernel"  # it opens no network port
        client.execute(cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    vocabulary, seen = links.vocabulary_of(text), Counter[str]()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        if cell.cell_type == "markdown":
            cell.metadata = {}
            cell.source = links.link_names(cell.source, source.parent, vocabulary)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if MARKDOWN in data:
                data[MARKDOWN] = links.link_names(data[MARKDOWN], source.parent)
    return notebook


def for_storing(executed: NotebookNode) -> NotebookNode:
    """A copy with small pictures and no sliders, in which a failed claim stops nothing."""
    notebook = copy.deepcopy(executed)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [each for each in cell.outputs if "slider" not in each.get("metadata", {})]
        for data in (output.get("data", {}) for output in cell.outputs):
            if PNG in data:
                kind, picture = shrink(base64.b64decode(data.pop(PNG)))
                data[kind] = base64.b64encode(picture).decode()
        if claims.TAG in cell.metadata.get("tags", []):
            cell.metadata.tags.append("raises-exception")
    return notebook


def transcript(notebook: NotebookNode) -> list[str]:
    """All that must be the same on every machine: everything but the pixels of pictures."""
    parts = [f"[metadata] {sorted(notebook.metadata)}"]
    for cell in notebook.cells:
        parts += [f"[{cell.cell_type} cell {cell.id}]", cell.source]
        for output in cell.get("outputs", []):
            for kind, value in sorted(output.get("data", {"text": output.get("text")}).items()):
                parts += ["[picture]"] if kind in (PNG, JPEG) else [f"[{kind}]", str(value)]
    return "\n".join(parts).splitlines()


def faults(notebook: NotebookNode, root: Path) -> list[str]:
    """Why a freshly executed notebook is not fit to be stored."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    found = [f"a warning: {each.text}" for each in outputs if each.get("name") == "stderr"]
    for line in transcript(notebook):
        if str(root) in line or " at 0x" in line:
            found.append(f"a path or an address, which will differ elsewhere: {line}")
    if (size := len(nbformat.writes(notebook).encode())) > LARGEST:
        found.append(f"{size:,} bytes, but at most {LARGEST:,} are allowed")
    return found


def staleness(fresh: NotebookNode, stored: Path) -> list[str]:
    """How the stored notebook differs from a fresh one, if it does."""
    advice = f"rebuild it with: python notebooks/build.py {stored.stem}"
    if not stored.exists():
        return [f"{stored.name} is missing; {advice}"]
    old = transcript(nbformat.read(stored, as_version=4))
    changes = list(difflib.unified_diff(old, transcript(fresh), "stored", "fresh", lineterm=""))
    return [f"{stored.name} is stale; {advice}", *changes] if changes else []


def store(notebook: NotebookNode, path: Path) -> None:
    """Write the notebook, with the same line ends everywhere."""
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
