# Each data set is prepared once, into files that jobs memory-map.


from shallownets.datasets.prepared import FILES, SUMMARY

PREPARED_DATA = made_by("prepare_mnist", "prepare_bundled", "prepare_csv")


# It runs where Snakemake does, since a cluster's nodes often have no internet.
use rule job as prepare_mnist with:
    output:
        [f"data/prepared/mnist/{{fingerprint}}/{file}" for file in FILES],
        receipt="data/prepared/mnist/{fingerprint}/receipt.data",
    log:
        "logs/data/mnist.{fingerprint}.log",
    wildcard_constraints:
        fingerprint=invocation.unclaimed(study, "prepare_mnist"),
    priority: 3
    localrule: True
    params:
        function="shallownets.experiments.supervised.prepare:prepare_mnist",


use rule job as prepare_bundled with:
    output:
        [f"data/prepared/{{dataset}}/{{fingerprint}}/{file}" for file in FILES],
        receipt="data/prepared/{dataset}/{fingerprint}/receipt.data",
    log:
        "logs/data/{dataset}.{fingerprint}.log",
    wildcard_constraints:
        fingerprint=invocation.unclaimed(study, "prepare_bundled"),
    priority: 3
    localrule: True
    params:
        function="shallownets.experiments.supervised.prepare:prepare_bundled",


# The fingerprint has the CSV's contents. It is no input, since neither its date nor braces in its path may count.
use rule job as prepare_csv with:
    output:
        [f"data/prepared/csv/{{name}}/{{experiment}}/{{fingerprint}}/{file}" for file in (*FILES, SUMMARY)],
        receipt="data/prepared/csv/{name}/{experiment}/{fingerprint}/receipt.data",
    log:
        "logs/{name}/{experiment}/prepare.{fingerprint}.log",
    priority: 3
    params:
        function="shallownets.experiments.supervised.prepare:prepare_csv",
