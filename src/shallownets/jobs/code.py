"""The code behind a job: hashes of our definitions, libraries' versions, and loading it by name."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module, metadata
from inspect import signature
from pathlib import Path
from typing import Any

from shallownets.common.errors import InputError
from shallownets.common.files import PACKAGE
from shallownets.common.typed import Model
from shallownets.jobs.tracing import Trace

ORIGIN_VARIABLE = "SHALLOWNETS_ORIGIN"  # the folder that the user's paths are relative to

# Of the libraries that our own code uses, only these can move a number or a line in a figure.
_NUMERICAL = {"numpy", "scipy", "numba", "pandas", "sklearn", "matplotlib", "pyarrow"}
# These find code, describe it and name its cache. The code that they find is traced for itself.
_PLUMBING = ("shallownets.jobs.tracing.source_digest", f"{__name__}.load", "shallownets.jobs.job.JobSpec")
_RENAMED = {"sklearn": "scikit-learn"}  # Looking a distribution up by its module is slow.
_distributions = cache(metadata.packages_distributions)


@cache
def version_of(module: str) -> str:
    try:
        return metadata.version(_RENAMED.get(module, module))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, _distributions().get(module, ()))) or "not installed"


def reference_to(function: Callable[..., object]) -> str:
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


def _is_ours(reference: str) -> bool:
    return not locate(reference, Path())[2]


class Code(Model, frozen=True):
    roots: tuple[str, ...]
    registries: tuple[str, ...]
    picked: tuple[str, ...]
    sources: dict[str, str]
    libraries: dict[str, str]

    @property
    def entry_points(self) -> list[str]:
        """Those that are not ours. The job observes what they use, so `sources` has nothing of them."""
        return [reference for reference in self.picked if not _is_ours(reference)]


def traced(root: str, registries: tuple[str, ...] = ()) -> Trace:
    skipped = [registry.replace(":", ".") for registry in registries]
    return Trace([root.replace(":", ".")], [*skipped, *_PLUMBING])


@cache
def _trace(root: str, registries: tuple[str, ...]) -> tuple[dict[str, str], set[str]]:
    trace = traced(root, registries)
    return trace.digests(), trace.libraries & _NUMERICAL


def versions_of(modules: Iterable[str]) -> dict[str, str]:
    return dict(sorted((_RENAMED.get(module, module), version_of(module)) for module in modules))


def code_of(roots: Iterable[str], registries: Iterable[str] = (), picked: Iterable[str] = ()) -> Code:
    """The trace from the `roots` stops at the `registries`.

    `picked` are the functions that the job's settings name. Ours are traced whole, and others are observed.
    """
    roots, registries, picked = tuple(roots), tuple(registries), tuple(filter(None, picked))
    sources: dict[str, str] = {}
    libraries: set[str] = set()
    traces = [_trace(root, registries) for root in roots]
    for digests, reached in traces + [_trace(each, ()) for each in picked if _is_ours(each)]:
        sources |= {name: sources.get(name, "") + digest for name, digest in digests.items()}
        libraries |= reached
    versions = versions_of(libraries)
    return Code(roots=roots, registries=registries, picked=picked, sources=sources, libraries=versions)


def origin() -> Path:
    return Path(os.environ.get(ORIGIN_VARIABLE, ".")).resolve()


def bound(reference: str, settings: dict[str, Any]) -> Callable[..., Any]:
    """The named function, given its settings as the type that its first parameter has."""
    function = load(reference)
    first = next(iter(signature(function).parameters.values()))
    return partial(function, first.annotation.model_validate(settings))
