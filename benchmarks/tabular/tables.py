"""The real tables, and how losses on them are compared."""

from pathlib import Path

import pandas as pd

FOLDER = Path("tables")  # NAME.csv.xz for each row of its index.csv, which has `name`, `target` and `task`
HELD_OUT = ["abalone", "cpu", "german", "juice", "satimage", "wine"]  # The recipe was tuned on the others.
OFFSET = 0.01  # added to both losses of a ratio, so that a table which everyone solves decides nothing


def tables():
    """Each table's name, features and target, and whether that holds classes."""
    for entry in pd.read_csv(FOLDER / "index.csv").itertuples():
        frame = pd.read_csv(FOLDER / f"{entry.name}.csv.xz")
        y = frame.pop(entry.target).to_numpy()
        yield entry.name, frame, y, entry.task == "classification"
