# What goes past the papers. The estimators are trained by `train_improved`.


# Units left along the penalty path, for a batch of seeds.
use rule job as trace_pruning with:
    output:
        receipt=receipt_of("trace_pruning"),
    log:
        log_of("trace_pruning"),
    params:
        function="shallownets.experiments.extensions.train:trace_paths",
