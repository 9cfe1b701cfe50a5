"""Letting the reader call their answer from any cell."""

import ast
import builtins
import linecache
import re
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from ..exercises.catalog import Exercise, run_as_module
from ..workspace.folder import Work


class Latest:
    """The code that a cell last checked, or the answer file if an editor has changed it since.

    It is run on first use, so that checking an answer can never hang the notebook.
    """

    def __init__(self, work: Work, exercise: Exercise, source: str) -> None:
        self.work, self.exercise, self.source = work, exercise, source
        self._saved = work.read(exercise)
        self._module: ModuleType | None = None

    def module(self) -> ModuleType:
        __tracebackhide__ = True
        if (saved := self.work.read(self.exercise)) != self._saved and saved is not None:
            self.source, self._saved, self._module = saved, saved, None
        if self._module is None:
            name = f"<your {self.exercise.name}>"  # tracebacks find its lines in this cache
            linecache.cache[name] = (len(self.source), None, self.source.splitlines(True), name)
            self._module = run_as_module(f"your_{self.exercise.name}", self.source, name)
        return self._module


@dataclass(frozen=True)
class Yours:
    """Stands in the notebook for one function or class of the latest answer."""

    latest: Latest
    name: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return getattr(self.latest.module(), self.name)(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<your {self.name}>"


def bind(namespace: dict[str, Any], latest: Latest) -> str:
    """Name the answer and its helpers in the notebook, and return the answer's name there.

    A name that the notebook uses for something else is left alone, so its cells still work.
    """

    def is_free(name: str) -> bool:
        is_taken = name in namespace or hasattr(builtins, name)
        return not is_taken or isinstance(namespace.get(name), Yours)

    namespace.setdefault("np", np)  # for a verdict's Call line
    with suppress(SyntaxError, ValueError):
        for node in ast.parse(latest.source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and is_free(node.name):
                namespace[node.name] = Yours(latest, node.name)
    name = latest.exercise.name
    known_as = name if is_free(name) else f"my_{name}"
    namespace[known_as] = Yours(latest, name)
    return known_as


def rename_in_calls(text: str, name: str, known_as: str) -> str:
    """A verdict whose Call line, when pasted, reaches the reader's answer."""
    return re.sub(r"(?m)^Call: .*", lambda line: line[0].replace(f"{name}(", f"{known_as}("), text)
