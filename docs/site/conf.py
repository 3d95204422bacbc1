"""The docs site. docs/index.md has the command that builds it.

Sphinx reads from the root of the repository, so a page's relative links work here as they do there.
"""

import re
from importlib import metadata
from pathlib import Path

from pygments.lexers import PythonLexer, TextLexer
from sphinx.application import Sphinx

_HERE = Path(__file__).parent

project = "shallownets"
release = metadata.version(project)

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
root_doc = "docs/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "data/README.md",
    "docs/*.md",
    "docs/generated/*",
    "reports/reference/**.md",
]
exclude_patterns = [".*", "logs", "results", "site"]
templates_path = [str(_HERE / "templates")]  # Absolute, since autosummary would look under the root.
myst_heading_anchors = 3
smartquotes = False  # The docstrings' quotes are Python's, and readers copy them.

default_role = "literal"
autodoc_typehints = "none"  # The docstrings give the types.
autodoc_default_options = {
    "exclude-members": "score, set_fit_request, set_partial_fit_request, set_score_request"
}
numpydoc_show_class_members = False

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_additional_pages = {"index": "redirect.html"}
html_copy_source = html_show_copyright = False

_FOLDER_LINK = re.compile(r"\[([^\]]+)\]\([^):]+/\)")


def _adapt_page(app: Sphinx, name: str, source: list[str]) -> None:
    # A site cannot show a folder, so a link to one becomes plain text.
    source[0] = _FOLDER_LINK.sub(r"\1", source[0])
    # These two additions would show as clutter where the pages are read in the repository.
    if name == root_doc:
        source[0] += "\n" + (_HERE / "navigation.md").read_text(encoding="utf-8")
    elif name.startswith("reports/"):
        source[0] = f"---\norphan: true\n---\n\n# `{name}.md`\n\n{source[0]}"


def setup(app: Sphinx) -> None:
    app.connect("source-read", _adapt_page)
    app.add_lexer("snakemake", PythonLexer)
    app.add_lexer("mermaid", TextLexer)  # Drawing it would need a script from the network.
