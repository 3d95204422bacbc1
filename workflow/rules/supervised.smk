# What any experiment on a data set may run. A job's output lists its records, which lie in folders beside it.


# One method under other settings, for a batch of seeds.
use rule job as vary_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt=receipt_of("vary_slfn"),
    log:
        log_of("vary_slfn"),
    priority: 1
    params:
        function="shallownets.experiments.supervised.train:train",


# An estimator at its defaults, for a batch of seeds.
use rule job as train_improved with:
    input:
        data=PREPARED_DATA,
    output:
        receipt=receipt_of("train_improved"),
    log:
        log_of("train_improved"),
    params:
        function="shallownets.experiments.supervised.train:train",
