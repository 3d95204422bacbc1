import numpy as np
import pandas as pd
import pytest
import yaml

from shallownets.common.errors import InputError
from shallownets.datasets.csv import parser
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.table import read_table


@pytest.fixture(params=[60, 1500], ids=["one chunk", "many chunks"])
def size(request, monkeypatch):
    """A number of rows. The larger is past every sample that the reader takes, and spans ten chunks."""
    monkeypatch.setattr(parser, "CHUNK_BYTES", 2048 if request.param > 60 else 1 << 20)
    return request.param


@pytest.fixture
def wine(size):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "acidity": rng.normal(0, 2, size).round(2),
            "sugar": rng.uniform(1, 90, size).round(1),
            "colour": rng.choice(["red", "rosé"], size),
            "quality": rng.choice(["good", "poor"], size),
        }
    )


class Reader:
    def __init__(self, path):
        self.path = path

    def write(self, contents):
        contents = contents if isinstance(contents, str | bytes) else contents.to_csv(index=False)
        self.path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return self.path

    def __call__(self, contents, reserved=(), **keys):
        return read_table(self.write(contents), CsvOptions(**{"target": "quality"} | keys), reserved)

    def refusal(self, contents, **keys):
        with pytest.raises(InputError) as caught:
            self(contents, **keys)
        return str(caught.value)

    def as_advised(self, contents, **keys):
        """The table after the refusal's lines have been pasted into the config."""
        lines = [line for line in self.refusal(contents, **keys).splitlines() if line.startswith("    ")]
        return self(contents, **keys | yaml.safe_load("\n".join(lines)))


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path / "wine.csv")


@pytest.fixture
def same():
    def same(table, frame):
        found = table.features.assign(**{table.summary.target: table.target})
        expected = frame.reset_index(drop=True)
        assert sorted(found) == sorted(expected)
        pd.testing.assert_frame_equal(
            found[list(expected)].astype(object), expected.astype(object), check_exact=True
        )

    return same
