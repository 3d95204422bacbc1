# A user's own experiments.


# One method on one data set, with its tuning, for as many seeds as fit in a short job.
use rule step as train_method with:
    input:
        data=PREPARED_DATA,
    output:
        receipt="results/{name}/{experiment}/{method}/runs{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/runs{seed}.{fingerprint}.log",


rule hypotheses:
    """A verdict on each of your hypotheses."""
    input:
        target("hypotheses"),
