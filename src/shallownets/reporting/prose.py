"""The report's prose, from Jinja templates in which every value is text unless it says otherwise."""

from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from shallownets.common import words
from shallownets.reporting.markdown import markdown_text, text_table


class Prose(NamedTuple):
    """An experiment's share of the report. Its template defines macros that the report's template calls."""

    template: str  # from the package's folder
    facts: object


def environment(**functions: object) -> Environment:
    # A macro's output is Markup, and is left as it is.
    found = Environment(
        loader=FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(markdown_text(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("listed", "counted", "number", "percent", "span", "setting", "variation_words"):
        found.filters[name] = getattr(words, name)
    found.globals |= {"text_table": lambda header, rows: Markup(text_table(header, rows)), **functions}
    return found
