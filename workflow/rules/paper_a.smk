# Paper A: Pi-Sigma networks on G(x), which needs no data file.


# One penalty and seed.
use rule job as train_pisigma with:
    output:
        receipt=receipt_of("train_pisigma"),
    log:
        log_of("train_pisigma"),
    group:
        batch_of_experiment
    params:
        function="shallownets.experiments.paper_a.train:train",


# The further seeds that the claims use, and the control. Each run takes milliseconds.
use rule job as repeat_pisigma with:
    output:
        receipt=receipt_of("repeat_pisigma"),
    log:
        log_of("repeat_pisigma"),
    group:
        batch_of_experiment
    params:
        function="shallownets.experiments.paper_a.train:train",


# One penalty under other readings or other settings.
use rule job as vary_pisigma with:
    output:
        receipt=receipt_of("vary_pisigma"),
    log:
        log_of("vary_pisigma"),
    group:
        batch_of_experiment
    params:
        function="shallownets.experiments.paper_a.train:train",


for name in ("fig1", "fig2", "fig3", "fig4", "fig5", "fig6"):

    rule:
        name:
            name
        input:
            target(name),
