"""Mend your first loop.

`continue_text(next_token, prompt, length)` should ask the function `next_token(text)` for one more
token, `length` times, and return the new text alone. The function must always be shown the prompt
and everything that has been written since. A token may have any number of characters.

The code below has two bugs. Run the cell as it is, and let the check's message lead you to the
first.
"""

from decodebook.learn.checking import Code, Spy, compare, mistake

DIFFICULTY = "bug hunt"
MINUTES = 5
OFF_LIMITS = ["generate", "generate_batch", "stream"]

HINTS = [
    "What does `next_token` see on the second time round the loop?",
    "Keep the new text in a variable of its own, and show the model `prompt + new`.",
]

EXPLANATION = """
A model has no memory between calls. All that it knows of what it has written is the text that we
hand back to it, and feeding the output back in is what makes the loop *autoregressive*.

Keeping the new text apart from the prompt is a habit worth forming. Limits, stops and scores all
apply to the new text alone.
"""


def stub(next_token, prompt, length):
    """The text of `length` more tokens after `prompt`."""
    text = prompt
    for _ in range(length):
        text += next_token(prompt)
    return text


def solution(next_token, prompt, length):
    new = ""
    for _ in range(length):
        new += next_token(prompt + new)
    return new


COUNT = Code("lambda text: str(len(text))")
MODELS = [
    COUNT,
    Code("lambda text: text[:2] or 'a'"),
    Code("lambda text: ['a', ' ', 'b\\n', 'ab'][sum(map(ord, text)) % 4]"),
    Code("lambda text, script=iter(['a', '', 'b'] * 5): next(script)"),  # a token with no text
]
CASES = [(COUNT, "ab", 3), (COUNT, "abcdefgh", 4), (COUNT, "1", 2), (COUNT, "ab", 0)]


def draw(dice):
    return dice.choice(MODELS), dice.text("ab 1\n", 0, 12), dice.count(0, 12)


def run(continue_text, next_token, prompt, length):
    model = Spy(next_token, length, f"You asked the model for more than {length} tokens.")
    return continue_text(model, prompt, length)


def check(continue_text):
    long = (COUNT, Code("'a' * 5000"), 300)
    compare(continue_text, solution, CASES, draw=draw, run=run, extremes=[long])


@mistake("The model was shown the same text every time: add what it wrote to its input.")
def never_feeds_back(next_token, prompt, length):
    return next_token(prompt) * length


@mistake("The prompt is in your result. Return the new text alone.")
def returns_the_prompt_too(next_token, prompt, length):
    return prompt + solution(next_token, prompt, length)


@mistake("The model sees only the prompt, however much it has written. That is one of two bugs.")
def has_both_bugs(next_token, prompt, length):
    return stub(next_token, prompt, length)
