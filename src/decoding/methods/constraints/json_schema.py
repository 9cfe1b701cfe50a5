"""From a JSON Schema to a pattern. Every match is valid, though not every valid text matches.

Properties come in the schema's order, and white space is bounded. docs/constraints.md lists the
keywords. Any other is refused, since skipping it would break the promise.
"""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from ...checks import check_names, check_whole
from .automaton import Automaton
from .json_numbers import BOUNDS, number
from .pattern import Pattern, Repeat, chain, either, literal, optional
from .regex import parse_regex

MAX_NESTING = 30
MAX_PARTS = 3000
FREE_NESTING = 2  # how deep a value with no schema of its own may nest

ANNOTATIONS = {"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"}
ANNOTATIONS |= {"$schema", "$id", "$comment", "$defs", "definitions"}
KEYWORDS = {
    "object": ("properties", "required", "additionalProperties"),
    "array": ("items", "minItems", "maxItems"),
    "string": ("minLength", "maxLength"),
    "number": BOUNDS,
    "integer": BOUNDS,
    "boolean": (),
    "null": (),
}
KNOWN = {"type", "enum", "const", "anyOf", "$ref"}.union(*KEYWORDS.values())

GAP = parse_regex(r"( |\n {0,8})?")
COMMA, COLON = chain(literal(","), GAP), parse_regex(": ?")
# One character as JSON counts them. An escaped surrogate would be half of one.
CHARACTER = parse_regex(
    r'[^"\\\x00-\x1f]|\\(["\\/bfnrt]|u([0-9a-ce-fA-CE-F][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2})'
)


def parse_schema(schema: Any) -> Pattern:
    try:
        # The round trip also refuses what JSON cannot hold, such as NaN or a date.
        text = schema if isinstance(schema, str) else json.dumps(schema, allow_nan=False)
        root = json.loads(text.removeprefix("\ufeff"))
    except (TypeError, ValueError) as error:
        raise ValueError(f"the schema is not JSON: {error}") from None
    except RecursionError:
        raise ValueError(f"the schema is nested past the limit of {MAX_NESTING}") from None
    return _Compiler(root).value(root, ())


class _Compiler:
    """`path` is the steps from the root to a part: it bounds the depth, and shows a cycle."""

    def __init__(self, root: Any) -> None:
        self.root, self.parts = root, 0
        self.compiled: dict[str, Pattern] = {}

    def value(self, schema: Any, path: tuple[str, ...]) -> Pattern:
        self.parts += 1
        if len(path) > MAX_NESTING or self.parts > MAX_PARTS:
            raise ValueError(
                f"the schema is past the limits of {MAX_NESTING} levels and {MAX_PARTS:,} parts"
            )
        schema = _constraints(schema, path)
        key = json.dumps(schema)
        if key not in self.compiled:
            self.compiled[key] = self._compile(schema, path)
        return self.compiled[key]

    def _compile(self, schema: dict[str, Any], path: tuple[str, ...]) -> Pattern:
        if "$ref" in schema:
            reference = schema.pop("$ref")
            if f"$ref {reference}" in path:
                raise ValueError(f"a recursive $ref is not supported: {reference}")
            path = (*path, f"$ref {reference}")
            return self.value(_merge(schema, self._target(reference), path), path)
        if "anyOf" in schema:
            options, path = _listed(schema, "anyOf"), (*path, "anyOf")
            return either(self.value(_merge(schema, option, path), path) for option in options)
        if "const" in schema or "enum" in schema:
            values = [schema.pop("const")] if "const" in schema else _listed(schema, "enum")
            return self._those_allowed(values, schema, path)
        if not schema:
            return _anything(FREE_NESTING)
        if isinstance(schema.get("type"), str):
            schema["type"] = [schema["type"]]
        implied = [kind for kind, keywords in KEYWORDS.items() if schema.keys() & set(keywords)]
        kinds = _listed(schema, "type") if "type" in schema else implied
        check_names("type", map(str, kinds), KEYWORDS)
        return either(self._typed(kind, schema, path) for kind in kinds)

    def _typed(self, kind: str, schema: dict[str, Any], path: tuple[str, ...]) -> Pattern:
        if kind == "object":
            return self._object(schema, path)
        if kind == "array":
            item = self.value(schema.get("items", True), (*path, "items"))
            return _list("[]", item, *_counts(schema, "minItems", "maxItems"))
        if kind == "string":
            return _string(*_counts(schema, "minLength", "maxLength"))
        if kind in ("number", "integer"):
            return number(schema, whole=kind == "integer")
        return parse_regex("true|false" if kind == "boolean" else "null")

    def _object(self, schema: dict[str, Any], path: tuple[str, ...]) -> Pattern:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        if not isinstance(properties, dict):
            raise ValueError(f"properties must be an object, not {properties!r}")
        if not (isinstance(required, list) and all(isinstance(name, str) for name in required)):
            raise ValueError(f"required must be a list of names, not {required!r}")
        others = schema.get("additionalProperties", True)
        if "properties" not in schema and not required and others is not False:
            value = self.value(others, (*path, "additionalProperties"))
            return _list("{}", chain(_string(), COLON, value))

        members = {
            name: chain(_json(name), COLON, self.value(properties.get(name, others), (*path, name)))
            for name in dict.fromkeys([*properties, *required])
        }
        # Only the first member has no comma before it, and any may be first up to a required one.
        later = [
            chain(COMMA, member) if name in required else optional(chain(COMMA, member))
            for name, member in members.items()
        ]
        firsts = []
        for i, (name, member) in enumerate(members.items()):
            firsts.append(chain(GAP, member, chain(*later[i + 1 :]), GAP))
            if name in required:
                break
        inside = either(firsts)
        return chain(literal("{"), inside if required else optional(inside), literal("}"))

    def _those_allowed(
        self, values: list[Any], rest: dict[str, Any], path: tuple[str, ...]
    ) -> Pattern:
        if rest:  # a listed value must satisfy the keywords beside it too
            automaton = Automaton(self.value(rest, path))
            texts = [json.dumps(value, ensure_ascii=False).encode() for value in values]
            ends = [automaton.read(automaton.start, text) for text in texts]
            values = [value for value, end in zip(values, ends) if automaton.accepts(end)]
        if not values:
            raise ValueError(f"no value of the enum or const fits {json.dumps(rest)}")
        return either(map(_json, values))

    def _target(self, reference: Any) -> Any:
        if not isinstance(reference, str) or reference.split("/")[0] != "#":
            raise ValueError(f"a $ref must point into this schema, from #, and not {reference!r}")
        target = self.root
        for step in unquote(reference).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            try:
                target = target[int(step) if isinstance(target, list) else step]
            except (LookupError, TypeError, ValueError):
                raise ValueError(f"the $ref {reference} leads nowhere") from None
        return target


