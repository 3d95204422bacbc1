"""The table of scores and times, and the facts, that any experiment on a data set has in the report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from shallownets.common.words import DASH, number, with_spread
from shallownets.datasets import prepared
from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.suite import ReportContext
from shallownets.jobs.job import Inputs
from shallownets.reporting.table import Table, TableColumn, as_frame, best_of, run_counts, summarise
from shallownets.runs.metrics import DEFAULT, metric_named
from shallownets.runs.run import Run, by_method

_METRIC_WORDS = {"accuracy": "accuracy (%)", "rmse": "RMSE", "r2": "R²", "roc_auc": "ROC AUC", "f1": "F1"}


def metric_words(name: str) -> str:
    return _METRIC_WORDS.get(name, name.replace("_", " "))


def score_text(mean: float, spread: float, metric: str) -> str:
    if metric == "accuracy":
        return with_spread(100 * mean, 100 * spread, places=2)
    return with_spread(mean, spread)


def as_loss(score: float, metric: str) -> float:
    return -score if metric_named(metric).higher_is_better else score


def tabled(context: ReportContext, inputs: Inputs) -> list[Run]:
    """The runs at the sizes that the table shows, by experiment and then by size."""
    order = list(context.info)
    runs = [run for run in inputs.runs(Run) if run.kind != "step_search"]
    runs = [run for run in runs if run.n_hidden not in context.info[run.experiment].extra_sizes]
    return sorted(runs, key=lambda run: (order.index(run.experiment), run.n_hidden))


def _scores(context: ReportContext, runs: Sequence[Run], best_by_size: bool) -> Table:
    defaults = {name: DEFAULT[info.task] for name, info in context.info.items()}
    more = {name: [m for m in info.metrics if m != defaults[name]] for name, info in context.info.items()}
    others = list(dict.fromkeys(metric for metrics in more.values() for metric in metrics))
    frame = as_frame(runs, more)
    frame["dataset"] = [context.info[run.experiment].label for run in runs]
    measures = {"train": "train_score", "test": "test_score", "seconds": "seconds"}
    later = {m: f"test_{m}" for m in others} | {m: m for m in ("cpu_seconds", "solves", "gradients", "units")}
    summary = summarise(frame, ["experiment", "dataset", "algorithm", "n_hidden"], measures | later)
    metrics = [defaults[name] for name in summary["experiment"]]
    groups = list(zip(summary["experiment"], summary["n_hidden"] * best_by_size, strict=True))

    def column(heading: str, measure: str, of_rows: Sequence[str]) -> TableColumn:
        rows = list(zip(summary[f"{measure}_mean"], summary[f"{measure}_sd"], of_rows, strict=True))
        cells = [score_text(*row) for row in rows]
        losses = [mean if metric == "seconds" else as_loss(mean, metric) for mean, _, metric in rows]
        # A run that diverged may have kept the score of its start, which is ELM's.
        return TableColumn(
            heading, cells, best_of(np.where(summary["diverged"], np.inf, losses).tolist(), cells, groups)
        )

    score = metric_words(metrics[0]) if len(set(metrics)) == 1 else "score"
    columns = [
        TableColumn("Units", [str(size or DASH) for size in summary["n_hidden"]]),
        TableColumn("Method", [context.styles.label(name) for name in summary["algorithm"]]),
        column(f"Training {score}", "train", metrics),
        column(f"Test {score}", "test", metrics),
        *(column(f"Test {metric_words(name)}", name, [name] * len(summary)) for name in others),
        column("CPU seconds", "cpu_seconds", ["seconds"] * len(summary)),
        run_counts(summary),
    ]
    sections = [
        f"{label}: {metric_words(metric)}" for label, metric in zip(summary["dataset"], metrics, strict=True)
    ]
    return Table(_moved_last(summary, list(later)), columns, sections=sections)


def _moved_last(summary: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    last = [f"{measure}_{statistic}" for measure in measures for statistic in ("mean", "sd")]
    return summary[[*summary.columns.drop(["experiment", *last]), *last]]


def by_size(context: ReportContext, inputs: Inputs) -> Table:
    """The best at each size is marked."""
    return _scores(context, tabled(context, inputs), best_by_size=True)


def overall(context: ReportContext, inputs: Inputs) -> Table:
    """The best on each data set is marked."""
    return _scores(context, tabled(context, inputs), best_by_size=False)


def score_words(value: float, metric: str | None) -> str:
    return f"{100 * value:.2f}%" if metric == "accuracy" else number(value)


def mean_scores(runs: Sequence[Run]) -> dict[str, float]:
    return {name: float(np.mean([run.test_score for run in each])) for name, each in by_method(runs).items()}


def tables_read(folders: Sequence[Path]) -> dict[str, list[TableSummary]]:
    """By experiment, whose name the folder above a prepared CSV has."""
    return {folder.parent.name: found for folder in folders if (found := prepared.summaries(folder))}
