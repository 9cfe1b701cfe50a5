"""Cut one function or class out of an exercise file, as a file that runs on its own."""

import ast
import io
import symtable
import sys
import tokenize
from collections.abc import Iterable, Iterator


class Excerpts:
    """The top-level definitions and imports of one source file."""

    def __init__(self, source: str) -> None:
        lines = source.split("\n")
        self.definitions: dict[str, str] = {}  # name -> its code
        self.imports: dict[str, tuple[str, str]] = {}  # name -> (the module it is from, its alias)
        for node in ast.parse(source).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", "")
                for alias in node.names:
                    name = alias.asname or alias.name.partition(".")[0]
                    self.imports[name] = (module, ast.unparse(alias))
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                kept = [d for d in node.decorator_list if not ast.unparse(d).startswith("mistake(")]
                first = min(part.lineno for part in [node, *kept])
                self.definitions[node.name] = "\n".join(lines[first - 1 : node.end_lineno])
            elif isinstance(node, ast.Assign):
                code = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                for target in ast.walk(node.targets[0]):
                    if isinstance(target, ast.Name):
                        self.definitions[target.id] = code

    def needs(self, *names: str) -> set[str]:
        """These names, and every global name that they use, however indirectly."""
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += _globals(symtable.symtable(self.definitions.get(name, ""), name, "exec"))
        return found

    def cut(self, name: str, new_name: str, also: Iterable[str] = ()) -> str:
        """The definition of `name`, renamed, below the imports and helpers that it needs."""
        needed = self.needs(name, *also)
        head = _import_lines(entry for key, entry in self.imports.items() if key in needed)
        body = dict.fromkeys(code for key, code in self.definitions.items() if key in needed)
        return _rename("\n\n\n".join([head, *body]).strip() + "\n", name, new_name)


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _globals(inner)


def _import_lines(imports: Iterable[tuple[str, str]]) -> str:
    """Import statements in the usual three groups: Python's, other libraries', ours."""
    statements: dict[str, list[str]] = {}
    for module, alias in imports:
        statements.setdefault(f"from {module}" if module else f"import {alias}", []).append(alias)
    groups: list[list[str]] = [[], [], []]
    for start, aliases in statements.items():
        package = start.split()[1].partition(".")[0]
        group = 0 if package in sys.stdlib_module_names else 2 if package == "decodebook" else 1
        is_from = start.startswith("from ")
        groups[group].append(f"{start} import {', '.join(aliases)}" if is_from else start)
    return "\n\n".join("\n".join(group) for group in groups if group)


def _rename(source: str, old: str, new: str) -> str:
    """Rename in the code alone, leaving strings and comments as they are."""
    lines = source.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(source).readline))):
        if token.type == tokenize.NAME and token.string == old:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column] + new + lines[row - 1][column + len(old) :]
    return "\n".join(lines)
