"""Draw one figure as PNG and PDF."""

from matplotlib import rc_context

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
        for output in plan.outputs:
            with replacing(output) as temporary:
                # Without a date, the same figure is the same bytes.
                figure.savefig(temporary, metadata={"CreationDate": None})
