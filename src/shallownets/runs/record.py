"""Run records: JSON files that say what made them and prove that they are whole."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import SerializeAsAny

from shallownets.common.errors import InputError
from shallownets.common.files import write_text
from shallownets.common.typed import Model
from shallownets.runs.provenance import Observed, Provenance
from shallownets.runs.run import Run

FORMAT = 2
_CHECKSUM_KEY = ', "checksum": '


class Record(Model, frozen=True):
    format: Literal[2] = 2
    fingerprint: str
    settings: dict[str, Any]
    provenance: Provenance
    runs: list[SerializeAsAny[Run]]
    model: Any = None  # a fitted model, as `plain.to_plain` gives it
    observed: Observed | None = None  # of a user's method


def sealed(body: str) -> str:
    """A JSON object that lacks its closing brace, completed with its checksum."""
    return f'{body}{_CHECKSUM_KEY}"{hashlib.sha256(body.encode()).hexdigest()}"}}\n'


def write(path: Path, record: Record) -> None:
    text = record.model_dump_json(exclude={"runs": {"__all__": {"record"}}})
    write_text(path, sealed(text.removesuffix("}")))


def read_json(path: str | Path) -> dict[str, Any]:
    """A record of any format, once its checksum has been checked."""
    text = Path(path).read_text(encoding="utf-8", errors="replace")
    if text != sealed(text.rpartition(_CHECKSUM_KEY)[0]):
        raise InputError(
            f"The record {path} is damaged. If a workflow made it, delete it, and run the workflow again."
        )
    record = json.loads(text)
    if record["format"] > FORMAT:
        raise InputError(f"The record {path} has format {record['format']}. Upgrade shallownets to read it.")
    del record["checksum"]
    return record
