"""What a step reads: the files of the jobs that it needs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from shallownets.errors import InputError
from shallownets.jobs.receipt import Receipt
from shallownets.runs.record import read_json
from shallownets.runs.run import AnyRun


def receipt_at(path: Path) -> Receipt:
    if not (receipt := Receipt.read(path)):
        raise InputError(f"{path} is missing or damaged. Run the workflow again.")
    return receipt


class Inputs:
    def __init__(self, receipts: Sequence[Path]) -> None:
        self._receipts = receipts

    def records(self) -> Iterator[Path]:
        for path in self._receipts:
            if path.suffix == ".runs":
                yield from receipt_at(path).paths(path)

    def runs(self, kind: type[AnyRun]) -> list[AnyRun]:
        return [
            kind.model_validate({**run, "record": str(path)})
            for path in self.records()
            for run in read_json(path)["runs"]
        ]

    def data(self) -> list[Path]:
        """The folders of the prepared data sets."""
        return [path.parent for path in self._receipts if path.suffix == ".data"]
