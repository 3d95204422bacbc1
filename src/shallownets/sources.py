"""The code of ours that a function depends on, traced through its source without running it.

The trace goes from definition to definition, so an edit to one function leaves its neighbours' digests alone.
Where it cannot tell which part of a module is used, it takes all of it. A test holds the traces against the
functions that really run. A user's code is not traced: `jobs/observing.py` observes it.
"""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from shallownets.syntax import Module, Statement

PACKAGE = "shallownets"
SOURCE_ROOT = Path(__file__).parent.parent
# While a job gives a user's code an empty NUMBA_CACHE_DIR, this holds the one that our kernels keep.
NUMBA_CACHE_VARIABLE = "SHALLOWNETS_NUMBA_CACHE_DIR"


def _file_in(folder: Path, module: str) -> Path | None:
    *packages, name = module.split(".")
    candidates = folder.joinpath(*packages, name, "__init__.py"), folder.joinpath(*packages, f"{name}.py")
    return next((path for path in candidates if path.is_file()), None)


def source_path(module: str, folders: tuple[Path, ...] = ()) -> Path | None:
    """The file of one of our modules, or of a user's module in `folders` or on Python's path."""
    top = module.partition(".")[0]
    if top == PACKAGE:
        return _file_in(SOURCE_ROOT, module)
    if found := next(filter(None, (_file_in(folder, module) for folder in folders)), None):
        return found
    if not (spec := find_spec(top)):
        return None
    return _file_in(Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).parent, module)


@cache
def _module(text: bytes, package: str) -> Module:
    return Module(text, package)


def parsed(module: str, folders: tuple[Path, ...] = ()) -> Module | None:
    if not (path := source_path(module, folders)):
        return None
    return _module(path.read_bytes(), module if path.name == "__init__.py" else module.rpartition(".")[0])


_our_path, _our_module = cache(source_path), cache(parsed)


class Trace:
    """All that the dotted names in `roots` reach, short of the names in `skipped`."""

    def __init__(self, roots: Iterable[str], skipped: Collection[str] = ()) -> None:
        self.libraries: set[str] = set()  # the top-level modules that were reached and not followed
        self.used: dict[str, set[Statement]] = defaultdict(set)  # by module
        self._aliases: dict[str, set[str]] = defaultdict(set)  # An import decides what a name means.
        self._waiting, seen = list(roots), set(skipped)
        while self._waiting:
            if (name := self._waiting.pop()) not in seen:
                seen.add(name)
                self._follow(name, skipped)

    def _follow(self, dotted: str, skipped: Collection[str]) -> None:
        parts = dotted.split(".")
        if parts[0] != PACKAGE:
            self.libraries |= {parts[0]} - sys.stdlib_module_names
            return
        for length in range(1, len(parts) + 1):
            name = ".".join(parts[:length])
            if name in skipped or not (module := _our_module(name)):
                continue
            self._use(name, module, module.effects)
            attribute, *rest = parts[length:] or [""]
            if f"{name}.{attribute}" in skipped:
                return
            submodule = attribute and _our_path(f"{name}.{attribute}")
            if not (submodule and rest) and attribute in module.imports:
                self._aliases[name].add(attribute)
                self._waiting += [".".join([target, *rest]) for target in module.imports[attribute]]
            self._use(name, module, module.definitions.get(attribute, ()))
            if not (submodule or attribute in module.imports or attribute in module.definitions):
                self._use(name, module, module.statements)
                self._waiting += [target for targets in module.imports.values() for target in targets]

    def _use(self, name: str, module: Module, statements: Iterable[Statement]) -> None:
        used = self.used[name]
        for statement in statements:
            if statement in used:
                continue
            used.add(statement)
            for dotted in statement.meaning.names:
                head, dot, tail = dotted.partition(".")
                if head in module.definitions or head in module.imports:
                    self._waiting.append(f"{name}.{dotted}")
                self._waiting += [to + dot + tail for alias, to in statement.meaning.imports if alias == head]

    def digests(self) -> dict[str, str]:
        """For each module, a hash of the statements that are used, in their order."""
        found = {}
        for name, used in sorted(self.used.items()):
            if (used or self._aliases[name]) and (module := _our_module(name)):
                digests = [statement.digest for statement in module.statements if statement in used]
                imports = [(alias, module.imports[alias]) for alias in sorted(self._aliases[name])]
                found[name] = hashlib.sha256(b"".join(digests) + repr(imports).encode()).hexdigest()[:12]
        return found


@cache
def source_digest(name: str) -> str:
    """A hash of the code behind one of our modules or definitions. Comments and layout do not count."""
    return hashlib.sha256(repr(Trace([name]).digests()).encode()).hexdigest()[:16]
