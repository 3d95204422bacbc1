name: paper
title: null
seeds: 10
first_seed: 0
include: [pisigma, sinc, diabetes, mnist]
methods: {}
experiments:
  pisigma:
    penalties: [l2, l12, group_lasso]
    controls: [none, smooth_l12, smooth_group_lasso]
    claim_seeds: 200
    reading_seeds: null
    n_units: 3
    samples: 101
    lam: 0.0001
    eta: 0.0004
    eta_decay: 0.0
    shuffle: false
    epochs: 5000
    tol: 0.0001
    interval: [-2.0, 2.0]
    encoding: square
    activation: identity
    init_range: 1.0
    smoothing: 0.05
    readings:
      interval:
      - [-1.0, 1.0]
      - [0.0, 2.0]
      encoding: [repeat]
      activation: [tanh, logistic]
      init_range: [0.25]
      shuffle: [true]
    sensitivity:
      interval: []
      encoding: []
      activation: []
      init_range: []
      shuffle: []
      eta: []
      eta_decay: []
      lam: [1.0e-06, 1.0e-05, 0.001, 0.01, 0.1, 1.0]
    falling_rate: {eta_decay: 0.001, epochs: 200000}
    pruning: [g, planted, parity, gabor]
  sinc:
    target: null
    task: null
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    numeric: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: sinc
    csv: null
    label: null
    samples: 5000
    noise: 0.0
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, usa, cg]
    controls: [sd]
    improved: [auto]
    n_hidden: [30]
    extra_hidden: []
    iterations: 10
    ridge: 0.0
    step: null
    line_search: wolfe
    init_range: 1.0
    sensitivity:
      ridge: [1.0e-10, 0.001]
      noise: [0.2]
      init_range: []
      input_scale: []
      step_factor: []
      line_search: []
    tuning_seeds: 5
    claim_seeds: 50
    readings:
      line_search: [armijo]
      init_range: [0.25, 2.0]
      input_scale: []
    reading_seeds: null
    readings_at_every_size: false
    rivals: []
    closest_reading: {}
  diabetes:
    target: null
    task: null
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    numeric: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: diabetes
    csv: null
    label: null
    samples: null
    noise: null
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, usa, cg]
    controls: [sd]
    improved: [auto]
    n_hidden: [150]
    extra_hidden: []
    iterations: 10
    ridge: 0.0
    step: null
    line_search: wolfe
    init_range: 1.0
    sensitivity:
      ridge: [1.0]
      noise: []
      init_range: []
      input_scale: []
      step_factor: []
      line_search: []
    tuning_seeds: 5
    claim_seeds: 0
    readings:
      line_search: [armijo]
      init_range: [0.25, 2.0]
      input_scale: []
    reading_seeds: null
    readings_at_every_size: false
    rivals: []
    closest_reading: {}
  mnist:
    target: null
    task: null
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    numeric: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: mnist
    csv: null
    label: null
    samples: null
    noise: null
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, usa, cg]
    controls: [sd]
    improved: [auto]
    n_hidden: [64, 128, 256, 512, 1024]
    extra_hidden: [16, 32]
    iterations: 15
    ridge: 0.001
    step: null
    line_search: wolfe
    init_range: 1.0
    sensitivity:
      ridge: []
      noise: []
      init_range: []
      input_scale: []
      step_factor: []
      line_search: []
    tuning_seeds: 1
    claim_seeds: 0
    readings:
      line_search: [armijo]
      init_range: [0.25, 2.0]
      input_scale: [255.0]
    reading_seeds: null
    readings_at_every_size: false
    rivals: [ausa]
    closest_reading:
      usa:
        n_hidden: [128, 256]
        step: 0.001
        line_search: null
      cg:
        n_hidden: [64, 128]
        step: null
        line_search: halving
hypotheses: []
claims: {alpha: 0.05, min_seeds: 3, smallest_reduction: 0.01, smallest_accuracy_gain: 0.001,
  time_factor: 1.5, size_factor: 1.5, smallest_share: 0.5, vanishing_gradient: 0.01,
  removed_norm: 0.01}
