name: tiny
seeds: 1
include: [pisigma, sinc, digits, wine, acidity]
methods:
  backtracking: {solver: cg, params: {line_search: armijo}}
experiments:
  pisigma: {epochs: 20, claim_seeds: 2, controls: [none], sensitivity: null, pruning: [parity]}
  sinc:
    samples: 40
    n_hidden: [4]
    iterations: 2
    tuning_seeds: 1
    improved: []
    sensitivity: {ridge: [], noise: [], step_factor: [], init_range: [], line_search: [armijo]}
  digits:
    n_hidden: [4]
    iterations: 2
    algorithms: [elm, cg]
    improved: []
    sensitivity: null
    closest_reading: {cg: {line_search: armijo, n_hidden: [4]}}
  wine:
    csv: wine.csv
    target: quality
    task: classification
    n_hidden: [4]
    iterations: 2
    algorithms: [elm, backtracking, group_lasso]
    metrics: [accuracy, log_loss]
  acidity: {csv: wine.csv, target: acidity, task: regression, n_hidden: [4], iterations: 2, algorithms: [cg]}
hypotheses:
  - {id: H1, better: backtracking, than: elm, data: [wine]}
