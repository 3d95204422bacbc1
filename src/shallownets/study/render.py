"""Render the report's notebook as one HTML page that needs no network."""

from markdown_it import MarkdownIt
from nbconvert import TemplateExporter

from shallownets.files import write_text
from shallownets.jobs.job import Paths
from shallownets.study.files import PAGE
from shallownets.study.orders import Page


def render_report(settings: Page, paths: Paths) -> None:
    (page,) = paths.outputs
    exporter = TemplateExporter(
        raw_template=PAGE.read_text(encoding="utf-8"),
        template_name="base",
        filters={"commonmark": MarkdownIt("commonmark").enable("table").render},
    )
    write_text(page, exporter.from_filename(str(page.with_suffix(".ipynb")))[0])
