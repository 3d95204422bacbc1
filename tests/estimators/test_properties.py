"""No estimator may fall far behind a simple peer, on awkward tables or on easy ones.

PROPERTY_CASES=2000 runs more cases. A few of those exceed the limit: small tables, on which the held-out
rows favour the wrong model by chance, or a test row lies far beyond the training range.
"""

import os

import pytest

import shallownets
from estimators import awkward_cases, discrete_cases

FAMILIES = ["ELM", "SLFN", "PiSigma", "Tabular"]
SOURCES = {
    "awkward": (awkward_cases.awkward_case, awkward_cases.shortfall),
    "discrete": (discrete_cases.discrete_case, discrete_cases.shortfall),
}
SEEDS = int(os.environ.get("PROPERTY_CASES", 80)) // (len(FAMILIES) * len(SOURCES))
MOST_SHORTFALL = 0.3  # by which the test loss may exceed the peer's, as a share of the constant model's


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_estimator_falls_far_behind_a_simple_peer(family, source, seed):
    make_case, shortfall = SOURCES[source]
    case = make_case(seed)
    model = getattr(shallownets, family + ("Classifier" if case.classes else "Regressor"))(random_state=seed)
    assert shortfall(model, case) < MOST_SHORTFALL, case.traits
