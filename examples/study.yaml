name: mine
seeds: 5
include: [wine, cancer, progression]

methods:
  nag:
    solver: "mylab.py:nesterov"
    label: Nesterov
    params: {momentum: 0.9}
    tune: {step: [1e-3, 1e-2, 1e-1]}
  elastic:
    penalty: "mylab.py:elastic"
    label: Elastic
    grouped: true
    grid: {mix: [0.2, 0.8]}

defaults:
  algorithms: [elm, cg, nag, group_lasso, elastic]
  n_hidden: [16]
  tune: {alpha: [1e-3, 3e-2], epochs: [500]} # keys of the Pi-Sigma network

experiments:
  wine: {csv: wine.csv, target: target, task: classification, label: Wine}
  cancer: {csv: cancer.csv, target: target, task: classification, label: Breast cancer, metrics: [accuracy, log_loss]}
  progression: {csv: progression.csv, target: target, task: regression, label: Diabetes progression}

hypotheses:
  - {id: H1, better: nag, than: cg}
  - {id: H2, better: elastic, than: group_lasso, data: [progression]}
