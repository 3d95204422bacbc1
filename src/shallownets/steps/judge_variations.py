"""Write the verdicts that each variation of the protocol would give."""

from shallownets.study.claims.ledger import judge_variations
from shallownets.study.markup import write_csv
from shallownets.study.plan import Plan
from shallownets.study.runs import load_runs


def run(plan: Plan) -> None:
    write_csv(plan.outputs[0], judge_variations(load_runs(plan.records), plan.settings["claims"]))
