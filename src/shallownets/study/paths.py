"""Where the workflow keeps its files, as patterns that the rules and the jobs share."""

from pathlib import Path

from shallownets.sources import SOURCE_ROOT

# A wheel carries the workflow's files inside the package; a checkout has them at its top.
_PACKAGED = SOURCE_ROOT / "shallownets" / "workflow_files"
WORKFLOW_ROOT = _PACKAGED if _PACKAGED.is_dir() else SOURCE_ROOT.parent
NOTEBOOK = WORKFLOW_ROOT / "reports" / "report.py"
PAGE = WORKFLOW_ROOT / "workflow" / "report" / "page.html"
REFERENCE = WORKFLOW_ROOT / "reports" / "reference"

# Holds the folder that the user's paths are relative to.
ORIGIN_VARIABLE = "SHALLOWNETS_ORIGIN"

# Written anew whenever the Snakefile is read, so nothing is lost with .snakemake/.
PLANS = Path(".snakemake/plans")

RAW_MNIST = "data/raw/mnist"
MNIST, BUNDLED, CSV = (
    tuple(f"data/prepared/{folder}/{file}" for file in ("X.npy", "y.npy", "about.json"))
    for folder in ("mnist", "{dataset}", "csv/{name}/{experiment}")
)

PISIGMA_RUN = "results/{name}/pisigma/{penalty}/seed{seed}.json"
PISIGMA_SENSITIVITY = "results/{name}/pisigma/sensitivity/seed{seed}.json"
PRUNING = "results/{name}/pisigma/pruning/seed{seed}.json"
STEP_SEARCH = "results/{name}/{experiment}/step_search/{purpose}.json"
SLFN_RUN = "results/{name}/{experiment}/{algorithm}/{n_hidden}/seed{seed}.json"
SLFN_SENSITIVITY = "results/{name}/{experiment}/sensitivity/seed{seed}.json"
LINEAR_RUN = "results/{name}/{experiment}/linear/seed{seed}.json"
IMPROVED_RUN = "results/{name}/{experiment}/improved/{solver}/seed{seed}.json"

REPORTS = "reports/{name}"
FIGURE = ("reports/{name}/figures/{figure}.png", "reports/{name}/figures/{figure}.pdf")
TABLE = tuple(f"reports/{{name}}/tables/{{table}}.{suffix}" for suffix in ("csv", "md", "tex"))
LISTING = "reports/{name}/{listing}.csv"
CLAIMS = ("reports/{name}/claims.csv", "reports/{name}/claims.md", "reports/{name}/claim_comparisons.csv")
VERDICTS = "reports/{name}/sensitivity_verdicts.csv"
DESCRIPTION = ("reports/{name}/config.yaml", "reports/{name}/provenance.json")
REPORT = ("reports/{name}/report.html", "reports/{name}/report.ipynb")

# The kind of run that each listing holds.
LISTINGS = {
    "runs": "protocol",
    "sensitivity_runs": "sensitivity",
    "step_search_runs": "step_search",
    "improved_runs": "improved",
    "pruning_runs": "pruning",
}
# What `verify` reads.
VERIFIED = ("config", "runs", "sensitivity_runs", "claims", "pisigma", "table1", "table2", "table3")
# A user's experiment gives its name to a figure and a table, so it cannot take one of these.
RESERVED_NAMES = {
    *(f"fig{number}" for number in range(1, 7)),
    *("table1", "table1_ridge0", "table2", "table3", "pisigma", "improved"),
    *("units", "objective", "pruning", "sensitivity_a", "sensitivity_b"),
}


def filled(patterns: tuple[str, ...], **wildcards: str) -> list[str]:
    return [pattern.format(**wildcards) for pattern in patterns]
