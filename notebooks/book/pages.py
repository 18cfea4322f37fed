"""Lay out the book's pages for Sphinx, in the folders of the project, so that their links hold."""

import ast
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from nbformat import NotebookNode

from book import claims, links, reference
from book.links import TOP

COURSE, MANUAL = TOP / "notebooks", TOP / "docs"
OWN_PAGES = {".md", ".ipynb"}
PICTURES = {".png", ".jpg", ".webp", ".gif", ".svg"}
CHECK = re.compile(r"^checks\.(\w+)\(\1\)$", re.MULTILINE)  # the last line of an exercise


class Pages:
    """Writes the pages into a folder, and notes the other files to which they link."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.listed: set[Path] = set()

    def write(self, chapters: Sequence[Path]) -> None:
        """Write every page. The manual's come in the order in which the README links them."""
        readme = TOP / "README.md"
        order = readme.read_text(encoding="utf-8").rpartition("\n## ")[2]
        manual = sorted(MANUAL.glob("*.md"), key=lambda f: (order + f.name).index(f.name))
        manual = [readme, *manual, TOP / "CHANGELOG.md"]
        guides = sorted(set(COURSE.glob("*.md")) - {COURSE / "README.md"})
        shutil.copytree(MANUAL, self.folder / "docs", ignore=shutil.ignore_patterns("*.md"))
        for page in [COURSE / "README.md", *guides, *manual]:
            text = links.link_names(page.read_text(encoding="utf-8"), page.parent)
            self._save(page, self._for_the_book(text, page.parent))
        for chapter in chapters:
            self._save(COURSE / chapter.name, nbformat.writes(self._chapter(chapter)))
        packages = reference.pages()
        for page, text in packages.items():
            self._save(page, self._for_the_book(text, page.parent))
        course = [COURSE / "README.md", *(COURSE / each.name for each in chapters), *guides]
        front = (Path(__file__).parent / "sphinx/index.md").read_text(encoding="utf-8")
        parts = {"The course": course, "The manual": manual, "The library": list(packages)}
        self._save(
            TOP / "index.md",
            "\n".join([front, *map(_contents, parts, parts.values(), strict=True)]),
        )

    def _save(self, page: Path, text: str) -> None:
        path = self.folder / page.relative_to(TOP)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def _for_the_book(self, text: str, folder: Path) -> str:
        """Point links to files that are neither pages nor pictures at their listings."""

        def change(link: str, target: str) -> str:
            url = urlsplit(target)
            file = (folder / url.path).resolve()
            if url.scheme or not file.is_file() or file.suffix in OWN_PAGES | PICTURES:
                return link
            self.listed.add(file)
            listing = url._replace(path=f"{url.path}.html").geturl()
            return f"{link.removesuffix(f'({target})')}({listing}){{.external}}"

        return links.change_links(text, change)

    def _chapter(self, executed: Path) -> NotebookNode:
        notebook = nbformat.read(executed, as_version=4)
        solutions = COURSE / "solutions" / f"{executed.stem[3:]}.py"
        notebook.cells = [part for cell in notebook.cells for part in _folded(cell, solutions)]
        download = f'<a class="notebook" href="{executed.name}" download>Download the notebook</a>'
        notebook.cells[0].source = notebook.cells[0].source.replace("\n", f"\n\n{download}\n\n", 1)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = self._for_the_book(cell.source, COURSE)
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                if "text/markdown" in data:
                    data["text/markdown"] = self._for_the_book(data["text/markdown"], COURSE)
        return notebook


def _folded(cell: NotebookNode, solutions: Path) -> Iterator[NotebookNode]:
    """Fold claims away, and put a folded solution in place of an exercise's "Not tried yet"."""
    yield cell
    if claims.TAG in cell.metadata.get("tags", []):
        cell.metadata.tags.append("hide-cell")
    elif cell.cell_type == "code" and (check := CHECK.search(cell.source)):
        cell.outputs = []
        definition = links.definitions(solutions)[check[1]]
        code = ast.get_source_segment(solutions.read_text(encoding="utf-8"), definition)
        path = links.relative(solutions, COURSE)
        yield nbformat.v4.new_markdown_cell(
            f"<details><summary>Solution</summary>\n\n```python\n{code}\n```\n\n"
            f"From [{path}]({path}#{check[1]}).\n\n</details>"
        )


def _contents(caption: str, pages: Iterable[Path]) -> str:
    names = [page.relative_to(TOP).with_suffix("").as_posix() for page in pages]
    return "\n".join(["```{toctree}", f":caption: {caption}", ":maxdepth: 1", *names, "```"])
