"""Where the package's own files lie, and writing a file so that a reader never sees half of it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = "shallownets"
SOURCE_ROOT = Path(__file__).parents[2]

# A wheel carries the workflow's files inside the package; a checkout has them at its top.
_PACKAGED = SOURCE_ROOT / "shallownets" / "workflow_files"
WORKFLOW_ROOT = _PACKAGED if _PACKAGED.is_dir() else SOURCE_ROOT.parent
DEFAULTS = WORKFLOW_ROOT / "config" / "config.yaml"
PAGE_TEMPLATE = WORKFLOW_ROOT / "workflow" / "report" / "page.html"
REFERENCE = WORKFLOW_ROOT / "reports" / "reference"
RECEIPTS = ".receipts"  # under a study's folder


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` once the block has succeeded."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A job can outlive a killed Snakemake and meet its successor, so each process has its own name.
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
