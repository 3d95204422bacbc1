"""Pi-Sigma networks, y = g(∏ₗ wₗ·x). This is the paper's algorithm; `pruning` removes units."""

from shallownets.pisigma.online import OnlineFit, predict, train_online

__all__ = ["OnlineFit", "predict", "train_online"]
