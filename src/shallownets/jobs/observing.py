"""What a user's code imports and reads, observed while it runs, and whether any of that has changed since.

Python reports each file that it opens to an audit hook. It cannot report environment variables, or the
files that native code or another process opens.
"""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

from shallownets.common.files import PACKAGE, SOURCE_ROOT, file_digest
from shallownets.jobs.code import code_of, locate, version_of
from shallownets.jobs.job import short_hash
from shallownets.jobs.tracing import NUMBA_CACHE_VARIABLE, UserFile
from shallownets.runs.provenance import Observed, ObservedFile

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each of these events, the place among its arguments of the path that it reads or writes.
_READS = {"import": 1, "ctypes.dlopen": 0, "sqlite3.connect": 0}
_WRITES = {"os.rename": 1, "os.remove": 0}
_TEMPORARY_FOLDERS = ("shutil.rmtree", "tempfile.mkdtemp")
_STANDARD = Path(os.__file__).parent
_NOT_A_USERS = (
    *(f"{folder}/" for folder in (_STANDARD, SOURCE_ROOT / PACKAGE, "/proc", "/sys", "/dev/fd")),
    str(_STANDARD.with_name(f"python{sys.version_info.major}{sys.version_info.minor}.zip")),
)
_system_stat = os.stat


def is_users(path: Path) -> bool:
    """False for installed libraries, our package and what the system says about itself."""
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (in_library or f"{path}/".startswith(_NOT_A_USERS))


def _stamp(path: Path) -> str:
    """It changes whenever the file does. Empty if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def _source(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes() if path.suffix == ".py" else None
    return None


def _is_importing(frame: FrameType) -> bool:
    return "importlib" in frame.f_globals.get("__name__", "")


@lru_cache(maxsize=4096)
def _digest(path: Path, stamp: str) -> str:
    """Of a file's bytes or a folder's names. The stamp is an argument so that it keys the cache."""
    with suppress(OSError):
        if path.is_dir():
            return short_hash(sorted({each.name for each in path.iterdir()} - {"__pycache__"}))
        if path.is_file():  # and not a device or a pipe
            return file_digest(path)[:16]
    return ""


_parsed = lru_cache(maxsize=4096)(UserFile)


def _parts(path: Path, source: bytes | None, module: str, libraries: Iterable[str]) -> list[tuple[str, str]]:
    if source is None:
        return [("", _digest(path, _stamp(path)))]
    if not module:
        return [("", _parsed(source).digest)]
    return _parsed(source).parts({name.partition(".")[0] for name in libraries} | sys.stdlib_module_names)


def _version(name: str) -> str:
    """Our own code is edited without a new version, so it has a digest of the part that is imported."""
    if name.partition(".")[0] != PACKAGE:
        return version_of(name)
    code = code_of([name])
    return short_hash([code.sources, code.libraries])


def _missing_modules(folder: Path, dotted: str) -> Iterator[Path]:
    """The files that this import would take from the folder, if they came to exist."""
    for name in dotted.split("."):
        candidates = folder / f"{name}.py", folder / name / "__init__.py"
        yield from (path for path in candidates if not path.exists())
        if not (folder := folder / name).is_dir():
            return


class _Observer:
    def __init__(self) -> None:
        self.is_on = False
        self._is_hooked = False

    def start(self, entry_points: Sequence[str], origin: Path, ignored: Iterable[Path]) -> None:
        self._entry_points, self._origin = entry_points, origin
        self._read: dict[Path, tuple[str, bytes | None]] = {}  # the stamp, and a Python file's source
        self._listed: set[Path] = set()
        self._not_found: set[Path] = set()
        self._written: set[Path] = set()
        self._ignored = {Path(os.path.abspath(path)) for path in ignored}  # noqa: PTH100
        if not self._is_hooked:  # A hook cannot be removed again.
            sys.addaudithook(self._hook)
        self.is_on = self._is_hooked = True

    def _hook(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event == "open":
            if not (path := self._users(arguments[0])):
                return
            if arguments[2] & _WRITING:
                self._written.add(path)
            elif path.suffix == ".pyc" and _is_importing(sys._getframe(1)):
                self._note_bytecode(path)
            else:
                self._note(path)
        elif event in ("os.listdir", "os.scandir"):
            if not _is_importing(sys._getframe(1)) and (path := self._users(arguments[0] or ".")):
                self._listed.add(path)
        elif event in _READS and (path := self._users(arguments[_READS[event]])):
            if path.is_file():
                self._note(path)
        elif event in _WRITES and (path := self._users(arguments[_WRITES[event]])):
            self._written.add(path)
        elif event in _TEMPORARY_FOLDERS and (path := self._users(arguments[0])):
            self._ignored.add(path)

    def note_missing(self, name: object) -> None:
        if self.is_on and (path := self._users(name)):
            self._not_found.add(path)

    @staticmethod
    def _users(name: object) -> Path | None:
        if not isinstance(name, str | bytes | os.PathLike):  # such as a file descriptor
            return None
        # Links are not resolved, so that pointing one elsewhere counts as a change.
        path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100
        return path if is_users(path) and path.suffix not in (".nbi", ".nbc") else None  # Numba's cache

    def _note_bytecode(self, path: Path) -> None:
        try:
            source = Path(source_from_cache(str(path)))
        except ValueError:  # It has no source.
            return self._note(path)
        if is_users(source):
            self._note(source)
            if _system_stat(source).st_ctime_ns >= _system_stat(path).st_mtime_ns:
                # Python compares dates to the second, which can hide an edit. It now reads the source.
                raise FileNotFoundError(path)

    def _note(self, path: Path) -> None:
        if path not in self._read and not path.is_dir():
            self._read[path] = "", None  # Reading the source calls the hook again.
            self._read[path] = _stamp(path), _source(path)

    def _imports(self, sources: dict[Path, bytes]) -> tuple[set[str], set[Path]]:
        """The libraries that the user's files import, and the files whose arrival would change an import."""
        folders = [path for each in sys.path if (path := self._users(each)) and path != SOURCE_ROOT]
        names = {locate(entry, self._origin)[0] for entry in self._entry_points}
        missing: set[Path] = set()
        for path, source in sources.items():
            for level, dotted in _parsed(source).imports:
                if level:
                    missing.update(_missing_modules(path.parents[min(level, len(path.parents)) - 1], dotted))
                else:
                    names.add(dotted)
        libraries = {name for name in names if name.partition(".")[0] == PACKAGE}
        for dotted in names - libraries:
            missing.update(path for folder in folders for path in _missing_modules(folder, dotted))
            top = dotted.partition(".")[0]
            file = getattr(sys.modules.get(top), "__file__", None)
            if file and top not in sys.stdlib_module_names and not is_users(Path(file)):
                libraries.add(top)
        return libraries, missing

    def so_far(self) -> Observed:
        def is_input(path: Path) -> bool:
            return path not in self._written and self._ignored.isdisjoint([path, *path.parents])

        def name_of(path: Path) -> str:
            return os.path.relpath(path, self._origin)

        read = {path: state for path, state in self._read.items() if is_input(path)}
        read |= {path: (_stamp(path), None) for path in self._listed if is_input(path)}
        libraries, missing = self._imports({path: text for path, (_, text) in read.items() if text})
        missing |= {path for path in self._not_found if not path.exists()}
        modules = {
            self._users(getattr(sys.modules.get(module), "__file__", None)): module
            for module in (locate(entry, self._origin)[0] for entry in self._entry_points)
        }
        files = {}
        for path, (stamp, source) in sorted(read.items()):
            module = modules.get(path, "")
            parts = _parts(path, source, module, libraries)
            if source is None and path.is_file() and stamp != _stamp(path):
                parts = []  # It changed after it was opened, so what was read is unknown.
            files[name_of(path)] = ObservedFile(stamp=stamp, parts=parts, module=module)
        return Observed(
            entry_points=list(self._entry_points),
            files=files,
            missing=sorted(map(name_of, filter(is_input, missing))),
            libraries={name: _version(name) for name in sorted(libraries)},
        )


