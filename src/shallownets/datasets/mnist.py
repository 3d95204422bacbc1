"""MNIST's four files: finding, checking and reading them."""

import gzip
import hashlib
import zlib
from pathlib import Path

import numpy as np

from shallownets.common.errors import InputError

# SHA-256 of the unpacked contents, so that a file passes however it was compressed.
CHECKSUMS = {
    "train-images-idx3-ubyte": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1-ubyte": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3-ubyte": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1-ubyte": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}


def checked_contents(path: Path, checksum: str) -> bytes | None:
    """A file's unpacked bytes, or None if it is missing, cut short or altered."""
    try:
        contents = path.read_bytes()
        # Browsers unpack a download without always renaming it, so the suffix proves nothing.
        if contents.startswith(b"\x1f\x8b"):
            contents = gzip.decompress(contents)
    except (OSError, EOFError, zlib.error):
        return None
    return contents if hashlib.sha256(contents).hexdigest() == checksum else None


def _find(folder: Path, name: str) -> bytes:
    spellings = [name, f"{name}.gz", name.replace("-idx", ".idx")]
    places = [folder, folder / "raw", folder / "MNIST" / "raw"]  # the last two are torchvision's
    present = [place / spelling for place in places for spelling in spellings if (place / spelling).is_file()]
    for path in present:
        if contents := checked_contents(path, CHECKSUMS[name]):
            return contents
    if present:
        raise InputError(
            f"{present[0]} is cut short or is not MNIST's file (wrong checksum). Fetch it again."
        )
    raise InputError(f"{folder} holds neither {name}.gz nor {name}. Set mnist_dir to the folder that does.")


def _parse_idx(contents: bytes) -> np.ndarray:
    dimensions = contents[3]
    shape = np.frombuffer(contents, ">u4", count=dimensions, offset=4)
    return np.frombuffer(contents, np.uint8, offset=4 + 4 * dimensions).reshape(shape)


def read(folder: str | Path) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`X_train, y_train, X_test, y_test`: rows of float32 pixels divided by 255, and integer labels."""
    train, train_labels, test, test_labels = (_parse_idx(_find(Path(folder), name)) for name in CHECKSUMS)
    X_train, X_test = (images.reshape(len(images), -1) / np.float32(255) for images in (train, test))
    return X_train, train_labels.astype(np.int64), X_test, test_labels.astype(np.int64)
