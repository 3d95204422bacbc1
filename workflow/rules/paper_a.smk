# Paper A: Pi-Sigma networks on G(x), which needs no data file.


# One penalty and seed.
use rule step as train_pisigma with:
    output:
        receipt="results/{name}/pisigma/{method}/seed{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/pisigma/{method}/seed{seed}.{fingerprint}.log",
    group:
        batch_of_experiment


# The further seeds that the claims use, and the control. Each run takes milliseconds.
use rule step as repeat_pisigma with:
    output:
        receipt="results/{name}/pisigma/{method}/{purpose}{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/pisigma/{method}/{purpose}{seed}.{fingerprint}.log",
    wildcard_constraints:
        purpose="claims|control",
    group:
        batch_of_experiment


# One penalty under other readings or other settings.
use rule step as vary_pisigma with:
    output:
        receipt="results/{name}/pisigma/{method}/{purpose}{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/pisigma/{method}/{purpose}{seed}.{fingerprint}.log",
    wildcard_constraints:
        purpose="readings|sensitivity|rates",
    group:
        batch_of_experiment


for name in ("fig1", "fig2", "fig3", "fig4", "fig5", "fig6"):

    rule:
        name:
            name
        input:
            target(name),
