"""Every constant of the search for settings, with what it trades."""

# Holding rows out. "Informative" rows are all of them, less those of the commonest class.
FEWEST_FOLDS = 5  # More folds train on more rows, and score on fewer.
MOST_FOLDS = 40  # More would gain nothing in training, and make the scores noisier.
ROWS_PER_FOLD = 2500  # informative rows beyond which a fold's extra precision is not worth its rows
SCORED_ROWS = 200  # informative rows to score on; further folds are used to reach it, each at a run's cost
NO_REFIT_FOLDS = 10  # From this many folds, too few rows are held out to repay a run on all of them.

# Comparing trials, in standard errors of their paired difference.
CLEARLY = 1.0  # to prefer a model that extrapolates less safely; higher keeps more real gains out
DECISIVELY = 3.0  # to whiten a linear model, which nothing else then restrains; higher misses faint signals
SLIGHTLY = 0.5  # to prefer a weaker penalty or a longer run; lower follows more noise
LEAST_GAIN = (
    0.002  # as a share of the loss; lower spends trials on gains that are real but too small to matter
)
DROP_OUT = 1.0  # behind which a trial skips its other folds; lower saves time, and loses some winners
HOPELESS_RATIO = 1.5  # to the network's loss, beyond which a linear model is not tuned; lower saves time

# Calibrating a trial's logits.
TEMPERATURES = tuple(1.25**power for power in range(-6, 7))  # A finer or wider grid costs time.
TEMPERATURE_PRIOR = 12.0  # on its squared log; lower lets a few lucky rows make the model overconfident

# When to stop. Losses are shares of the constant model's log loss or RMSE.
CELLS_PER_LOSS = 6e8  # A loss under cells / this ends the search: trials cost more on larger tables.
MOST_TOLERATED_LOSS = 0.08  # the cap on that, and so on what stopping early can lose

# The views of the inputs.
MOST_AXES, MOST_SPARSE_AXES = 3200, 1024  # principal axes; finding more would take longer than training
AXES_ROWS, AXES_ROWS_PER_COLUMN = 4096, 5  # the sample that they are found on; more is steadier, and slower
FLOAT64_COLUMNS = 256  # up to which they are found in float64, which is slower and resolves fainter ones
LEAST_VARIANCE = 1e-10  # of the largest; lower would whiten rounding errors
KEPT_VARIANCE = 0.89  # by the reduced view; more trains slower, and less loses signal
FEWEST_KEPT = 16  # of its components; fewer would save next to no time
EVENING = 0.8  # the power to which it raises their variances; lower gives faint ones more say
FAINT = 0.02  # of the mean variance; without so faint a direction, whitening is not worth a trial
ROWS_PER_AXIS = 4  # of the whitened view; with fewer, its faintest directions are only noise
DENSE_ENOUGH = 0.05  # the share of non-zeros below which that view would dwarf the data
ROBUST_RATIO = 2  # between some column's two scales, for the robust view to be worth a trial

# The penalty.
FIRST_ALPHA = 1.0  # where its line search starts; far from the best costs trials
ALPHA_STEP = 4.0  # Smaller finds a better value, in more trials.
FAST_GAIN = 0.6  # A step that leaves less than this share of the loss is followed by a long one,
LONG_STEP = 3  # of so many steps; longer saves trials, and may overshoot
LEAST_ALPHA, MOST_ALPHA = 1e-14, 1e5  # Beyond these, the penalty is rounding, or the model is constant.
WEAK_ALPHA = 0.02  # for a second try at a target that looked like noise; lower overfits real noise
UNEXPLAINED_LOSS = 0.3  # above which that try is worth its time

# The training budget, as a multiple of the solver's own number of iterations.
FIRST_BUDGET = 0.4  # of Adam's trials; shorter is quicker, and ranks settings less reliably
BUDGET_UNITS = 256  # Wider networks gain from longer runs: beyond this it grows as the root of the width.
BUDGET_STEP = 4.0  # Smaller wastes less on the last try, and needs more tries.
MOST_BUDGET = 8.0  # a limit on the time for targets that keep improving
STEEP_GAIN = 0.93  # Another step is tried if the last left less than this share of the loss.
REFIT_BUDGET = 1.0  # the least for the run on all rows; longer drifts from what was validated

INPUT_NOISE = 0.32  # for redundant columns, in standard deviations; more generalises better, and fits slower

# Levenberg–Marquardt, which gains digits on targets with next to no noise.
LM_LOSS = 0.1  # below which it is tried; on noisier targets it only costs time
LM_MULTIPLICATIONS = 2.5e8  # an iteration at most, which holds a run to seconds
EXACT_LOSS = 2e-6  # at which its search ends; lower costs a run for each further digit
LM_ALPHA = 1e-2  # its first penalty, as a share of the squared loss; lower starts nearer to overfitting

# Pi-Sigma products, which do not saturate at outliers.
LEAST_LOGISTIC_ALPHA = 1.0  # for the linear fallback; lower is sharper on most rows, and far worse on a few
LEAST_LOGISTIC_SCALE = 0.1  # by which it divides a scaled column; lower magnifies rare values and rounding
OUTLIER_SCALES = 100.0  # robust scales beyond which a value prompts a second fit; lower costs time more often
OUTLIER_PRICE = 10.0  # for each row that it leaves out, in mean losses; lower gives up more real signal
