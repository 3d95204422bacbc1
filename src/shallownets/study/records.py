"""Run records: one JSON file a job, which says what made it and proves that it is whole."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

from shallownets.errors import InputError
from shallownets.files import write_text

FORMAT = 1
BASELINE = "protocol"  # the `variation` of a run that varies nothing
_CHECKSUM_KEY = ', "checksum": '

Run = dict[str, Any]


def _plain(value: Any) -> Any:
    """NumPy values as JSON's, which has null where a diverged run has NaN or infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _seal(body: str) -> str:
    return f'{body}{_CHECKSUM_KEY}"{hashlib.sha256(body.encode()).hexdigest()}"}}\n'


def write(path: str | Path, record: dict[str, Any]) -> None:
    write_text(path, _seal(json.dumps({"format": FORMAT, **_plain(record)}).removesuffix("}")))


def read(path: str | Path) -> dict[str, Any]:
    text = Path(path).read_text(encoding="ascii", errors="replace")
    if text != _seal(text.rpartition(_CHECKSUM_KEY)[0]):
        raise InputError(f"The record {path} is damaged. Run the workflow again to make it anew.")
    return {key: value for key, value in json.loads(text).items() if key != "checksum"}
