# The papers' protocol. "ours" marks a choice that the papers leave open. See docs/configuration.md.
name: paper
title: null # of the report
seeds: 10
first_seed: 0
include: [pisigma, sinc, diabetes, mnist]

mnist_dir: null
mnist_urls:
  - https://ossci-datasets.s3.amazonaws.com/mnist/
  - https://storage.googleapis.com/cvdf-datasets/mnist/
  - https://raw.githubusercontent.com/fgnt/mnist/master/
memory_limit_gb: null # this machine's memory

experiments:
  pisigma:
    penalties: [l2, l12, group_lasso]
    claim_seeds: 200 # ours: the claims use at least this many
    reading_seeds: null # the other readings use the same
    n_units: 3
    samples: 101
    lam: 1.0e-4
    eta: 4.0e-4
    eta_decay: 0
    shuffle: false # ours
    epochs: 5000
    tol: 1.0e-4
    interval: [-2, 2] # ours
    encoding: square # ours: (x, x², −1)
    activation: identity # ours
    init_range: 1 # ours
    smoothing: 0.05 # ours
    controls: [none, smooth_l12, smooth_group_lasso]
    readings: # other ways to fill what the paper leaves open. They judge its claims too
      interval: [[-1, 1], [0, 2]]
      encoding: [repeat]
      activation: [tanh, logistic]
      init_range: [0.25]
      shuffle: [true]
    sensitivity: # settings that contradict the paper. They explain results, and judge nothing
      lam: [1.0e-6, 1.0e-5, 1.0e-3, 1.0e-2, 0.1, 1]
    falling_rate: {eta_decay: 1.0e-3, epochs: 200000}
    pruning: [g, planted, parity, gabor]

  sinc:
    dataset: sinc
    samples: 5000
    noise: 0
    n_hidden: [30]
    iterations: 10
    ridge: 0 # the pseudo-inverse
    tuning_seeds: 5
    claim_seeds: 50 # ours
    readings:
      line_search: [armijo]
      init_range: [0.25, 2]
    sensitivity:
      ridge: [1.0e-10, 1.0e-3]
      noise: [0.2]

  diabetes:
    dataset: diabetes # a substitute; `csv` and `target` put your copy of the original in its place
    n_hidden: [150]
    iterations: 10
    ridge: 0
    tuning_seeds: 5
    readings:
      line_search: [armijo]
      init_range: [0.25, 2]
    sensitivity:
      ridge: [1]

  mnist:
    dataset: mnist
    n_hidden: [64, 128, 256, 512, 1024]
    extra_hidden: [16, 32] # ours: to find where accuracy crosses 90%
    iterations: 15
    ridge: 1.0e-3 # a departure, for speed
    tuning_seeds: 1
    rivals: [ausa] # past the paper, at the smallest size
    closest_reading: # found after the fact, by looking for the paper's 512, 128 and 90 units. It judges nothing
      usa: {step: 1.0e-3, n_hidden: [128, 256]}
      cg: {line_search: halving, n_hidden: [64, 128]}
    readings:
      line_search: [armijo]
      init_range: [0.25, 2]
      input_scale: [255] # raw pixels

  digits:
    dataset: digits
    n_hidden: [16, 64, 256]
    iterations: 15
    ridge: 1.0e-3
    tuning_seeds: 3
    rivals: [ausa]
    readings:
      line_search: [armijo]
      init_range: [0.25, 2]
      input_scale: [16]
    sensitivity:
      ridge: [0]

# What every experiment but pisigma takes where it says nothing, your own included.
defaults:
  algorithms: [elm, usa, cg]
  n_hidden: [16, 64]
  extra_hidden: []
  iterations: 15
  ridge: auto # tuned on validation rows
  step: null # null searches for one on training error
  line_search: wolfe # ours
  init_range: 1 # ours
  input_scale: 1
  test_share: 0.25
  # improved: [auto] in the papers' experiments, and [auto, tabular] in yours
  controls: [sd]
  sensitivity: {}
  dataset: null
  csv: null
  target: null
  task: null
  # Only for your own experiments:
  metrics: [] # accuracy or RMSE
  tune: {}
  grid: {}
  folds: null
  test_csv: null
  groups: null
  order_by: null

methods: {}
hypotheses: []

claims:
  alpha: 0.05
  min_seeds: 3
  smallest_reduction: 0.01 # of an error, a number of epochs or a time
  smallest_accuracy_gain: 0.001
  time_factor: 1.5 # two times are alike within this factor
  size_factor: 1.5 # and a number of units is like the paper's within this
  smallest_share: 0.5 # of seeds, for a claim that is a count
  vanishing_gradient: 0.01 # of a curve's start: the least that a linear plot shows
  removed_norm: 0.01

verify:
  reference: null # the committed reports/reference
  rmse_relative: 0.05
  accuracy_absolute: 0.005
  # A paper may add keys of its own. Paper A has pisigma_relative, which is 1.0e-6.
