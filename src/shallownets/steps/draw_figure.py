"""Draw one figure as PNG and PDF."""

from matplotlib import rc_context
from PIL import Image

from shallownets.datasets import prepared
from shallownets.files import replacing
from shallownets.study.figures import paper_a, paper_b, pruning, sensitivity, structure, style
from shallownets.study.plan import Plan
from shallownets.study.runs import load_runs

FIGURES: dict[str, style.Drawing] = {
    "fig1": structure.network,
    "fig2": paper_a.fit,
    "fig3": paper_a.fit,
    "fig4": paper_a.fit,
    "fig5": paper_a.error,
    "fig6": paper_a.gradient_norm,
    "units": paper_b.accuracy_by_size,
    "objective": paper_b.objective,
    "sensitivity_a": sensitivity.paper_a,
    "sensitivity_b": sensitivity.paper_b,
    "pruning": pruning.paths,
}


def run(plan: Plan) -> None:
    settings = plan.settings | (prepared.about(plan.prepared[0]) if plan.prepared else {})
    draw = FIGURES.get(settings["figure"], paper_b.scores_by_method)
    with rc_context(style.JOURNAL):
        figure = draw(load_runs(plan.records), settings)
        with replacing(plan.outputs[0]) as png:
            figure.savefig(png)
            # A palette makes the file, and so the report, a third of the size.
            image = Image.open(png)
            image.convert("RGB").quantize(dither=Image.Dither.NONE).save(png, dpi=image.info["dpi"])
        with replacing(plan.outputs[1]) as pdf:
            figure.savefig(pdf, metadata={"CreationDate": None})  # so the same figure is the same bytes
