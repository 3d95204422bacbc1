"""No estimator may fall far behind a scaled linear model, whatever awkward traits a table combines.

PROPERTY_CASES=2000 runs more cases. A few of those exceed the limit: small tables, on which the held-out
rows favour the wrong model by chance, or a test row lies far beyond the training range.
"""

import os

import pytest

import shallownets
from estimators.awkward_cases import awkward_case, shortfall

# The most that each pair's test loss may exceed the linear model's, as a share of the constant model's.
MOST_SHORTFALL = {
    "ELM": 0.3,
    "SLFN": 0.3,
    "PiSigma": 0.3,
    "Tabular": 0.3,
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("family", MOST_SHORTFALL)
@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_CASES", 12))))
def test_no_estimator_falls_far_behind_a_linear_model(family, seed):
    case = awkward_case(seed)
    model = getattr(shallownets, family + ("Classifier" if case.classes else "Regressor"))(random_state=seed)
    assert shortfall(model, case) < MOST_SHORTFALL[family], case.traits