_observer = _Observer()


def _observed_stat(
    path: int | str | bytes | os.PathLike[str] | os.PathLike[bytes], **options: Any
) -> os.stat_result:
    """Asking whether a file exists goes through `os.stat`, which has no audit event."""
    try:
        return _system_stat(path, **options)
    except FileNotFoundError:
        _observer.note_missing(path)
        raise


@contextmanager
def _paused() -> Iterator[None]:
    was_on, _observer.is_on = _observer.is_on, False
    try:
        yield
    finally:
        _observer.is_on = was_on


@contextmanager
def observing(entry_points: Sequence[str], origin: Path, ignored: Iterable[Path]) -> Iterator[None]:
    """Note what is read outside the `ignored` folders. A job with no entry point of a user's is left alone.

    Numba gets an empty cache, since it misses an edit to what a compiled function takes from another file.
    """
    if not entry_points:
        yield
        return
    with TemporaryDirectory(prefix="shallownets-numba-") as cache:
        os.environ.setdefault(NUMBA_CACHE_VARIABLE, os.environ.get("NUMBA_CACHE_DIR", ""))
        os.environ["NUMBA_CACHE_DIR"] = cache
        _observer.start(entry_points, origin, [*ignored, Path(cache)])
        os.stat = _observed_stat
        try:
            yield
        finally:
            _observer.is_on, os.stat = False, _system_stat
            os.environ["NUMBA_CACHE_DIR"] = os.environ.pop(NUMBA_CACHE_VARIABLE)


def observed_so_far() -> Observed | None:
    """All since the job began, because a module keeps what it read for an earlier run."""
    if not _observer.is_on:
        return None
    with _paused():
        return _observer.so_far()


def content_of(observed: Observed) -> str:
    files = {name: file.parts for name, file in observed.files.items()}
    return short_hash([files, observed.missing, observed.libraries])


def _separate(observed: Observed, name: str, entry_points: Collection[str], origin: Path) -> set[str]:
    """The other entry points in that file, but for any that another of the job's files mentions."""

    def defined_there(references: Iterable[str]) -> set[str]:
        places = (locate(reference, origin) for reference in references)
        return {function for module, function, _ in places if module == observed.files[name].module}

    names = defined_there(entry_points) - defined_there(observed.entry_points)
    for other in observed.files.keys() - {name} if names else ():
        if source := _source(origin / other):
            names -= _parsed(source).words.keys()
    return names


def changed_files(observed: Observed, entry_points: Collection[str], origin: Path) -> list[str]:
    """`entry_points` are all the study's."""
    with _paused():
        found = [name for name in observed.missing if (origin / name).exists()]
        for name, file in observed.files.items():
            if _stamp(path := origin / name) != file.stamp:
                left_out = _separate(observed, name, entry_points, origin)
                before, after = (
                    [digest for defined, digest in parts if defined not in left_out]
                    for parts in (file.parts, _parts(path, _source(path), file.module, observed.libraries))
                )
                found += [name] if before != after else []
        return found


def changed(observed: Observed, entry_points: Collection[str], origin: Path) -> list[str]:
    """The files and libraries that differ now."""
    with _paused():
        libraries = [name for name, version in observed.libraries.items() if _version(name) != version]
    return changed_files(observed, entry_points, origin) + libraries
