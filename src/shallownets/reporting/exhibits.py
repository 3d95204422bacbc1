"""Tables, figures and listings: how a plan asks for one, and the jobs that write them.

The Snakefile imports this module, so each job imports its own libraries.
"""

from dataclasses import dataclass, replace
from typing import Literal

from shallownets.common.files import replacing, write_text
from shallownets.common.typed import Model
from shallownets.jobs.job import Call, JobSpec, SerializedCall
from shallownets.stats.rules import VerdictRules

Form = Literal["table", "figure", "listing"]


@dataclass(frozen=True)
class Exhibit:
    """Its function gives a `Table`, a Matplotlib figure or, for a listing, a DataFrame."""

    form: Form
    name: str
    call: Call
    caption: str = ""
    heading: str = ""  # where it stands in its paper
    target: str = ""  # the named target that makes it


class OutputSpec(Model, frozen=True):
    """The settings of a job that makes an output from what its calls give."""

    name: str
    calls: list[SerializedCall]
    caption: str = ""
    alpha: float | None = None


class ShownExhibit(Model, frozen=True):
    form: Form
    name: str
    caption: str
    heading: str


class PageSpec(Model, frozen=True):
    templates: list[str]  # their digests


class ReportSpec(PageSpec, frozen=True):
    calls: list[SerializedCall]
    name: str
    title: str | None
    is_own: bool  # whether it has an experiment of the user's
    seeds: int
    first_seed: int
    rules: VerdictRules
    exhibits: list[ShownExhibit]
    has_hypotheses: bool


def write_table(output: OutputSpec, job: JobSpec) -> None:
    from shallownets.reporting.latex import latex_table
    from shallownets.reporting.markdown import write_csv

    table = output.calls[0].run(job.inputs)
    table = replace(table, caption=f"{output.caption} {table.caption}".strip()).without_repeats()
    csv, markdown, latex = job.outputs
    write_csv(csv, table.plain)
    write_text(markdown, table.markdown())
    write_text(latex, latex_table(table, output.name))


def write_listing(output: OutputSpec, job: JobSpec) -> None:
    from shallownets.reporting.markdown import write_csv

    write_csv(job.outputs[0], output.calls[0].run(job.inputs))


def draw_figure(output: OutputSpec, job: JobSpec) -> None:
    from matplotlib import rc_context
    from PIL import Image

    from shallownets.reporting.style import JOURNAL

    with rc_context(JOURNAL):
        figure = output.calls[0].run(job.inputs)
        with replacing(job.outputs[0]) as png:
            figure.savefig(png)
            # A palette makes the file, and so the report, a third of the size.
            image = Image.open(png)
            image.convert("RGB").quantize(dither=Image.Dither.NONE).save(png, dpi=image.info["dpi"])
        figure.set_layout_engine("none")  # It has been laid out once already.
        with replacing(job.outputs[1]) as pdf:
            figure.savefig(pdf, metadata={"CreationDate": None})  # so the same figure is the same bytes
