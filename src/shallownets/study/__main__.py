"""`python -m shallownets.study verify|reference|tidy FOLDER`, with the config on standard input."""

import json
import sys
from pathlib import Path

from shallownets.common.errors import InputError
from shallownets.jobs.code import origin
from shallownets.study.config import resolve
from shallownets.study.study import Study


def main(command: str, root: str) -> int:
    study = Study(resolve(json.load(sys.stdin)), origin())
    folder = Path(root, study.folder)
    if command == "tidy":
        from shallownets.study.tidy import tidy

        tidy(study, Path(root))
    elif command == "reference":
        from shallownets.study.published import own_reference, publish

        publish(folder, own_reference(study, Path(root)))
    else:
        from shallownets.study.published import PublishedFiles, reference_to_verify
        from shallownets.study.verify import verify

        reference = PublishedFiles(reference_to_verify(study, Path(root)))
        print(outcome := verify(PublishedFiles(folder), reference, study.checks, study.config.verify))
        if outcome.differences:
            raise InputError("verify found differences from the reference.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except FileNotFoundError as error:
        sys.exit(f"\nError: {error.filename} is missing.")
    except (InputError, OSError) as error:
        sys.exit(f"\nError: {error}")
