# The Tabular pair beside its peers, through the workflow. Run it from the repository's root, in an
# environment that also has the peers, once `python -m benchmarks.tabular.build` has made tables/:
#   shallownets reproduce --cores 2 --configfile benchmarks/tabular/study.yaml
name: tabular
seeds: 1
include:
  - abalone
  - airfoil
  - ames
  - bikes
  - cells
  - churn
  - cpu
  - diamonds
  - german
  - hpc
  - hypothyroid
  - juice
  - meats
  - nursery
  - power
  - puma
  - satimage
  - segment
  - wine
  - yeast
  - births
  - california
  - fars
  - flights
  - hiva
  - hotel
  - letter
  - loans
  - magic
  - wages

methods:
  pair:
    estimator: {classification: "shallownets:TabularClassifier", regression: "shallownets:TabularRegressor"}
    raw: true
    label: Tabular
  catboost:
    estimator: &peer
      classification: "benchmarks/tabular/peers.py:PeerClassifier"
      regression: "benchmarks/tabular/peers.py:PeerRegressor"
    raw: true
    label: CatBoost
    params: {name: CatBoost}
  chimeraboost: {estimator: *peer, raw: true, label: ChimeraBoost, params: {name: ChimeraBoost}}
  lightgbm: {estimator: *peer, raw: true, label: LightGBM, params: {name: LightGBM}}
  boosting: {estimator: *peer, raw: true, label: HistGradientBoosting, params: {name: HistGradientBoosting}}
  realmlp: {estimator: *peer, raw: true, label: RealMLP, params: {name: RealMLP}}

defaults:
  algorithms: [pair, catboost, chimeraboost, lightgbm, boosting, realmlp]
  improved: [] # or the pair would run twice
  folds: 4

experiments:
  abalone: {csv: tables/abalone.csv.xz, target: target, task: regression}
  airfoil: {csv: tables/airfoil.csv.xz, target: target, task: regression}
  ames: {csv: tables/ames.csv.xz, target: Sale_Price, task: regression}
  bikes: {csv: tables/bikes.csv.xz, target: bikers, task: regression}
  cells: {csv: tables/cells.csv.xz, target: class, task: classification, metrics: [log_loss]}
  churn: {csv: tables/churn.csv.xz, target: churn, task: classification, metrics: [log_loss]}
  cpu: {csv: tables/cpu.csv.xz, target: usr, task: regression}
  diamonds: {csv: tables/diamonds.csv.xz, target: price, task: regression}
  german: {csv: tables/german.csv.xz, target: target, task: classification, metrics: [log_loss]}
  hpc: {csv: tables/hpc.csv.xz, target: class, task: classification, metrics: [log_loss]}
  hypothyroid: {csv: tables/hypothyroid.csv.xz, target: target, task: classification, metrics: [log_loss]}
  juice: {csv: tables/juice.csv.xz, target: Purchase, task: classification, metrics: [log_loss]}
  meats: {csv: tables/meats.csv.xz, target: fat, task: regression}
  nursery: {csv: tables/nursery.csv.xz, target: Class, task: classification, metrics: [log_loss]}
  power: {csv: tables/power.csv.xz, target: PE, task: regression}
  puma: {csv: tables/puma.csv.xz, target: thetadd6, task: regression}
  satimage: {csv: tables/satimage.csv.xz, target: target, task: classification, metrics: [log_loss]}
  segment: {csv: tables/segment.csv.xz, target: Class, task: classification, metrics: [log_loss]}
  wine: {csv: tables/wine.csv.xz, target: quality, task: regression}
  yeast: {csv: tables/yeast.csv.xz, target: target, task: classification, metrics: [log_loss]}

  # The hard tables have one test set each. RealMLP would take hours on them.
  births:
    <<: &hard {folds: null, algorithms: [pair, catboost, chimeraboost, lightgbm]}
    csv: tables/births.csv.xz
    test_csv: tables/births-test.csv.xz
    target: births
    task: regression
  california:
    <<: *hard
    csv: tables/california.csv.xz
    test_csv: tables/california-test.csv.xz
    target: median_house_value
    task: regression
  fars:
    <<: *hard
    csv: tables/fars.csv.xz
    test_csv: tables/fars-test.csv.xz
    target: INJURY_SEVERITY
    task: classification
    metrics: [log_loss]
  flights:
    <<: *hard
    csv: tables/flights.csv.xz
    test_csv: tables/flights-test.csv.xz
    target: arr_delay
    task: regression
  hiva:
    <<: *hard
    csv: tables/hiva.csv.xz
    test_csv: tables/hiva-test.csv.xz
    target: target
    task: classification
    metrics: [log_loss]
  hotel:
    <<: *hard
    csv: tables/hotel.csv.xz
    test_csv: tables/hotel-test.csv.xz
    target: avg_price_per_room
    task: regression
  letter:
    <<: *hard
    csv: tables/letter.csv.xz
    test_csv: tables/letter-test.csv.xz
    target: target
    task: classification
    metrics: [log_loss]
  loans:
    <<: *hard
    csv: tables/loans.csv.xz
    test_csv: tables/loans-test.csv.xz
    target: interest_rate
    task: regression
    keep: [emp_title]
  magic:
    <<: *hard
    csv: tables/magic.csv.xz
    test_csv: tables/magic-test.csv.xz
    target: target
    task: classification
    metrics: [log_loss]
  wages:
    <<: *hard
    csv: tables/wages.csv.xz
    test_csv: tables/wages-test.csv.xz
    target: realrinc
    task: regression

hypotheses:
  - {id: H1, better: pair, than: catboost}
  - {id: H2, better: pair, than: realmlp}
  - {id: H3, better: pair, than: chimeraboost}
