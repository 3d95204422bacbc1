"""The settings of the Tabular pair. docs/tabular.md gives the measured gain of each part."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Recipe:
    n_networks: int = 6  # Each holds out another fold. An even number keeps two threads busy.
    n_bins: int = 48  # More follow finer detail, and make every step slower.
    budget: float = 1.0  # a factor on the number of steps

    rows_seen: float = 3000.0  # by each network, per square root of the number of rows
    batch_size: int = 128
    learning_rate: float = 0.025
    scale_rate: float = 1.0  # of the learned scales, as a share of `learning_rate`
    initial_spread: float = 0.75  # of a unit's input, if each column has a spread of 1
    initial_bias: float = 0.3

    line_amplitude: float = 1.0  # of a number's standardised value
    bin_amplitude: float = 1.2  # of its bins; higher favours steps over straight lines
    bin_decay: float = 0.25  # the power by which that falls with the number of bins
    bin_prior: float = 1500.0  # rows at which the bins' squared amplitude reaches a half
    # The networks take turns at these: standard deviations at which the standardised value levels off.
    # Clipping guards against outliers, but cannot follow a trend into a long tail.
    clips: tuple[float, ...] = (inf, 4.0)
    level_prior: float = 10.0  # rows at which a level's amplitude reaches a half

    # On all squared weights and scales, against the summed loss. It is multiplied by the held-out loss, as a
    # share of a constant model's.
    penalty: float = 1.25
    class_penalty: float = 4.0

    checkpoints: int = 20  # times that a network is scored on its held-out rows
    patience: int = 4  # checkpoints without a gain, after which it stops
    # A later checkpoint is kept if its loss is within this share of the lowest, times the share explained.
    # The mean of several networks gains from a little more training than suits one alone.
    slack: float = 0.05
    averaging: float = 0.6  # the share of the moving average that a checkpoint keeps
    most_held_out: int = 10_000  # rows that are scored; more would cost as much as training
    merge_tolerance: float = 0.002  # the variance that merging may add to an output, over that of its noise
    temperature_prior: float = 2.0  # on its squared log; lower lets a few lucky rows cause overconfidence
