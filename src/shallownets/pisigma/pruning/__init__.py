"""Our Pi-Sigma solver, which removes units and inputs."""

from shallownets.pisigma.pruning.solver import ProductFit, PruningSolver

__all__ = ["ProductFit", "PruningSolver"]
