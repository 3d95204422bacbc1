# A user's own experiments.


# One method on one data set, with its tuning, for as many seeds as fit in a short job.
use rule job as train_method with:
    input:
        data=PREPARED_DATA,
    output:
        receipt=receipt_of("train_method"),
    log:
        log_of("train_method"),
    params:
        function="shallownets.experiments.supervised.train:train",


rule hypotheses:
    """A verdict on each of your hypotheses."""
    input:
        target("hypotheses"),
