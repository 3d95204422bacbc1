"""What a step is told to do, and how its outputs remember that."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shallownets.errors import InputError
from shallownets.study import records


@dataclass(frozen=True)
class Plan:
    step: str
    fingerprint: str
    code: dict[str, Any]  # the digest of the step's sources, and its libraries' versions
    settings: dict[str, Any]
    locations: dict[str, Any]
    inputs: dict[str, str]  # the first output of each job that this one needs, and that job's fingerprint
    outputs: list[str]

    @property
    def records(self) -> list[str]:
        return [path for path in self.inputs if is_record(path)]

    @property
    def prepared(self) -> list[Path]:
        return [Path(path).parent for path in self.inputs if path.startswith("data/")]


def is_record(output: str) -> bool:
    return output.startswith("results/")


def stamp_path(output: str) -> Path:
    """Where an output that is not a record keeps the fingerprint that it was made under."""
    return Path(output).with_name(f".{Path(output).name}.stamp")


def made_under(output: str) -> str | None:
    """The fingerprint of the job that made an output; None if it is missing or damaged."""
    try:
        return records.read(output)["fingerprint"] if is_record(output) else stamp_path(output).read_text()
    except (FileNotFoundError, UnicodeError, InputError):
        return None
