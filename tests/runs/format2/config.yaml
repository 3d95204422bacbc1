name: tiny
seeds: 1
include: [pisigma, sinc, digits, wine, acidity]
methods:
  backtracking:
    solver: cg
    penalty: null
    estimator: null
    grouped: false
    raw: false
    label: null
    style: {color: null, linestyle: null, marker: null}
    params: {line_search: armijo}
    grid: {}
    tune: {}
experiments:
  pisigma:
    penalties: [l2, l12, group_lasso]
    controls: [none]
    claim_seeds: 2
    n_units: 3
    samples: 101
    lam: 0.0001
    eta: 0.0004
    epochs: 20
    tol: 0.0001
    interval: [-2.0, 2.0]
    encoding: square
    activation: identity
    init_range: 1.0
    smoothing: 0.05
    sensitivity:
      interval: []
      encoding: []
      activation: []
      init_range: []
      eta: []
      lam: []
    pruning: [parity]
  sinc:
    target: null
    task: null
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: sinc
    csv: null
    label: null
    samples: 40
    noise: 0.0
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, usa, cg]
    controls: [sd]
    improved: []
    n_hidden: [4]
    extra_hidden: []
    iterations: 2
    ridge: 0.0
    step: null
    line_search: wolfe
    init_range: 1.0
    sensitivity:
      ridge: []
      noise: []
      init_range: []
      input_scale: []
      step_factor: []
      line_search: [armijo]
    tuning_seeds: 1
    closest_reading: {}
  digits:
    target: null
    task: null
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: digits
    csv: null
    label: null
    samples: null
    noise: null
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, cg]
    controls: [sd]
    improved: []
    n_hidden: [4]
    extra_hidden: []
    iterations: 2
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
    tuning_seeds: 3
    closest_reading:
      cg:
        n_hidden: [4]
        step: null
        line_search: armijo
  wine:
    target: quality
    task: classification
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: null
    csv: wine.csv
    label: null
    samples: null
    noise: null
    input_scale: 1.0
    test_share: 0.25
    algorithms: [elm, backtracking, group_lasso]
    controls: [sd]
    improved: [auto, tabular]
    n_hidden: [4]
    extra_hidden: []
    iterations: 2
    ridge: auto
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
    tune: {}
    grid: {}
    metrics: [accuracy, log_loss]
    folds: null
    test_csv: null
    groups: null
    order_by: null
  acidity:
    target: acidity
    task: regression
    decimal: null
    date_order: null
    ragged_rows: false
    drop: []
    keep: []
    categorical: []
    zero_is_missing: []
    merge_spellings: []
    multiline: []
    missing: []
    not_missing: []
    dataset: null
    csv: wine.csv
    label: null
    samples: null
    noise: null
    input_scale: 1.0
    test_share: 0.25
    algorithms: [cg]
    controls: [sd]
    improved: [auto, tabular]
    n_hidden: [4]
    extra_hidden: []
    iterations: 2
    ridge: auto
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
    tune: {}
    grid: {}
    metrics: []
    folds: null
    test_csv: null
    groups: null
    order_by: null
hypotheses:
- id: H1
  better: backtracking
  than: elm
  data: [wine]
  metric: null
  n_hidden: null
claims: {alpha: 0.05, min_seeds: 3, smallest_reduction: 0.01, smallest_accuracy_gain: 0.001,
  time_factor: 1.5, size_factor: 1.5, smallest_share: 0.5, vanishing_gradient: 0.01,
  removed_norm: 0.01}
