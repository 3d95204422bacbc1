"""Execute the report notebook in the study's folder, and render it to one HTML file that needs no network."""

import html
from string import Template

import jupytext
import nbformat
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from shallownets.files import write_text
from shallownets.jobs.job import Paths
from shallownets.study.files import NOTEBOOK, PAGE
from shallownets.study.orders import Page


def render_report(settings: Page, paths: Paths) -> None:
    page, executed = paths.outputs
    notebook = jupytext.read(NOTEBOOK)
    # With no folders to search, the kernel is this interpreter, whatever else the user has named python3.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(notebook, kernel, record_timing=False).execute(cwd=str(page.parent), cleanup_kc=True)
    # The basic template is the cells alone, without the scripts that the others load from the web.
    exporter = HTMLExporter(
        template_name="basic", exclude_input=True, exclude_markdown=True, exclude_output_prompt=True
    )
    body, _ = exporter.from_notebook_node(notebook)
    title = page.with_suffix(".md").read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
    write_text(executed, nbformat.writes(notebook))
    write_text(
        page,
        Template(PAGE.read_text(encoding="utf-8")).substitute(
            title=html.escape(html.unescape(title)), body=body
        ),
    )
