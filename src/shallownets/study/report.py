"""Write the report as Markdown, from each experiment's template and the study's own files."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from shallownets.files import write_text
from shallownets.jobs.job import Paths
from shallownets.reporting.markdown import markdown_text
from shallownets.reporting.prose import environment
from shallownets.study.orders import Report

_CONTENTS = "<!-- contents -->"


class _Folder:
    """The functions that templates may call."""

    def __init__(self, path: Path, report: Report) -> None:
        self._path, self._report = path, report
        self._exhibits = {(each.form, each.name): each for each in report.exhibits}

    def csv(self, name: str) -> pd.DataFrame:
        table = pd.read_csv(self._path / f"{name}.csv", dtype=str, keep_default_na=False)
        return table.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)  # which only a spreadsheet needs

    def has(self, figure: str) -> bool:
        return ("figure", figure) in self._exhibits

    def _heading(self, form: Any, name: str) -> str:
        heading = self._exhibits[form, name].heading
        return f"**{heading}.** " if heading else ""

    def figure(self, name: str, caption: bool = True) -> Markup:
        if not self.has(name):
            return Markup()
        text = markdown_text(self._exhibits["figure", name].caption)
        below = f'\n<div class="caption">\n\n{self._heading("figure", name)}{text}\n\n</div>\n'
        return Markup(f"\n![{text.partition('. ')[0]}](figures/{name}.png)\n{below * caption}")

    def table(self, name: str) -> Markup:
        caption, rows = (self._path / f"tables/{name}.md").read_text(encoding="utf-8").split("\n\n")
        heading = f'<div class="caption above">\n\n{self._heading("table", name)}{caption}\n\n</div>'
        return Markup(f'\n{heading}\n<div class="wide">\n\n{rows}\n</div>\n')

    def verdicts(self, name: str, comparisons: str) -> list[dict[str, Any]]:
        rows = self.csv(comparisons)
        return [
            {**claim, "comparisons": rows[rows["id"] == claim["id"]].to_dict("records")}
            for claim in self.csv(name).to_dict("records")
        ]

    def claims(self, prefix: str) -> list[dict[str, Any]]:
        """One paper's claims, each with its comparisons and its other readings."""
        rows = self.csv("claim_readings")
        return [
            {**claim, "others": rows[rows["id"] == claim["id"]].to_dict("records")[1:]}
            for claim in self.verdicts("claims", "claim_comparisons")
            if claim["id"].rstrip("0123456789") == prefix
        ]


def _with_contents(text: str) -> str:
    """Gives each heading an anchor, and lists them where the template asks."""
    entries, anchors = [], set()

    def anchored(heading: re.Match[str]) -> str:
        level, title = len(heading[1]), heading[2].strip()
        anchor = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-") or "section"
        while anchor in anchors:
            anchor += "-"
        anchors.add(anchor)
        if level == 2:
            entries.append(f"- [{title}](#{anchor})")
        return f'\n<h{level} id="{anchor}">{title}</h{level}>\n'

    text = re.sub(r"^(##+) (.*)$", anchored, text, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", text.replace(_CONTENTS, "\n".join(entries))).strip() + "\n"


def write_report(report: Report, paths: Paths) -> None:
    folder = _Folder(paths.outputs[0].parent, report)
    functions = {name: getattr(folder, name) for name in ("has", "figure", "table", "claims")}
    templates = environment(seeds=report.seeds, **functions)
    shares = [
        (templates.get_template(prose.template).module, prose.facts)
        for prose in (c(paths) for c in report.calls)
    ]

    def gathered(macro: str) -> list[Markup]:
        """What each experiment says under one heading."""
        macros: list[tuple[Callable[..., str] | None, Any]] = [
            (getattr(m, macro, None), facts) for m, facts in shares
        ]
        return [text for write, facts in macros if write and (text := Markup(write(facts)).strip())]

    text = templates.get_template("reporting/report.md.jinja").render(
        report=report,
        gathered=gathered,
        hypotheses=folder.verdicts("hypotheses", "hypothesis_comparisons") if report.has_hypotheses else [],
        provenance=json.loads(paths.outputs[0].with_name("provenance.json").read_bytes()),
        contents=Markup(_CONTENTS),
    )
    write_text(paths.outputs[0], _with_contents(text))
