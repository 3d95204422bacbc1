"""What a step is told to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Plan:
    step: str
    fingerprint: str
    code: dict[str, Any]  # the digest of the step's sources, and its libraries' versions
    settings: dict[str, Any]
    locations: dict[str, Any]
    inputs: list[str]  # the first output of each job that this one needs
    outputs: list[str]

    @property
    def records(self) -> list[str]:
        return [path for path in self.inputs if path.startswith("results/")]

    @property
    def prepared(self) -> list[Path]:
        return [Path(path).parent for path in self.inputs if path.startswith("data/")]


def stamp_path(output: str) -> Path:
    """Where an output that is not a record keeps the fingerprint that it was made under."""
    return Path(output).with_name(f".{Path(output).name}.stamp")
