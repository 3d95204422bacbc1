"""Write the report from each plan's template, as Markdown, as a notebook and as one HTML page."""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import nbformat
from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from shallownets.common.files import PAGE_TEMPLATE, write_text
from shallownets.jobs.job import JobSpec
from shallownets.reporting.exhibits import Form, PageSpec, ReportSpec
from shallownets.reporting.markdown import markdown_text, read_csv
from shallownets.reporting.prose import environment
from shallownets.study.results import StudyResults

_CONTENTS = "<!-- contents -->"
_EXHIBIT = re.compile(r"\n<!-- (figure|table) (\S+) -->\n")
_PIXELS_AN_INCH = 108
_FIRST_CELL = """\
# Run this cell first. Each table and figure has a cell of its own, which you can change and run again.
# The workflow writes this file anew, so save your changes under another name in this folder.
%matplotlib inline
import shallownets

study = shallownets.open_study(".")"""
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class _ReportParts:
    """What templates may call. A table or a figure is a placeholder, which each form of the report fills."""

    def __init__(self, study: StudyResults, report: ReportSpec) -> None:
        self._study, self._report = study, report
        self._exhibits = {(each.form, each.name): each for each in report.exhibits}

    def has(self, figure: str) -> bool:
        return ("figure", figure) in self._exhibits

    def _caption(self, form: Form, name: str, text: str) -> str:
        heading = self._exhibits[form, name].heading
        return f'\n<div class="caption of-{form}">\n\n{f"**{heading}.** " * bool(heading)}{text}\n\n</div>\n'

    def figure(self, name: str, caption: bool = True) -> Markup:
        if not self.has(name):
            return Markup()
        below = self._caption("figure", name, markdown_text(self._exhibits["figure", name].caption))
        return Markup(f"\n<!-- figure {name} -->\n{below * caption}")

    def _table_text(self, name: str) -> list[str]:
        """Its caption and its rows."""
        return (self._study.folder / f"tables/{name}.md").read_text(encoding="utf-8").split("\n\n")

    def table(self, name: str) -> Markup:
        return Markup(f"{self._caption('table', name, self._table_text(name)[0])}\n<!-- table {name} -->\n")

    def _rows(self, file: str) -> list[dict[str, Any]]:
        return read_csv(self._study.folder / f"{file}.csv", as_text=True).to_dict("records")

    def verdicts(self, file: str, comparisons: str) -> list[dict[str, Any]]:
        rows = self._rows(comparisons)
        return [
            claim | {"comparisons": [row for row in rows if row["id"] == claim["id"]]}
            for claim in self._rows(file)
        ]

    def claims(self, prefix: str) -> list[dict[str, Any]]:
        """One paper's claims, each with its other readings. A user's report has only the tested ones."""
        rows = self._rows("claim_readings")
        return [
            claim | {"others": [row for row in rows if row["id"] == claim["id"]][1:]}
            for claim in self.verdicts("claims", "claim_comparisons")
            if claim["id"].rstrip("0123456789") == prefix
            and (claim["comparisons"] or not self._report.is_own)
        ]

    def _alt(self, figure: str) -> str:
        return self._exhibits["figure", figure].caption.partition(". ")[0]

    def as_markdown(self, placeholder: re.Match[str]) -> str:
        form, name = placeholder.groups()
        if form == "table":
            return f"\n{self._table_text(name)[1]}\n"
        return f"\n![{markdown_text(self._alt(name))}](figures/{name}.png)\n"

    def as_cell(self, form: str, name: str) -> NotebookNode:
        """Its output is what the workflow has made already, so that nothing is drawn twice."""
        if form == "table":
            source = f'study.styled_table("{name}")  # study.table("{name}") has the unrounded numbers'
            output = new_output("display_data", {"text/html": self._study.styled_table(name).to_html()})
            return new_code_cell(source, outputs=[output])
        path = self._study.folder / f"figures/{name}.png"
        with Image.open(path) as image:
            size = {"width": round(_PIXELS_AN_INCH * image.width / image.info["dpi"][0])}
        data = {"image/png": base64.b64encode(path.read_bytes()).decode(), "text/plain": self._alt(name)}
        output = new_output("display_data", data, metadata={"image/png": size})
        return new_code_cell(f'figure = study.figure("{name}")\nfigure', outputs=[output])


def _with_contents(text: str) -> str:
    """Gives each section an anchor, and lists them where the template asks."""
    entries, anchors = [], set()

    def anchored(heading: re.Match[str]) -> str:
        level, title = heading[1], heading[2].strip()
        anchor = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-") or "section"
        while anchor in anchors:
            anchor += "-"
        anchors.add(anchor)
        if level == "##":
            entries.append(f"- [{title}](#{anchor})")
        return f'\n{level} {title}<a id="{anchor}"></a>\n'

    text = re.sub(r"^(##+) (.*)$", anchored, text, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", text.replace(_CONTENTS, "\n".join(entries))).strip() + "\n"


def _cells(text: str, parts: _ReportParts) -> Iterator[NotebookNode]:
    """A Markdown cell for each stretch of prose under one heading."""
    yield new_code_cell(_FIRST_CELL)
    pieces = _EXHIBIT.split(text)
    for place in range(0, len(pieces), 3):
        prose, *exhibit = pieces[place : place + 3]
        yield from (
            new_markdown_cell(each.strip()) for each in re.split(r"\n(?=##+ )", prose) if each.strip()
        )
        if exhibit:
            yield parts.as_cell(*exhibit)


def write_report(report: ReportSpec, job: JobSpec) -> None:
    markdown, notebook = job.outputs
    parts = _ReportParts(StudyResults(markdown.parent), report)
    functions = {name: getattr(parts, name) for name in ("has", "figure", "table", "claims")}
    templates = environment(seeds=report.seeds, **functions)
    shares = [
        (templates.get_template(prose.template).module, prose.facts)
        for prose in (call.run(job.inputs) for call in report.calls)
    ]

    def gathered(macro: str) -> list[Markup]:
        """What each experiment says under one heading."""
        macros: list[tuple[Callable[..., str] | None, object]] = [
            (getattr(module, macro, None), facts) for module, facts in shares
        ]
        return [text for write, facts in macros if write and (text := Markup(write(facts)).strip())]

    text = templates.get_template("reporting/report.md.jinja").render(
        report=report,
        gathered=gathered,
        hypotheses=parts.verdicts("hypotheses", "hypothesis_comparisons") if report.has_hypotheses else [],
        provenance=json.loads(markdown.with_name("provenance.json").read_bytes()),
        contents=Markup(_CONTENTS),
    )
    text = _with_contents(text)
    write_text(markdown, _EXHIBIT.sub(parts.as_markdown, text))
    cells = list(_cells(text, parts))
    for place, cell in enumerate(cells):
        cell.id = f"cell-{place}"  # They would be random, and the same study would give other bytes.
    title = html.unescape(text.partition("\n")[0].removeprefix("# "))
    write_text(
        notebook, nbformat.writes(new_notebook(cells=cells, metadata={"title": title, "kernelspec": _KERNEL}))
    )


def render_report(settings: PageSpec, job: JobSpec) -> None:
    from markdown_it import MarkdownIt
    from nbconvert import TemplateExporter  # It takes a second, which `write_report` is spared.

    (page,) = job.outputs
    exporter = TemplateExporter(
        raw_template=PAGE_TEMPLATE.read_text(encoding="utf-8"),
        template_name="base",
        filters={"commonmark": MarkdownIt("commonmark").enable("table").render},
    )
    write_text(page, exporter.from_filename(str(page.with_suffix(".ipynb")))[0])
