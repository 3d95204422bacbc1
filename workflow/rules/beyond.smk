# What goes past the papers. The estimators are trained by `train_improved`.


# Units left along the penalty path, for a batch of seeds.
use rule step as trace_pruning with:
    output:
        receipt="results/{name}/{experiment}/pruning/paths{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/pruning/paths{seed}.{fingerprint}.log",
