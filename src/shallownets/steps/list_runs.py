"""Write one row for each run of one kind."""

from shallownets.study.markup import write_csv
from shallownets.study.plan import Plan
from shallownets.study.runs import load_runs

_SCORES = "n_hidden seed metric train_score test_score seconds status"
_COLUMNS = {
    "runs": f"experiment algorithm penalty {_SCORES} dataset test_seconds loss data_loss step",
    "sensitivity_runs": f"experiment variation algorithm penalty {_SCORES} dataset loss data_loss step",
    "step_search_runs": "experiment dataset variation n_hidden step loss seconds status chosen",
    "improved_runs": f"experiment algorithm solver {_SCORES} dataset",
    "pruning_runs": "problem dataset algorithm seed lam chosen units_left test_score seconds status",
}


def run(plan: Plan) -> None:
    runs = load_runs(plan.records)
    listing = runs.assign(dataset=runs["label"]).reindex(columns=_COLUMNS[plan.settings["listing"]].split())
    write_csv(plan.outputs[0], listing)
