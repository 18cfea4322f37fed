"""Find what would not work in a site that is read from a disk, with no network."""

import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """A page's anchors, and the addresses to which it links or from which it loads."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.anchors = {""}
        self.addresses: set[tuple[str, str]] = set()  # each with its tag
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.anchors.add(value)
            elif value and name in ("href", "src") and not value.startswith("data:"):
                self.addresses.add((tag, value))


def find(site: Path) -> list[str]:
    """A line for each link to a missing file or anchor, and each thing loaded from the web."""
    pages = {file: Page(file) for file in sorted(site.resolve().rglob("*.html"))}
    faults = []
    for file, page in pages.items():
        for tag, address in sorted(page.addresses):
            url = urlsplit(address)
            target = Path(os.path.normpath(file.parent / unquote(url.path))) if url.path else file
            if url.scheme or url.netloc:
                fault = "" if tag == "a" else "needs a network"
            elif not (target.is_file() and target.is_relative_to(site.resolve())):
                fault = "is not in the book"
            else:
                is_lost = target in pages and unquote(url.fragment) not in pages[target].anchors
                fault = "has no such anchor" if is_lost else ""
            if fault:
                faults.append(f"{file.relative_to(site.resolve())}: {address} {fault}")
    return faults
