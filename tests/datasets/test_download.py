import gzip
import hashlib

import numpy as np
import pytest

from mirrors import mirrors
from shallownets.common.errors import InputError
from shallownets.datasets import download, mnist

CHECKSUMS = {name: hashlib.sha256(name.encode()).hexdigest() for name in ("first", "second")}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "STALL_SECONDS", 1.0)
    monkeypatch.setattr(download, "FILE_SECONDS", 1.5)
    with mirrors() as served:
        yield served


@pytest.mark.parametrize("fault", ["absent", "stalls", "trickles", "drops", "altered"])
def test_a_bad_mirror_gives_way_to_the_next_and_is_not_waited_for_again(server, tmp_path, fault):
    address, requests = server
    download.download(CHECKSUMS, [f"{address}/{fault}/", f"{address}/good"], tmp_path)
    assert {path.name: gzip.decompress(path.read_bytes()) for path in tmp_path.iterdir()} == {
        "first.gz": b"first",
        "second.gz": b"second",
    }
    assert requests == [fault, "good", "good"]


def test_only_a_damaged_cached_file_is_fetched_again(server, tmp_path):
    address, requests = server
    (tmp_path / "first.gz").write_bytes(gzip.compress(b"first"))
    (tmp_path / "second.gz").write_bytes(gzip.compress(b"second")[:-6])
    download.download(CHECKSUMS, [f"{address}/good"], tmp_path)
    assert requests == ["good"]
    assert gzip.decompress((tmp_path / "second.gz").read_bytes()) == b"second"


def test_with_no_good_mirror_nothing_is_kept(server, tmp_path):
    with pytest.raises(InputError, match="wrong checksum"):
        download.download(CHECKSUMS, [f"{server[0]}/altered"], tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def idx_files(monkeypatch):
    """Two 1×2 images and their labels, in MNIST's format."""
    images = bytes([0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 0, 255, 51, 102])
    labels = bytes([0, 0, 8, 1, 0, 0, 0, 2, 7, 3])
    files = {name: images if "images" in name else labels for name in mnist.CHECKSUMS}
    monkeypatch.setattr(
        mnist, "CHECKSUMS", {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    )
    return files


@pytest.mark.parametrize(
    ("spell", "pack"),
    [
        ("{}.gz".format, gzip.compress),
        ("{}.gz".format, bytes),
        (str, bytes),
        (lambda name: name.replace("-idx", ".idx"), bytes),
        ("MNIST/raw/{}".format, bytes),
    ],
)
def test_mnist_dir_is_read_packed_or_not(tmp_path, idx_files, spell, pack):
    (tmp_path / "MNIST/raw").mkdir(parents=True)
    for name, data in idx_files.items():
        (tmp_path / spell(name)).write_bytes(pack(data))
    X, y, _, _ = mnist.read(tmp_path)
    np.testing.assert_allclose(X, [[0, 1], [0.2, 0.4]], rtol=1e-6)
    assert (X.dtype, list(y)) == (np.float32, [7, 3])


def test_other_data_under_mnist_s_names_is_refused(tmp_path, idx_files):
    with pytest.raises(InputError, match="mnist_dir"):
        mnist.read(tmp_path)
    for name, data in idx_files.items():
        (tmp_path / name).write_bytes(data[:-1] + b"\1")
    with pytest.raises(InputError, match="wrong checksum"):
        mnist.read(tmp_path)
