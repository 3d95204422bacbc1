name: paper
seeds: 10
include: [pisigma, sinc, diabetes, mnist]
experiments:
  pisigma:
    penalties: [l2, l12, group_lasso]
    n_units: 3
    samples: 101
    lam: 0.0001
    eta: 0.0004
    epochs: 5000
    tol: 0.0001
    interval: [-2.0, 2.0]
    encoding: square
    activation: identity
    init_range: 1.0
    smoothing: 0.05
    controls: [none, smooth_l12, smooth_group_lasso]
    sensitivity:
      interval:
      - [-1.0, 1.0]
      - [0.0, 2.0]
      - [-3.0, 3.0]
      encoding: [repeat]
      activation: [tanh, logistic]
      init_range: [0.25, 2.0]
      lam: [1.0e-06, 1.0e-05, 0.001, 0.01, 0.1, 1.0]
    pruning: [g, planted, parity, gabor]
  sinc:
    samples: 5000
    noise: 0.0
    algorithms: [elm, usa, cg]
    n_hidden: [30]
    extra_hidden: []
    iterations: 10
    ridge: 1.0e-10
    step: null
    init_range: 1.0
    input_scale: 1.0
    test_share: 0.25
    improved: [auto]
    controls: [sd]
    sensitivity:
      ridge: [0.0, 1.0e-06, 0.001]
      noise: [0.2]
      step_factor: [0.1, 10.0]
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
  diabetes:
    algorithms: [elm, usa, cg]
    n_hidden: [150]
    extra_hidden: []
    iterations: 10
    ridge: 1.0e-10
    step: null
    init_range: 1.0
    input_scale: 1.0
    test_share: 0.25
    improved: [auto]
    controls: [sd]
    sensitivity:
      ridge: [0.0, 0.001, 1.0]
      step_factor: [0.1, 10.0]
    dataset: diabetes
    csv: null
    target: null
    task: classification
    decimal: null
    drop: []
    categorical: []
    missing: []
    zero_is_missing: []
    label: 'Diabetes (substitute: scikit-learn''s)'
    substitute: true
  mnist:
    algorithms: [elm, usa, cg]
    n_hidden: [64, 128, 256, 512, 1024]
    extra_hidden: [16, 32]
    iterations: 15
    ridge: 0.001
    step: null
    init_range: 1.0
    input_scale: 1.0
    test_share: 0.25
    improved: [auto]
    controls: [sd]
    sensitivity:
      ridge: [0.0, 1.0]
      input_scale: [255.0]
      step_factor: [0.1, 10.0]
    dataset: mnist
    csv: null
    target: null
    task: classification
    decimal: null
    drop: []
    categorical: []
    missing: []
    zero_is_missing: []
    label: MNIST
    substitute: false
claims: {alpha: 0.05, min_seeds: 3, smallest_reduction: 0.01, smallest_accuracy_gain: 0.001,
  time_factor: 1.5, size_factor: 1.5, smallest_share: 0.5, vanishing_gradient: 0.01,
  removed_norm: 0.01}
