"""The target: its task, the rows that have one, and whether anything can be learnt from it."""

import numpy as np
import pandas as pd

from shallownets.datasets.csv.column import MISSING, Column, Reading
from shallownets.datasets.csv.decisions import Decisions
from shallownets.datasets.csv.kinds import FEW_LEVELS
from shallownets.datasets.csv.options import Task
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.typed import Typed, report_unread, typed_values

MIN_ROWS = 10
MAX_CLASSES = 1000


def _likelier_task(reading: Reading | None) -> Task:
    if reading is None:
        return "classification"
    values = np.unique(reading.values[~np.isnan(reading.values)])
    few = len(values) <= min(FEW_LEVELS / 2, len(reading.values) / 2)
    return (
        "classification" if few and reading.rule.kind == "number" and not (values % 1).any() else "regression"
    )


def gap_words_among(column: Column, rows: np.ndarray) -> list[str]:
    """The words, such as NA, that were taken for gaps in these rows without the config saying so."""
    words = column.tally(rows & column.is_text_gap[column.levels.codes])[0].to_pylist()
    return [word for word in words if word and word in MISSING and word not in column.options.missing]


def _check_classes(
    column: Column, labels: pd.Categorical, rows: np.ndarray, declared: bool, problems: Problems
) -> None:
    classes = labels.categories
    if len(classes) > min(MAX_CLASSES, len(labels) // 2) and len(labels) >= MIN_ROWS:
        text = f"The target {column.name!r} has {len(classes)} different values in {len(labels)} rows, "
        text += "too many for classes."
        if classes.str.contains(r"^\W*\d").all():
            problems.add(text + " If it is a quantity, the task is regression.", task="regression")
        else:
            problems.add(text)
    # NA beside EU and AS is as likely North America as not available. A lone class needs a second, too.
    words = gap_words_among(column, rows)
    if len(classes) > 1:
        are_codes = declared or classes.str.fullmatch(r"[A-Z]{2,5}").all()
        words = ["NA"] if are_codes and "NA" in words else []
    if words and len(classes):
        problems.add(
            f"The target {column.name!r} has {words[0]!r}, which may be a class or a gap. "
            "List it under `not_missing` if it is a class, or else under `missing`.",
            not_missing=words[:1],
        )


def read_target(name: str, decisions: Decisions, rows: np.ndarray) -> tuple[Typed, Task, np.ndarray]:
    """The target, the task, and the marks of those `rows` that have a target."""
    column, problems = decisions.columns[name], decisions.problems
    reading = decisions.reading(name, rows)
    task = problems.options.task or _likelier_task(reading)
    if task == "regression" and reading is None and name in decisions.readings:
        reading = decisions.readings[name]  # among quantities, even a common word is a stray one
    if task == "regression" and reading and reading.rule.kind == "number":
        kept = rows & ~np.isnan(reading.values)
        typed = typed_values(column, reading, kept)
        decisions.check(typed, rows)
    else:
        kept = rows & ~column.is_text_gap[column.levels.codes]
        typed = decisions.categories(name, kept)
        assert isinstance(typed.values, pd.Categorical)
        if task == "regression":
            what = "dates" if reading else "text"
            problems.add(f"The target {name!r} holds {what}, so it is no quantity.", task="classification")
        else:
            _check_classes(column, typed.values, rows, name in decisions.listed.categorical, problems)
            decisions.check(typed, kept)
            if reading:
                report_unread(column, reading, kept, decisions.sheet.rows, problems, is_target=True)
    if len(typed.values) < MIN_ROWS:
        problems.add(f"Only {len(typed.values)} rows have a target; at least {MIN_ROWS} are needed.")
    elif (typed.values == typed.values[0]).all():
        problems.add(f"The target {name!r} has one value only, so there is nothing to learn.")
    return typed, task, kept