def _constraints(schema: Any, path: tuple[str, ...]) -> dict[str, Any]:
    """The schema without its annotations."""
    where = f"at {'/'.join(path)}" if path else "at the top"
    if schema is True:
        return {}
    if not isinstance(schema, dict):
        raise ValueError(f"the schema {where} must be an object or true, not {json.dumps(schema)}")
    for keyword in schema:
        if keyword not in KNOWN | ANNOTATIONS:
            raise ValueError(f"the schema keyword {keyword!r} ({where}) is not supported")
    return {key: value for key, value in schema.items() if key in KNOWN}


def _merge(outer: dict[str, Any], inner: Any, path: tuple[str, ...]) -> dict[str, Any]:
    """Both must hold. That is their keywords side by side, unless two of them meet."""
    inner = _constraints(inner, path)
    for a, b in ((outer, inner), (inner, outer)):
        for key in a:
            other = "properties" if key == "additionalProperties" and "properties" in b else key
            if other in b and (other != key or json.dumps(a[key]) != json.dumps(b[key])):
                raise ValueError(f"{key} beside a {path[-1]} that has {other} is not supported")
    return {**outer, **inner}


def _listed(schema: dict[str, Any], keyword: str) -> list[Any]:
    if not (isinstance(values := schema.pop(keyword), list) and values):
        raise ValueError(f"{keyword} must be a list that is not empty, not {values!r}")
    return values


def _counts(schema: Mapping[str, Any], least: str, most: str) -> tuple[int, int | None]:
    check_whole(least, schema.get(least, 0), 0)
    if most in schema:
        check_whole(most, schema[most], schema.get(least, 0))
    return schema.get(least, 0), schema.get(most)


def _json(value: Any) -> Pattern:
    return literal(json.dumps(value, ensure_ascii=False))


def _string(least: int = 0, most: int | None = None) -> Pattern:
    return chain(literal('"'), Repeat(CHARACTER, least, most), literal('"'))


def _list(brackets: str, item: Pattern, least: int = 0, most: int | None = None) -> Pattern:
    if most == 0:
        return literal(brackets)
    inside = chain(GAP, item, Repeat(chain(COMMA, item), max(0, least - 1), most and most - 1), GAP)
    return chain(literal(brackets[0]), inside if least else optional(inside), literal(brackets[1]))


def _anything(depth: int) -> Pattern:
    options = [_string(), number({}, whole=False), parse_regex("true|false|null")]
    if depth:
        inner = _anything(depth - 1)
        options += [_list("[]", inner), _list("{}", chain(_string(), COLON, inner))]
    return either(options)
