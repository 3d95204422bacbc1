"""The steps that write one exhibit. Each imports only what it needs."""

from dataclasses import replace

from shallownets.files import replacing, write_text
from shallownets.jobs.job import Paths
from shallownets.reporting.exhibit import Order


def write_table(order: Order, paths: Paths) -> None:
    from shallownets.reporting.latex import latex_table
    from shallownets.reporting.markdown import write_csv

    table = order.calls[0](paths)
    table = replace(table, caption=f"{order.caption} {table.caption}".strip()).without_repeats()
    csv, markdown, latex = paths.outputs
    write_csv(csv, table.plain)
    write_text(markdown, table.markdown())
    write_text(latex, latex_table(table, order.name))


def write_listing(order: Order, paths: Paths) -> None:
    from shallownets.reporting.markdown import write_csv

    write_csv(paths.outputs[0], order.calls[0](paths))


def draw_figure(order: Order, paths: Paths) -> None:
    from matplotlib import rc_context
    from PIL import Image

    from shallownets.reporting.style import JOURNAL

    with rc_context(JOURNAL):
        figure = order.calls[0](paths)
        with replacing(paths.outputs[0]) as png:
            figure.savefig(png)
            # A palette makes the file, and so the report, a third of the size.
            image = Image.open(png)
            image.convert("RGB").quantize(dither=Image.Dither.NONE).save(png, dpi=image.info["dpi"])
        figure.set_layout_engine("none")  # It has been laid out once already.
        with replacing(paths.outputs[1]) as pdf:
            figure.savefig(pdf, metadata={"CreationDate": None})  # so the same figure is the same bytes
