# Paper B: ELM, USA and conjugate gradients.


# USA's step at one size, which its runs wait for.
use rule job as search_step with:
    input:
        data=PREPARED_DATA,
    output:
        receipt=receipt_of("search_step"),
    log:
        log_of("search_step"),
    priority: 2
    params:
        function="shallownets.experiments.supervised.train:search_step",


# One algorithm and seed, at every size.
use rule job as train_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt=receipt_of("train_slfn"),
    log:
        log_of("train_slfn"),
    priority: 1
    group:
        batch_of_experiment
    params:
        function="shallownets.experiments.supervised.train:train",


# What stays out of the tables, for a batch of seeds: further seeds, other readings and other methods.
use rule job as repeat_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt=receipt_of("repeat_slfn"),
    log:
        log_of("repeat_slfn"),
    priority: 1
    params:
        function="shallownets.experiments.supervised.train:train",


for name in ("table1", "table2", "table3"):

    rule:
        name:
            name
        input:
            target(name),
