"""The code that a function depends on, traced through its source without running it.

The trace goes from definition to definition, so an edit to one function leaves its neighbours' digests alone.
Where it cannot tell which part of a module is used, it takes all of it.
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


@cache
def _home(top: str, folders: tuple[Path, ...]) -> Path | None:
    """The folder that holds a top-level module. None for a library, whose version stands for it."""
    if top == PACKAGE:
        return SOURCE_ROOT
    if top in sys.stdlib_module_names or not top or not folders:
        return None
    for folder in folders:
        if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
            return folder
    if not (spec := find_spec(top)):  # perhaps a folder of modules with no __init__.py
        return next((folder for folder in folders if (folder / top).is_dir()), None)
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    return None if {"site-packages", "dist-packages"} & set(place.parts) else place.parent


@cache
def source_path(module: str, folders: tuple[Path, ...] = ()) -> Path | None:
    """The file of one of our modules, or of a user's module in `folders` or in an editable install."""
    parts = module.split(".")
    if not (home := _home(parts[0], folders)):
        return None
    candidates = home.joinpath(*parts, "__init__.py"), home.joinpath(*parts[:-1], f"{parts[-1]}.py")
    return next((path for path in candidates if path.is_file()), None)


@cache
def parsed(module: str, folders: tuple[Path, ...] = ()) -> Module | None:
    if not (path := source_path(module, folders)):
        return None
    return Module(path.read_bytes(), module if path.name == "__init__.py" else module.rpartition(".")[0])


class Trace:
    """All that the dotted names in `roots` reach, short of the names in `skipped`."""

    def __init__(
        self, roots: Iterable[str], skipped: Collection[str] = (), folders: tuple[Path, ...] = ()
    ) -> None:
        self.libraries: set[str] = set()  # the top-level modules that were reached and not followed
        self._folders = folders
        self._used: dict[str, set[Statement]] = defaultdict(set)
        self._aliases: dict[str, set[str]] = defaultdict(set)  # An import decides what a name means.
        self._waiting, seen = list(roots), set(skipped)
        while self._waiting:
            if (name := self._waiting.pop()) not in seen:
                seen.add(name)
                self._follow(name, skipped)

    def _follow(self, dotted: str, skipped: Collection[str]) -> None:
        parts = dotted.split(".")
        if not _home(parts[0], self._folders):
            self.libraries |= {parts[0]} - sys.stdlib_module_names
            return
        for length in range(1, len(parts) + 1):
            name = ".".join(parts[:length])
            if name in skipped or not (module := parsed(name, self._folders)):
                continue
            self._enter(name, module)
            attribute, *rest = parts[length:] or [""]
            if f"{name}.{attribute}" in skipped:
                return
            submodule = attribute and source_path(f"{name}.{attribute}", self._folders)
            if not (submodule and rest) and attribute in module.imports:
                self._aliases[name].add(attribute)
                self._waiting += [".".join([target, *rest]) for target in module.imports[attribute]]
            self._use(name, module, module.definitions.get(attribute, ()))
            if not (submodule or attribute in module.imports or attribute in module.definitions):
                self._use(name, module, module.statements)
                self._waiting += [target for targets in module.imports.values() for target in targets]

    def _enter(self, name: str, module: Module) -> None:
        """Take in what runs when a module is imported."""
        if name in self._used:
            return
        self._use(name, module, module.effects)
        if "*" in module.imports:
            self._waiting.append(f"{name}.*")
        if name.partition(".")[0] != PACKAGE:
            # A user's decorator may register a function, and an import may be there for its effects.
            self._use(name, module, [each for each in module.statements if self._runs_own_code(module, each)])
            for target in (target for targets in module.imports.values() for target in targets):
                for imported in (target, target.rpartition(".")[0]):
                    if not imported.startswith(PACKAGE) and (other := parsed(imported, self._folders)):
                        self._enter(imported, other)

    def _runs_own_code(self, module: Module, statement: Statement) -> bool:
        return any(
            head in module.definitions
            or any(_home(target.partition(".")[0], self._folders) for target in module.imports.get(head, ()))
            for head in statement.called_on_import
        )

    def _use(self, name: str, module: Module, statements: Iterable[Statement]) -> None:
        used = self._used[name]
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
        for name, used in sorted(self._used.items()):
            if (used or self._aliases[name]) and (module := parsed(name, self._folders)):
                digests = [statement.digest for statement in module.statements if statement in used]
                imports = [(alias, module.imports[alias]) for alias in sorted(self._aliases[name])]
                found[name] = hashlib.sha256(b"".join(digests) + repr(imports).encode()).hexdigest()[:12]
        return found


@cache
def source_digest(name: str) -> str:
    """A hash of the code behind one of our modules or definitions. Comments and layout do not count."""
    return hashlib.sha256(repr(Trace([name]).digests()).encode()).hexdigest()[:16]
