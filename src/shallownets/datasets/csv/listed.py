"""The columns that the config names, found in the file."""

from collections.abc import Sequence
from dataclasses import dataclass

from shallownets.datasets.csv.names import Names
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet


@dataclass
class Listed:
    target: str | None
    reserved: dict[str, str]
    drop: set[str]
    keep: set[str]
    categorical: set[str]
    zero_is_missing: set[str]
    merge_spellings: set[str]

    @classmethod
    def find(cls, sheet: Sheet, reserved: Sequence[str], problems: Problems) -> "Listed":
        names, options = Names(sheet.columns), problems.options

        def under(key: str) -> set[str]:
            return {
                found
                for name in getattr(options, key)
                if (found := names.find(name, f"`{key}` names", problems))
            }

        target = None if options.target is None else names.find(options.target, "`target` names", problems)
        if target and sheet.header.count(target) > 1:
            problems.add(f"Two columns are named {target!r}, the target. Rename one.")
        under("multiline")
        listed = cls(
            target,
            {name: found for name in reserved if (found := names.find(name, "the split needs", problems))},
            *map(under, ("drop", "keep", "categorical", "zero_is_missing", "merge_spellings")),
        )
        for name in sorted(listed.drop & listed.keep):
            problems.add(f"Column {name!r} is under both `drop` and `keep`. Take it out of one.")
        return listed
