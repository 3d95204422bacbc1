"""The code behind a job: hashes of the definitions that it uses, and its libraries' versions."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from shallownets.errors import InputError
from shallownets.sources import PACKAGE, Trace, source_path
from shallownets.typed import Model

# Of the libraries that our own code uses, only these can move a number or a line in a figure.
_NUMERICAL = {"numpy", "scipy", "numba", "pandas", "sklearn", "matplotlib", "pyarrow"}
# These find code and name its cache. The code that they find is traced for itself.
_PLUMBING = ("shallownets.sources.source_digest", f"{__name__}.load")
_RENAMED = {"sklearn": "scikit-learn"}  # Looking a distribution up by its module is slow.
_distributions = cache(metadata.packages_distributions)


@cache
def _version(module: str) -> str:
    try:
        return metadata.version(module)
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, _distributions().get(module, ()))) or "not installed"


def reference_to(function: Any) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def locate(reference: str, origin: Path) -> tuple[str, str, tuple[Path, ...]]:
    """The module and name in "file.py:name" or "module:name", and where to look for its imports."""
    place, _, name = reference.rpartition(":")
    if not place.endswith(".py"):
        return place, name, () if place.partition(".")[0] == PACKAGE else (origin,)
    path = origin / Path(place).expanduser()
    return path.stem, name, (path.parent, origin)


def load(reference: str, origin: Path = Path()) -> Any:
    module, name, folders = locate(reference, origin.absolute())
    if folders:
        sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path]
        sys.dont_write_bytecode = True  # It is dated to the second, so it can hide a quick edit.
    loaded = import_module(module)
    if len(folders) == 2 and Path(getattr(loaded, "__file__", None) or "/").parent != folders[0]:
        raise InputError(f"{reference}: Python already has a module named {module}. Rename the file.")
    if not hasattr(loaded, name):
        raise InputError(f"{reference}: {module} has nothing named {name!r}.")
    return getattr(loaded, name)


class Code(Model, frozen=True):
    roots: tuple[str, ...]
    registries: tuple[str, ...]
    picked: str
    sources: dict[str, str]
    libraries: dict[str, str]

    def files(self, origin: Path) -> dict[str, Path]:
        """Each traced module's file."""
        places = {locate(root, origin)[2] for root in (*self.roots, self.picked) if root}
        found = ((name, source_path(name, folders)) for name in self.sources for folders in places)
        return {name: path for name, path in found if path}


@cache
def _trace(root: str, registries: tuple[str, ...], origin: Path) -> tuple[dict[str, str], set[str]]:
    module, name, folders = locate(root, origin)
    skipped = [registry.replace(":", ".") for registry in registries]
    trace = Trace([f"{module}.{name}"], [*skipped, *_PLUMBING], folders)
    return trace.digests(), trace.libraries if folders else trace.libraries & _NUMERICAL


def code_of(
    roots: Iterable[str], registries: Iterable[str] = (), picked: str = "", origin: Path = Path()
) -> Code:
    """The trace from the `roots` stops at the `registries`. What the job `picked` is traced whole."""
    roots, registries = tuple(roots), tuple(registries)
    sources: dict[str, str] = {}
    libraries: set[str] = set()
    traces = [_trace(root, registries, origin) for root in roots]
    for digests, reached in traces + ([_trace(picked, (), origin)] if picked else []):
        sources |= {name: sources.get(name, "") + digest for name, digest in digests.items()}
        libraries |= reached
    versions = {name: _version(name) for name in sorted(_RENAMED.get(name, name) for name in libraries)}
    return Code(roots=roots, registries=registries, picked=picked, sources=sources, libraries=versions)
