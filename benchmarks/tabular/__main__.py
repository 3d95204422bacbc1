"""Measure the Tabular pair. docs/tabular.md gives the commands."""

import argparse
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.tabular import report, sizes, tables
from benchmarks.tabular.peers import NAMES
from shallownets import TabularRegressor

RUNS = Path(__file__).with_name("runs.csv")
SIZES = ["threads", "growth", "prediction"]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tabular", description=__doc__)
    parser.add_argument("what", nargs="+", choices=["Tabular", *NAMES, "parts", *SIZES, "report"])
    parser.add_argument("--tables", type=Path, default=Path("tables"), help="the folder with index.csv")
    arguments = parser.parse_args()
    TabularRegressor().fit(*sizes.generated(100))  # Compiling is not timed.
    for what in arguments.what:
        if what == "threads":
            sizes.threads()
        elif what == "growth":
            sizes.growth()
        elif what == "prediction":
            sizes.prediction(arguments.tables)
        elif what == "report":
            runs = pd.read_csv(RUNS)
            print(report.text(runs))
            report.plot(runs, RUNS.parents[2] / "docs/tabular.png")
        else:
            for method in tables.WITHOUT if what == "parts" else [what]:
                new, old = pd.DataFrame(tables.runs(arguments.tables, method)), pd.read_csv(RUNS)
                pd.concat([old[old.method != method], new]).to_csv(RUNS, index=False, float_format="%.5g")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
