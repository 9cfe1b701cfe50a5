r"""Stop when the object closes.

You ask a model for a JSON object. It writes one, and chats on. No stop string can end this:
`"}"` would also fire on an inner object, or on a brace in a string.

Write `json_end(text)`, which a loop would ask after every token. `text` is what has been written so
far, and starts with `{`. Return the position just past the `}` that closes this first brace, or
`None` if it is still open. Braces inside a double-quoted string do not count. In a string, a
backslash escapes the next character, whatever that is. You may assume that the JSON is valid as far
as it goes.

`json_end('{"a": {"b": 1}} Hope this helps!')` is 15, and `json_end('{"a": {"b": 1}')` is `None`.
"""

import json

from decodebook.learn.checking import Code, compare, mistake

DIFFICULTY = "variant"
MINUTES = 15
OFF_LIMITS = []

HINTS = [
    "Walk along the text and count how many braces are open. Get that right before the strings.",
    """
    Carry two flags beside the count: whether you are in a string, and whether the character before
    was a backslash that has not been used up. An escaped character changes nothing else.
    """,
]

EXPLANATION = r"""
A count and two flags are all that the past can tell us. Looking back one character for a backslash
is not enough: in `"\\"` the second backslash is itself escaped, so the quote after it is real.

The function returns a position and not just `True`, since the closing brace may sit inside a token
such as `}\n\n`, and the caller has to cut there. Stopping well does not make the JSON valid. For
that, a decoder must forbid wrong tokens before they are drawn.
"""


def stub(text):
    """The position just past the brace that closes text[0], or None if it is still open."""
    raise NotImplementedError


def solution(text):
    depth, in_string, escaped = 0, False, False
    for position, character in enumerate(text):
        if escaped:
            escaped = False
        elif character == '"':
            in_string = not in_string
        elif in_string:
            escaped = character == "\\"
        elif character in "{}":
            depth += 1 if character == "{" else -1
            if depth == 0:
                return position + 1
    return None


CASES = [
    ('{"a": 1}',),
    ('{"a": 1',),
    ('{"a": {"b": 1}} Done!',),
    ('{"a": "}"}',),
    ('{"a": "x}',),
    (r'{"a": "\"}"}',),
    (r'{"a": "\\"} ok',),
    (r'{"a": "\\\"}"}',),
]


def draw(dice):
    def string():
        return dice.text("{}\"\\'a\n[]é", 0, 4)

    def value(depth):
        kind = dice.choice(["number", "string", "string", "list", "object"][: 5 if depth else 3])
        if kind == "list":
            return [value(depth - 1) for _ in range(dice.count(0, 2))]
        if kind == "object":
            return members(depth - 1)
        return string() if kind == "string" else 1

    def members(depth):
        return {string(): value(depth) for _ in range(dice.count(0, 3))}

    text = json.dumps(members(3), indent=dice.choice([None, None, 0]), ensure_ascii=False)
    if dice.chance(0.4):
        return (text[: dice.randrange(1, len(text))],)
    return (text + dice.choice(["", "", " ok", "\n", "}", ' {"a": 1}', ' "', " {"]),)


def check(json_end):
    deep = (Code("""'{"a": ' * 50 + '1' + '}' * 50"""),)
    compare(json_end, solution, CASES, draw=draw, draws=600, whole=True, extremes=[deep])


@mistake("You stopped at the first `}`, which need not close the first `{`. Count the depth.")
def takes_the_first_brace(text):
    return text.find("}") + 1 or None


@mistake("That is the brace's own position. Add 1, so that `text[:end]` is the object.")
def is_one_short(text):
    return solution(text) and solution(text) - 1


@mistake(
    "You counted the braces of the whole text. Walk along it, and return as soon as the first "
    "object closes."
)
def takes_the_last_brace(text):
    return text.rfind("}") + 1 if text.count("{") == text.count("}") else None


@mistake("You counted a brace inside a string. There it is only text.")
def counts_braces_in_strings(text):
    return solution(text.replace('"', " "))


@mistake("An escaped quote does not end its string.")
def ignores_escapes(text):
    return solution(text.replace("\\", " "))


@mistake("This backslash is itself escaped, so the quote after it is real.")
def looks_back_one_character(text):
    return solution(text.replace('\\"', "  "))
