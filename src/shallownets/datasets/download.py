"""Fetching checked files from a list of mirrors."""

import time
from pathlib import Path
from typing import BinaryIO

import pooch

from shallownets.common.errors import InputError
from shallownets.common.files import replacing
from shallownets.datasets.mnist import checked_contents

STALL_SECONDS = 15.0
FILE_SECONDS = 300.0


class _TimedFile:
    """A socket's timeout never ends a download that trickles; a deadline on writing does."""

    def __init__(self, file: BinaryIO) -> None:
        self.write_through, self.flush = file.write, file.flush
        self.deadline = time.monotonic() + FILE_SECONDS

    def write(self, chunk: bytes) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        self.write_through(chunk)


def _fetch(url: str, path: Path, checksum: str) -> None:
    with replacing(path) as temporary:
        with temporary.open("wb") as file:
            pooch.HTTPDownloader(timeout=STALL_SECONDS)(url, _TimedFile(file), None)
        if checked_contents(temporary, checksum) is None:
            raise ValueError("wrong checksum")


def download(checksums: dict[str, str], mirrors: list[str], folder: Path) -> None:
    """Make sure that `folder` holds each `<name>.gz`, whole and unaltered."""
    mirrors = list(mirrors)
    for name, checksum in checksums.items():
        path = folder / f"{name}.gz"
        failures: list[str] = []
        untried = list(mirrors)
        while checked_contents(path, checksum) is None:
            if not untried:
                raise InputError(_explain(checksums, failures))
            mirror = untried.pop(0)
            try:
                _fetch(f"{mirror.rstrip('/')}/{path.name}", path, checksum)
            except (OSError, ValueError) as error:
                if getattr(error, "errno", None):  # the disk's fault; errors of HTTP carry no number
                    raise
                brief = len(str(error)) in range(1, 160)
                failures.append(f"  {mirror}: {error if brief else type(error).__name__}")
                mirrors.sort(key=mirror.__eq__)  # it goes last, so that only one file waits for it


def _explain(checksums: dict[str, str], failures: list[str]) -> str:
    return "\n".join(
        [
            "MNIST could not be downloaded from any of mnist_urls.",
            *failures,
            f"Put {', '.join(f'{name}.gz' for name in checksums)} in a folder and add",
            "`--config mnist_dir=FOLDER`, or run without MNIST: `--configfile config/quick.yaml`",
            "(`shallownets reproduce --quick` from an installed package).",
        ]
    )
