"""A job's receipt: the output that has its fingerprint in its name, and lists the files that it made."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from shallownets.files import file_digest, write_text
from shallownets.runs.provenance import Observed
from shallownets.typed import Model


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Recipe(Model, frozen=True):
    """All that a job's results depend on, but for a user's code. Its hash is the job's fingerprint."""

    settings: dict[str, Any]
    sources: dict[str, str]
    libraries: dict[str, str]
    inputs: list[str]  # their fingerprints


class File(Model, frozen=True):
    path: str  # from the receipt's folder
    sha256: str
    changed_ns: int

    @classmethod
    def of(cls, path: Path, folder: Path) -> Self:
        relative = os.path.relpath(path, folder)
        return cls(path=relative, sha256=file_digest(path), changed_ns=path.stat().st_ctime_ns)

    def is_whole(self, folder: Path) -> bool:
        path = folder / self.path
        try:
            # No program can set a file's time of last change back, so an equal one spares the hashing.
            return path.stat().st_ctime_ns == self.changed_ns or file_digest(path) == self.sha256
        except (FileNotFoundError, IsADirectoryError):
            return False


class Receipt(Model, frozen=True):
    recipe: Recipe
    content: str  # stands for the results in the fingerprints of the runs that read them
    files: list[File]
    inputs: tuple[str, ...] = ()  # the receipts that it read, from the study's root
    input_contents: tuple[str, ...] = ()
    observed: tuple[Observed, ...] = ()  # what a user's code used

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing or damaged."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, path: Path) -> None:
        write_text(path, self.model_dump_json())

    def paths(self, path: Path) -> Iterator[Path]:
        return (Path(os.path.normpath(path.parent / file.path)) for file in self.files)
