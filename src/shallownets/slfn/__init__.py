"""Paper B: single-hidden-layer networks whose output weights are solved by least squares."""

from shallownets.slfn.network import predict
from shallownets.slfn.training import Fit, train, warm_up

__all__ = ["Fit", "predict", "train", "warm_up"]
