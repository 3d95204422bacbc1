"""How a training run ended."""

from typing import Literal

Status = Literal["converged", "max_iterations", "max_solves", "max_seconds", "stalled", "diverged"]
