"""Sphinx's settings for the book. The pages come from `book.pages`."""

from importlib.resources import files

project = html_title = "refimpl"
extensions = ["myst_nb"]
source_suffix = {".md": "myst-nb", ".ipynb": "myst-nb"}
highlight_language = "text"
suppress_warnings = ["misc.highlighting_failure"]  # such code is shown plain

myst_enable_extensions = ["attrs_inline", "dollarmath"]
myst_heading_anchors = 4
myst_dmath_double_inline = True
smartquotes = False  # it would turn an option's two hyphens into a dash

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show how the text's claims are checked"
nb_code_prompt_hide = "Hide the checks"

html_theme = "furo"
html_theme_options: dict[str, list[str]] = {"top_of_page_buttons": []}
html_copy_source = html_show_copyright = False
html_css_files = ["book.css"]
# This build of MathJax is one file, with its glyphs inside, so formulas need no network.
mathjax_path = "tex-svg-full.js"
html_static_path = ["book.css", f"{files('sphinx-mathjax-offline')}/static/mathjax/{mathjax_path}"]
