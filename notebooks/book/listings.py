"""A source file as a page of the book, with an anchor at each thing that it defines."""

from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_for_filename
from pygments.lexers.special import TextLexer

from book import links


def as_html(file: Path) -> str:
    """The body of the file's page."""
    lexer = (find_lexer_class_for_filename(file.name) or TextLexer)(stripnl=False)
    code = highlight(file.read_text(encoding="utf-8"), lexer, HtmlFormatter(nowrap=True))
    lines = code.split("\n")
    for name, node in links.definitions(file).items() if file.suffix == ".py" else ():
        lines[node.lineno - 1] = (
            f'<span class="definition" id="{name}">{lines[node.lineno - 1]}</span>'
        )
    title = file.relative_to(links.TOP).as_posix().replace("/", "/<wbr>")
    listing = "\n".join(lines)
    return f'<h1 class="listing">{title}</h1><div class="highlight"><pre>{listing}</pre></div>'
