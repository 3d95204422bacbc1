"""Write the claims ledger, and every comparison behind it."""

from shallownets.files import write_text
from shallownets.study.claims.ledger import judge_claims
from shallownets.study.markup import markdown_table, markdown_text, write_csv
from shallownets.study.plan import Plan
from shallownets.study.runs import load_runs


def run(plan: Plan) -> None:
    ledger, comparisons = judge_claims(
        load_runs(plan.records), plan.settings["claims"], plan.settings["sizes"]
    )
    csv, markdown, comparisons_csv = plan.outputs
    write_csv(csv, ledger)
    readable = ledger[["id", "claim", "verdict", "evidence"]].rename(columns=str.capitalize)
    write_text(markdown, f"{markdown_text(plan.settings['caption'])}\n\n{markdown_table(readable)}")
    write_csv(comparisons_csv, comparisons)
