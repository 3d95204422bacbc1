"""Write one table as CSV, Markdown and LaTeX."""

from shallownets.datasets import prepared
from shallownets.files import write_text
from shallownets.study.markup import latex_table, markdown_table, markdown_text, write_csv
from shallownets.study.plan import Plan
from shallownets.study.runs import load_runs
from shallownets.study.tables import make_table


def run(plan: Plan) -> None:
    plain, readable = make_table(plan.settings["table"], load_runs(plan.records))
    caption = plan.settings["caption"]
    caption += "".join(f" The target is {prepared.about(folder)['target']}." for folder in plan.prepared)
    csv, markdown, latex = plan.outputs
    write_csv(csv, plain)
    write_text(markdown, f"{markdown_text(caption)}\n\n{markdown_table(readable)}")
    write_text(latex, latex_table(readable, caption))
