import numpy as np
import pytest
from scipy import sparse

from shallownets.fitting.duplicates import first_equal_row


@pytest.mark.parametrize("columns", [1, 5, 17, 100])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("store", [np.array, np.asfortranarray, sparse.csr_array])
def test_equal_rows_are_those_that_a_dictionary_finds(columns, dtype, store):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(100, columns)).astype(dtype)[rng.integers(100, size=500)]
    X[:, 0] *= 1e20  # It would absorb the other columns in any sum of floats.
    X[np.arange(100), rng.integers(columns, size=100)] = 2  # Some rows differ from a copy in one column.
    seen = {}
    expected = [seen.setdefault(tuple(row), index) for index, row in enumerate(X)]
    np.testing.assert_array_equal(first_equal_row(store(X)), expected)
