"""Which source files a module depends on, read from its imports without running them."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).parent.parent
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


@cache
def source_path(module: str) -> Path | None:
    """The file of one of this package's modules; None for any other name."""
    parts = module.split(".")
    if parts[0] != __package__:
        return None
    base = SOURCE_ROOT.joinpath(*parts)
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """The statements that can run. Expressions hold no imports, so they are not visited."""
    yield node
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        return
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)


@cache
def _tree(module: str) -> ast.Module:
    """A module's syntax tree, without docstrings."""
    path = source_path(module)
    if path is None:
        raise ModuleNotFoundError(module)
    tree = ast.parse(path.read_bytes(), path)
    for node in _statements(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return tree


def _imported_names(tree: ast.Module, package: str) -> set[str]:
    names: set[str] = set()
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            origin = ".".join(filter(None, [anchor, node.module]))
            names.update([origin, *(f"{origin}.{alias.name}" for alias in node.names)])
    return names


@cache
def _imports(module: str) -> frozenset[str]:
    """Every name that importing a module may import, its parent package included."""
    parent = module.rpartition(".")[0]
    package = module if str(source_path(module)).endswith("__init__.py") else parent
    return frozenset({parent, *_imported_names(_tree(module), package)} - {""})


@cache
def dependencies(module: str) -> frozenset[str]:
    """The module and all that it imports: ours followed to the end, other libraries by name."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting.extend(_imports(name) if source_path(name) else ())
    return frozenset(found)


@cache
def _own_digest(module: str) -> bytes:
    return hashlib.sha256(f"{module}\n{ast.dump(_tree(module))}".encode()).digest()


def source_digest(module: str) -> str:
    """A hash of the code behind a module. Comments, docstrings, layout and file times do not count."""
    ours = sorted(filter(source_path, dependencies(module)))
    return hashlib.sha256(b"".join(map(_own_digest, ours))).hexdigest()[:16]


def script_digest(path: Path) -> str:
    """The same for a script outside the package. Its comments count, since a notebook's are its prose."""
    text = path.read_bytes()
    ours = sorted(filter(source_path, _imported_names(ast.parse(text), "")))
    return hashlib.sha256(text + "".join(map(source_digest, ours)).encode()).hexdigest()[:16]


def registered_names(module: str, registry: str) -> list[str]:
    """The keys of a module's dict literal, so that a config can be checked without importing Numba."""
    for node in _tree(module).body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Dict):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if ast.unparse(target) == registry:
                return [ast.literal_eval(key) for key in node.value.keys if key]
    raise LookupError(f"{module} has no dict literal named {registry}")
