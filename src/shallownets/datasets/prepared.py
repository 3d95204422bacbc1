"""Data sets on disk, in a form that jobs memory-map."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from shallownets.errors import InputError
from shallownets.files import replacing, write_text


def save(folder: Path, X: np.ndarray, y: np.ndarray, about: dict[str, Any]) -> None:
    """`y` holds numbers for regression, and 0, 1, … for classes."""
    for name, array in (("X.npy", X), ("y.npy", y)):
        with replacing(folder / name) as temporary:
            np.save(temporary, np.ascontiguousarray(array))
    write_text(folder / "about.json", json.dumps(about))


def load(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        X, y = (np.asarray(np.load(folder / name, mmap_mode="r")) for name in ("X.npy", "y.npy"))
    except (ValueError, EOFError):
        raise InputError(f"The prepared data in {folder} is damaged. Delete it and run again.") from None
    return X, y


def about(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "about.json").read_text(encoding="utf-8"))
