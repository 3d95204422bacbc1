"""What a function's code depends on, found by reading its source without running it.

The trace goes from definition to definition, so an edit to one function leaves its neighbours' digests alone.
Where it cannot tell which part of a module is used, it takes all of it. A test holds the traces against the
functions that really run. A user's file is only parsed here: `observing` finds out which files it uses.
"""

import ast
import builtins
import hashlib
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from shallownets.common.files import PACKAGE, SOURCE_ROOT

_IGNORED_FIELDS = {"type_comment", "ctx", "kind"}
_MESSAGE_CALLS = {"print", "warnings.warn", "log.debug", "log.info", "log.warning"}
# With these, a file can reach a definition by a name that it computes.
_REFLECTION = {"globals", "locals", "vars", "eval", "exec", "modules", "__globals__"}

# While a job gives a user's code an empty NUMBA_CACHE_DIR, this holds the one that our kernels keep.
NUMBA_CACHE_VARIABLE = "SHALLOWNETS_NUMBA_CACHE_DIR"


def _dotted(node: ast.AST) -> str | None:
    """The text of a name such as `np.linalg.norm`."""
    if isinstance(node, ast.Attribute):
        return (base := _dotted(node.value)) and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _only_says(node: ast.AST) -> bool:
    """Whether a statement is a docstring or a message."""
    if not isinstance(node, ast.Expr):
        return False
    value = node.value
    if isinstance(value, ast.Call) and _dotted(value.func) in _MESSAGE_CALLS:
        return True
    return isinstance(value, ast.Constant)


def _aliases(node: ast.Import | ast.ImportFrom, package: str) -> list[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it stands for."""
    if isinstance(node, ast.Import):
        tops = [alias.name.partition(".")[0] for alias in node.names]
        return [
            (alias.asname, alias.name) if alias.asname else (top, top)
            for alias, top in zip(node.names, tops, strict=True)
        ]
    anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
    origin = ".".join(filter(None, [anchor, node.module]))
    return [(alias.asname or alias.name, f"{origin}.{alias.name}") for alias in node.names]


@dataclass
class Meaning:
    """A statement without its comments, docstrings, layout and messages."""

    package: str
    tokens: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # dotted, as written
    imports: list[tuple[str, str]] = field(default_factory=list)

    def read(self, node: object) -> None:
        if isinstance(node, list):
            self.tokens.append("[")
            for item in node:
                if not _only_says(item):
                    self.read(item)
            self.tokens.append("]")
        elif not isinstance(node, ast.AST):
            self.tokens.append(repr(node))
        elif name := _dotted(node):
            self.tokens.append(name)
            self.names.add(name)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            self.tokens.append(f"raise {_dotted(node.exc.func)}")
        else:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.imports += _aliases(node, self.package)
            self.tokens.append(type(node).__name__)
            for key in node._fields:
                if key not in _IGNORED_FIELDS:
                    self.read(getattr(node, key, None))


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    package: str

    @cached_property
    def meaning(self) -> Meaning:
        meaning = Meaning(self.package)
        meaning.read(self.node)
        return meaning

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(" ".join(self.meaning.tokens).encode()).digest()


def _defined_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for each in targets for part in (each.elts if isinstance(each, ast.Tuple) else [each])]
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        return names if len(names) == len(parts) else []
    return []


def _tree(text: bytes) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):  # The job that imports the file reports this, with its line.
        return ast.Module([ast.Assert(ast.Constant(text))], [])


class Module:
    """`effects` are the statements that run on import and are neither a definition nor an import."""

    def __init__(self, text: bytes, package: str) -> None:
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        self.imports: dict[str, list[str]] = defaultdict(list)
        self.effects: list[Statement] = []
        self.statements: list[Statement] = []
        for node in _tree(text).body:
            guard = ast.unparse(node.test) if isinstance(node, ast.If) else ""
            if _only_says(node) or guard == "__name__ == '__main__'":
                continue
            statement = Statement(node, package)
            if names := _defined_names(node):
                self.statements.append(statement)
                for name in names:
                    self.definitions[name].append(statement)
                continue
            for name, target in statement.meaning.imports:
                self.imports[name].append(target)
            if not isinstance(node, ast.Import | ast.ImportFrom) and not guard.endswith("TYPE_CHECKING"):
                self.statements.append(statement)
                self.effects.append(statement)


def _hash(node: ast.AST) -> str:
    return hashlib.sha256(ast.dump(node).encode()).hexdigest()[:16]


def _words(tree: ast.AST) -> Counter[str]:
    """Those of its names and its strings."""
    values = (value for node in ast.walk(tree) for _, value in ast.iter_fields(node))
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return Counter(word for item in items if isinstance(item, str) for word in re.findall(r"\w+", item))


def _run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """The decorators, base classes and calls that run when a definition does."""
    yield from getattr(node, "decorator_list", ())
    if isinstance(node, ast.ClassDef):
        yield from (*node.bases, *node.keywords)
    if isinstance(node, ast.Call):
        yield node
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for child in [node.args] if is_function else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _run_on_import(child)


class UserFile:
    """A user's file. All of it counts but comments, layout and docstrings."""

    def __init__(self, text: bytes) -> None:
        self._tree = _tree(text)
        self.imports: list[tuple[int, str]] = []  # the leading dots, and the dotted name
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Import):
                self.imports += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                prefix = f"{node.module}." if node.module else ""
                self.imports += [(node.level, prefix + alias.name) for alias in node.names]
            elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and b"__doc__" not in text:
                node.body = node.body[ast.get_docstring(node) is not None :]
        self.digest = _hash(self._tree)

    @cached_property
    def words(self) -> Counter[str]:
        return _words(self._tree)

    def parts(self, libraries: Collection[str]) -> list[tuple[str, str]]:
        """Each statement's name and digest. Only a definition that the rest cannot reach has a name.

        So nothing else mentions it, and it runs none of the user's code on import, which could register it.
        """
        harmless = set(dir(builtins))
        for node in self._tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                harmless |= {name for name, to in _aliases(node, "") if to.partition(".")[0] in libraries}
        is_reflective = not _REFLECTION.isdisjoint(self.words)

        def name_of(node: ast.stmt) -> str:
            names = _defined_names(node)
            if is_reflective or len(names) != 1 or self.words[names[0]] > _words(node)[names[0]]:
                return ""
            run = (each for call in _run_on_import(node) for each in ast.walk(call))
            return names[0] if {each.id for each in run if isinstance(each, ast.Name)} <= harmless else ""

        return [(name_of(node), _hash(node)) for node in self._tree.body]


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
