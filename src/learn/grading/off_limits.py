"""Notice an answer that hands its job to the library."""

import ast
from collections.abc import Collection

_LIBRARY = ("decodebook", "src")


def borrowed(source: str, off_limits: Collection[str]) -> str | None:
    """The first of these names that the source takes from the library, if it takes any.

    A name with a leading dot, such as ".softmax", is a method and is off limits on any object.
    """
    nodes = list(ast.walk(ast.parse(source)))
    imported: dict[str, str] = {}  # the answer's name for something -> the library's
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                package = (getattr(node, "module", None) or alias.name).partition(".")[0]
                if package in _LIBRARY:
                    imported[alias.asname or alias.name.partition(".")[0]] = alias.name
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}

    used = list(imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute):
            used.append("." + node.attr)
            if ast.unparse(node).partition(".")[0] in imported:
                used.append(node.attr)
        elif isinstance(node, ast.Name) and "*" in imported and node.id not in own:
            used.append(node.id)
    return next((name for name in used if name in off_limits), None)
