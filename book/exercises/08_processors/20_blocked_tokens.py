"""Ban a repeated n-gram.

Write `blocked_tokens(ids, n)`. It takes one row of ids, as a list, and returns a sorted list of the
different tokens that would complete a run of `n` tokens which the row holds already. `n` is 1 or
more, and runs may overlap.

For `[1, 2, 3, 1, 2]` and `n = 3`, the answer is `[3]`, since `1 2 3` has come before.
"""

from decodebook.learn.checking import compare, mistake

DIFFICULTY = "core"
MINUTES = 15
OFF_LIMITS = ["NoRepeatNGram"]

HINTS = [
    """
    The next token would finish a run that begins with the last `n - 1` ids. Where else do those
    stand?
    """,
    """
    Go through every run of `n` in the row, including the very last. If its first `n - 1` ids equal
    the row's last `n - 1`, its final id is blocked. What are the last 0 ids?
    """,
]

EXPLANATION = """
Each earlier n-gram is a possible repeat, and it is one token from being repeated exactly when all
but its last token match the end of the row. The last n-gram of the row counts too: after `7 7`,
another 7 would repeat it. With `n = 1` the part to match is empty, so every token that has been
used is blocked.
"""


def stub(ids, n):
    """The sorted ids that would repeat a run of n tokens."""
    raise NotImplementedError


def solution(ids, n):
    begun = ids[len(ids) - n + 1 :]
    runs = [ids[i : i + n] for i in range(len(ids) - n + 1)]
    return sorted({run[-1] for run in runs if run[:-1] == begun})


CASES = [([1, 2, 3, 1, 2], 3), ([1, 2, 3, 4, 2], 3), ([7, 7], 2), ([3, 1, 3], 1), ([], 2)]


def draw(dice):
    ids, n = dice.items([0, 1, 2, 3, 8, 11, 12, 16, 100], 0, 14), dice.randint(1, 4)
    if dice.chance(0.5):  # several tokens after the same beginning
        begun = dice.choices([0, 1, 11], k=n - 1)
        ids = [i for last in ids[:4] for i in [*begun, last]] + begun
    return ids, n


def check(blocked_tokens):
    compare(blocked_tokens, solution, CASES, draw=draw, draws=500, whole=True)


@mistake("You matched only the last id. All of the last n - 1 must match.")
def matches_one_id(ids, n):
    return solution(ids, min(n, 2))


@mistake("You missed the n-gram that ends the row. Check where your loop stops.")
def stops_one_short(ids, n):
    runs = [ids[i : i + n] for i in range(len(ids) - n)]
    return sorted({run[-1] for run in runs if run[:-1] == ids[len(ids) - n + 1 :]})


@mistake("With n = 1 nothing has to match, so every id in the row is blocked.")
def slices_from_minus_zero(ids, n):
    return [] if n == 1 else solution(ids, n)


@mistake("These are the right tokens, but they are not sorted.")
def forgets_to_sort(ids, n):
    runs = [ids[i : i + n] for i in range(len(ids) - n + 1)]
    return list({run[-1] for run in runs if run[:-1] == ids[len(ids) - n + 1 :]})
