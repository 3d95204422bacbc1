# Paper B: ELM, USA and conjugate gradients.


# USA's step at one size, which its runs wait for.
use rule step as search_step with:
    input:
        data=PREPARED_DATA,
    output:
        receipt="results/{name}/{experiment}/{method}/step{which}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/step{which}.{fingerprint}.log",
    wildcard_constraints:
        which=r"\d[^/]*",
    priority: 2


# One algorithm and seed, at every size.
use rule step as train_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt="results/{name}/{experiment}/{method}/seed{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/seed{seed}.{fingerprint}.log",
    wildcard_constraints:
        experiment="(?!pisigma/)[^/]+",
    priority: 1
    group:
        batch_of_experiment


# What stays out of the tables, for a batch of seeds: further seeds, other readings and other methods.
use rule step as repeat_slfn with:
    input:
        data=PREPARED_DATA,
        steps=made_by("search_step"),
    output:
        receipt="results/{name}/{experiment}/{method}/{purpose}{seed}.{fingerprint}.runs",
    log:
        "logs/{name}/{experiment}/{method}/{purpose}{seed}.{fingerprint}.log",
    wildcard_constraints:
        experiment="(?!pisigma/)[^/]+",
        purpose="claims|readings|closest|rival",
    priority: 1


for name in ("table1", "table2", "table3"):

    rule:
        name:
            name
        input:
            target(name),
