"""A module's top-level definitions: a hash of what each does, and the names that it uses."""

import ast
import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

_IGNORED_FIELDS = {"returns", "type_comment", "ctx", "kind"}
_MESSAGE_CALLS = {"print", "warnings.warn", "log.debug", "log.info", "log.warning"}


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
    """A statement without its comments, docstrings, layout, parameter types and messages."""

    package: str
    tokens: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # dotted, as written
    imports: list[tuple[str, str]] = field(default_factory=list)
    globals: set[str] = field(default_factory=set)  # the names of its `global` statements

    def read(self, node: Any) -> None:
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
        elif isinstance(node, ast.arg):
            self.tokens.append(node.arg)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            self.tokens.append(f"raise {_dotted(node.exc.func)}")
        else:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.imports += _aliases(node, self.package)
            elif isinstance(node, ast.Global):
                self.globals.update(node.names)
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

    @property
    def called_on_import(self) -> list[str]:
        """The first names of its decorators, or of the function whose result it assigns."""
        value = getattr(self.node, "value", None)
        calls = [value] if isinstance(value, ast.Call) else getattr(self.node, "decorator_list", [])
        names = (_dotted(call.func if isinstance(call, ast.Call) else call) for call in calls)
        return [name.partition(".")[0] for name in names if name]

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


class Module:
    """`effects` are the statements that run on import and are neither a definition nor an import."""

    def __init__(self, text: bytes, package: str) -> None:
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        self.imports: dict[str, list[str]] = defaultdict(list)
        self.effects: list[Statement] = []
        self.statements: list[Statement] = []
        try:
            body = ast.parse(text).body
        except (SyntaxError, ValueError):  # The job that imports the file reports this, with its line.
            body = [ast.Assert(ast.Constant(text))]
        for node in body:
            guard = ast.unparse(node.test) if isinstance(node, ast.If) else ""
            if _only_says(node) or guard == "__name__ == '__main__'":
                continue
            statement = Statement(node, package)
            if names := _defined_names(node):
                self.statements.append(statement)
                for name in {*names, *(statement.meaning.globals if b"global " in text else ())}:
                    self.definitions[name].append(statement)
                continue
            for name, target in statement.meaning.imports:
                self.imports[name].append(target)
            if not isinstance(node, ast.Import | ast.ImportFrom) and not guard.endswith("TYPE_CHECKING"):
                self.statements.append(statement)
                self.effects.append(statement)
