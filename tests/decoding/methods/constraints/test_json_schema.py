import json
import random
import string
from fractions import Fraction

import jsonschema
import numpy as np
import pytest

from decodebook.decoding import ConstrainedDecoding, SteeringPipeline
from decodebook.decoding.methods.constraints.automaton import Automaton
from decodebook.decoding.methods.constraints.json_schema import parse_schema
from tests.toys import constant, run

TOKENS = [*string.printable, "é", b"\xf0\x9f", b"\x98\x80", '",', '":', "\\q", "\\u", "null"]
N = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def prefers(*favourites):
    logits = [9.0 if t in favourites else 3.0 * (t in list('"}],')) for t in TOKENS]
    return constant(logits, [*TOKENS])


def accepts(automaton, text):
    return automaton.accepts(automaton.read(automaton.start, text.encode()))


def random_schema(rng, depth):
    low, span = rng.randint(-150, 150), rng.randint(2, 300)
    leaves = [
        *({"type": kind} for kind in ("integer", "number", "boolean", ["null", "string"])),
        {"type": "integer", "exclusiveMinimum": low, "maximum": low + span, "title": "T"},
        {"type": "number", "minimum": low / 100, "exclusiveMaximum": (low + span) / 100},
        {"type": "string", "minLength": span % 3, "maxLength": 3},
        {"enum": ["é", 1, None, 'a"b', [1]]},
        {"type": "string", "enum": ["a", "long", 2], "maxLength": 2},
        {"const": {"a": 1.5}},
        {"$ref": "#/$defs/N", "description": "D"},
        {},
    ]
    if not depth or rng.random() < 0.2:
        return rng.choice(leaves)
    a, b, c = (random_schema(rng, depth - 1) for _ in range(3))
    required = rng.sample(["a", "é", "type"], rng.randrange(3))
    return rng.choice(
        [
            {"type": "object", "properties": {"a": a, "é": b, "type": c}, "required": required},
            {"type": "object", "additionalProperties": a},
            {"type": "array", "items": a, "minItems": span % 3, "maxItems": 3},
            {"anyOf": [a, b]},
        ]
    )


def test_every_finished_output_is_valid():
    rng, finished = random.Random(0), 0
    for seed in range(40):
        schema = random_schema(rng, 2) | {"$defs": {"N": N}}
        pipeline = SteeringPipeline(prefers(), [ConstrainedDecoding(json_schema=schema)])
        for result in pipeline.generate_batch(["a"] * 3, max_new_tokens=100, seed=seed):
            if result.finish_reason == "stop":
                jsonschema.validate(json.loads(result.text), schema)
                finished += 1
    assert finished > 60


@pytest.mark.parametrize(
    ("low", "high"), [(0, 0), (0, 9), (0, 10), (-120, 1099), (17, 342), (-31, -7)]
)
def test_bounds_allow_exactly_the_numbers_between_them(low, high):
    whole = Automaton(parse_schema({"type": "integer", "minimum": low, "maximum": high}))
    real = Automaton(parse_schema({"type": "number", "minimum": low / 100, "maximum": high / 100}))
    for n in range(-130, 1110):
        assert accepts(whole, str(n)) == accepts(real, f"{n / 100:.2f}") == (low <= n <= high)
        assert accepts(real, str(n)) == (low <= Fraction(n) * 100 <= high)
        assert not accepts(whole, f"0{n}")


def test_any_subset_of_the_optional_properties_may_stand():
    schema = {"properties": dict.fromkeys("abc", {"const": 1}), "required": ["b"]}  # noqa: RUF024
    automaton = Automaton(parse_schema(schema))
    for keys in ("", "a", "b", "ab", "bc", "abc", "ac"):
        for indent in (None, 2):
            assert accepts(automaton, json.dumps(dict.fromkeys(keys, 1), indent=indent)) == (
                "b" in keys
            )


@pytest.mark.parametrize("favourite", [" ", "\n", "1"])
def test_white_space_and_digits_are_bounded(favourite):
    arguments = prefers(favourite, " "), ConstrainedDecoding(json_schema=N)
    result = run(*arguments, prompt="a", temperature=0, max_new_tokens=100)
    assert isinstance(json.loads(result.text)["n"], int)
    assert run(*arguments, prompt="a", temperature=0, max_new_tokens=4).finish_reason == "length"


@pytest.mark.parametrize("favourite", ["\t", "\n", "\\q"])
def test_a_string_holds_no_raw_control_character_or_bad_escape(favourite):
    control = ConstrainedDecoding(json_schema='{"type": "string"}')
    result = run(prefers(favourite), control, prompt="a", temperature=0, trace=True)
    assert result.trace[1]["ConstrainedDecoding"][TOKENS.index(favourite)] == 0
    assert json.loads(result.text) == ""


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"properties": {"a": {"type": "string", "pattern": "x"}}}, r"'pattern' \(at a\)"),
        ({"oneOf": [{}]}, "'oneOf'"),
        ({"items": {"$ref": "#"}}, r"recursive \$ref"),
        ({"$ref": "other.json"}, "must point into this schema"),
        ({"$ref": "#/nothing"}, "leads nowhere"),
        ({"type": "int"}, "unknown type 'int'"),
        ({"type": "integer", "minimum": 3, "maximum": 2}, "no number"),
        ({"minItems": 3, "maxItems": 2}, "maxItems must be"),
        ({"type": "string", "enum": [1]}, "no value of the enum"),
        ({"minimum": 1, "anyOf": [{"minimum": 0}]}, "minimum beside"),
        ({"const": np.nan}, "not JSON"),
        ("{", "not JSON"),
        pytest.param('{"items":' * 99 + "{}" + "}" * 99, "limits of 30 levels", id="deep"),
    ],
)
def test_what_cannot_be_promised_is_refused_by_name(schema, message):
    with pytest.raises(ValueError, match=message):
        parse_schema(schema)
