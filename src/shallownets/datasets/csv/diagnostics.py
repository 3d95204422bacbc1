"""Everything that is wrong with one file, gathered into one message with the config lines that settle it."""

import json
from dataclasses import dataclass, field

from shallownets.common.errors import InputError
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.summary import TableSummary

_MOST_SHOWN = 100


class TableError(InputError):
    summary: TableSummary | None = None  # what could be read all the same


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _yaml(value: object) -> str:
    """JSON is YAML, and quotes every name. YAML takes no unprintable character unescaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


@dataclass
class Diagnostics:
    source: str
    options: CsvOptions
    found: list[str] = field(default_factory=list)
    keys: dict[str, object] = field(default_factory=dict)

    def add(self, text: str, **keys: list[str] | str | bool) -> None:
        """`keys` settle the problem. A list is added to what the config has under that key."""
        self.found.append(text)
        for key, value in keys.items():
            if isinstance(value, list):
                earlier = self.keys.get(key, getattr(self.options, key))
                assert isinstance(earlier, list | tuple)
                value = list(dict.fromkeys([*earlier, *value]))
            self.keys[key] = value

    def error(self, last: str = "") -> TableError:
        """`last` is a problem that leaves nothing more to read."""
        found = [*self.found, last] if last else self.found
        lines = [f"{self.source}: {found[0]}"]
        if len(found) > 1:
            lines = [f"{self.source} has {len(found)} problems:"]
            lines += [f"- {text}" for text in found[:_MOST_SHOWN]]
            lines += [f"- And {len(found) - _MOST_SHOWN} more."] * (len(found) > _MOST_SHOWN)
        if self.keys:
            lines.append("To go on with the file as it is, check these lines and set them in the experiment:")
            lines += [f"    {key}: {_yaml(value)}" for key, value in self.keys.items()]
        return TableError("\n".join(lines))

    def check(self, summary: TableSummary | None = None) -> None:
        if self.found:
            error = self.error()
            error.summary = summary
            raise error
