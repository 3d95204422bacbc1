"""The settings of the Tabular pair. docs/tabular.md gives the measured gain of each part."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Style:
    """What differs between the two networks that hold out the same rows."""

    penalty: float  # a factor on the recipe's
    bin_amplitude: float  # of a number's bins; higher favours steps over straight lines
    bin_decay: float  # the power by which that falls with the number of bins
    # Standard deviations at which a number's standardised value levels off. Clipping guards against
    # outliers, but cannot follow a trend into a long tail.
    clip: float
    # A later checkpoint is kept if its loss is within this share of the lowest, times the share explained.
    # The mean of several networks gains from a little more training than suits one alone.
    slack: float
    robust: bool  # whether it measures the targets by their median, and bounds the pull of far ones


@dataclass(frozen=True)
class Recipe:
    n_networks: int = 6  # An even number keeps two threads busy.
    budget: float = 1.0  # a factor on the number of steps
    styles: tuple[Style, Style] = (
        Style(penalty=1.0, bin_amplitude=1.2, bin_decay=0.25, clip=4.0, slack=0.15, robust=False),
        Style(penalty=4.0, bin_amplitude=0.9, bin_decay=0.5, clip=inf, slack=0.0, robust=True),
    )
    blend_gain: float = 1.5  # on the distance from a half of the styles' best shares on held-out rows

    # A step's time grows with the bins of all columns, so a narrow table can afford more for each.
    total_bins: int = 768
    fewest_bins: int = 48
    most_bins: int = 256

    rows_seen: float = 3000.0  # by each network, per square root of the number of rows
    batch_size: int = 128
    # Beyond this many rows, the batch grows by this power of their number, and the steps stay as many.
    long_table: float = 10_000.0
    growth: float = 0.25
    learning_rate: float = 0.025
    scale_rate: float = 1.0  # of the learned scales, as a share of `learning_rate`
    initial_spread: float = 0.4  # of a unit's input, if each column has a spread of 1
    initial_bias: float = 0.3

    line_amplitude: float = 1.0  # of a number's standardised value
    bin_prior: float = 1500.0  # rows at which the bins' squared amplitude reaches a half
    level_prior: float = 10.0  # rows at which a level's amplitude reaches a half

    # On all squared weights and scales, against the summed loss. It is multiplied by the share of the
    # variance that is left on held-out rows.
    penalty: float = 1.25
    class_penalty: float = 4.0

    # A network holds out a fifth of a tiny table, and a tenth of most.
    fewest_folds: int = 5
    most_folds: int = 10
    rows_per_fold: int = 150
    checkpoints: int = 20  # times that a network is scored on its held-out rows
    patience: int = 4  # checkpoints without a gain, after which it stops
    averaging: float = 0.6  # the share of the moving average that a checkpoint keeps
    most_held_out: int = 10_000  # rows that are scored; more would cost as much as training
    probes: int = 2048  # rows on which the merged network is compared with the separate ones
    merge_tolerance: float = 0.002  # the variance that merging may add to an output, over that of its noise
    temperature_prior: float = 2.0  # on its squared log; lower lets a few lucky rows cause overconfidence

    def bins_per_column(self, n_numbers: int) -> int:
        return min(max(self.total_bins // max(n_numbers, 1), self.fewest_bins), self.most_bins)
