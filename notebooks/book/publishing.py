"""Build the book with Sphinx, from the executed chapters, the manual and the source."""

import io
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from book import dead_links, listings
from book.links import TOP, modules
from book.pages import Pages

CONFIGURATION = Path(__file__).parent / "sphinx"


def publish(chapters: Sequence[Path], build: Path) -> list[str]:
    """Write `build`/book afresh from executed notebooks, and return what is wrong with it."""
    source, site = build / "book-source", build / "book"
    for folder in (source, site):
        shutil.rmtree(folder, ignore_errors=True)
    pages = Pages(source)
    pages.write(chapters)

    def collect_listings(_app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
        for file in sorted({*pages.listed, *modules().values()}):
            name = file.relative_to(TOP).as_posix()
            yield name, {"title": name, "body": listings.as_html(file)}, "page.html"

    warnings = io.StringIO()
    with patch_docutils(CONFIGURATION), docutils_namespace():
        doctrees = source / ".doctrees"
        app = Sphinx(source, CONFIGURATION, site, doctrees, "html", status=None, warning=warnings)
        app.connect("html-collect-pages", collect_listings)
        app.build()
    for chapter in chapters:
        shutil.copy(TOP / "notebooks" / chapter.name, site / "notebooks")
    return warnings.getvalue().splitlines() + dead_links.find(site)
