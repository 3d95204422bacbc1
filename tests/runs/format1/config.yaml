name: tiny
seeds: 1
include: [pisigma, sinc, wine]
experiments:
  pisigma:
    controls: []
    epochs: 5
    penalties: [l2]
    pruning: [parity]
    sensitivity:
      lam: [1.0]
      interval:
      - [-1.0, 1.0]
      - [0.0, 2.0]
      - [-3.0, 3.0]
      encoding: [repeat]
      activation: [tanh, logistic]
      init_range: [0.25, 2.0]
    n_units: 3
    samples: 101
    lam: 0.0001
    eta: 0.0004
    tol: 0.0001
    interval: [-2.0, 2.0]
    encoding: square
    activation: identity
    init_range: 1.0
    smoothing: 0.05
  sinc:
    samples: 200
    noise: 0.0
    controls: []
    improved: []
    algorithms: [elm, usa, cg]
    n_hidden: [6]
    extra_hidden: []
    iterations: 3
    ridge: 1.0e-10
    step: null
    init_range: 1.0
    input_scale: 1.0
    test_share: 0.25
    sensitivity:
      ridge: [0.0]
    dataset: sinc
    csv: null
    target: null
    task: regression
    decimal: null
    drop: []
    categorical: []
    missing: []
    zero_is_missing: []
    label: SinC
    substitute: false
  wine:
    controls: []
    improved: [auto]
    algorithms: [cg]
    n_hidden: [4]
    extra_hidden: []
    iterations: 3
    ridge: 0.001
    step: null
    init_range: 1.0
    input_scale: 1.0
    test_share: 0.25
    sensitivity: {}
    dataset: null
    csv: wine.csv
    target: quality
    task: classification
    decimal: null
    drop: []
    categorical: []
    missing: []
    zero_is_missing: []
    label: wine
    substitute: false
claims: {alpha: 0.05, min_seeds: 3, smallest_reduction: 0.01, smallest_accuracy_gain: 0.001,
  time_factor: 1.5, size_factor: 1.5, smallest_share: 0.5, vanishing_gradient: 0.01,
  removed_norm: 0.01}
