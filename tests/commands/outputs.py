"""Reading what the commands wrote, without the product's own readers."""

import csv
from pathlib import Path


def column(clip, name, file="scores.csv", kind=float):
    with Path("out", clip, file).open(encoding="utf-8", newline="") as table:
        return [kind(row[name]) for row in csv.DictReader(table)]


def report():
    return Path("out/report.html").read_text(encoding="utf-8")


def snapshot(folder="."):
    """Everything in a folder, hidden files too, with the contents."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}
