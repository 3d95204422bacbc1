"""Execute the report notebook in the study's folder, and render it to one HTML file that needs no network."""

from pathlib import Path
from string import Template

import jupytext
import nbformat
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from shallownets.files import write_text
from shallownets.study import paths
from shallownets.study.plan import Plan


def run(plan: Plan) -> None:
    page, executed = map(Path, plan.outputs)
    notebook = jupytext.read(paths.NOTEBOOK)
    # With no folders to search, the kernel is this interpreter, whatever else the user has named python3.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(notebook, kernel, record_timing=False).execute(cwd=str(page.parent), cleanup_kc=True)
    # The basic template is the cells alone, without the scripts that the others load from the web.
    exporter = HTMLExporter(
        template_name="basic", exclude_input=True, exclude_output_prompt=True, exclude_anchor_links=True
    )
    body, _ = exporter.from_notebook_node(notebook)
    write_text(executed, nbformat.writes(notebook))
    write_text(page, Template(plan.settings["page"]).substitute(body=body))
