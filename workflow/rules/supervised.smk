# What any experiment on a data set may run. A job's output lists its records, which lie in folders beside it.


# One method's other readings, for a batch of seeds.
use rule step as vary_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt="results/{name}/{experiment}/{method}/sensitivity{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/sensitivity{seed}.{fingerprint}.log",
    wildcard_constraints:
        experiment="(?!pisigma/)[^/]+",
    priority: 1


# An estimator at its defaults, for a batch of seeds.
use rule step as train_improved with:
    input:
        data=PREPARED_DATA,
    output:
        receipt="results/{name}/{experiment}/{method}/improved{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/improved{seed}.{fingerprint}.log",
