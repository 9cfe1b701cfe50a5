"""Stop a stutter.

A model that is stuck writes `aaaa...` until its budget runs out. Write
`max_repetition(tokens, limit=3)`, which a decode loop would ask after every token: does this list
of ids *end* in a run of one token that is longer than `limit`? (This limit is on repeats, like
the chapter's `max_repeats`, and not on the length of the text.)

With the default limit, `[5, 7, 7, 7]` may go on, and `[5, 7, 7, 7, 7]` must stop.
"""

import itertools

from decodebook.learn.checking import Code, compare, mistake

DIFFICULTY = "warm-up"
MINUTES = 5
OFF_LIMITS = ["ends_in_repeats", "generate", "generate_batch", "stream"]

HINTS = [
    "How many tokens at the end of the list decide the answer? The rest cannot matter.",
    """
    Slice off the last `limit + 1` tokens, and ask whether they are all the same. What does that
    slice hold when the list is shorter?
    """,
]

EXPLANATION = """
A run longer than `limit` has at least `limit + 1` tokens, so the last `limit + 1` settle the
question, and the cost does not grow with the text. They are all one token when their set has one
member. A slice of a short list is silently short, hence the test of its length: without it, the
very first token would count as a run.

The function keeps no counter between calls, so it stays right when a search rewinds or reorders
its rows.
"""


def stub(tokens, limit=3):
    """Whether the list `tokens` ends in a run of one token that is longer than `limit`."""
    raise NotImplementedError


def solution(tokens, limit=3):
    tail = tokens[-(limit + 1) :]
    return len(tail) > limit and len(set(tail)) == 1


CASES = [([5, 7, 7, 7, 7],), ([5, 6, 7, 7, 7],), ([7, 7, 7, 7, 5],), ([5, 7, 7], 1), ([],)]
CASES += [([1, 3, 2, 2],), ([7, 8, 7, 7],)]


def draw(dice):
    ids, limit = (
        dice.choice([[0, 1], [1, 11, 111], [0, 2, 4], [3, 5, 500], [1, 2, 3]]),
        dice.count(0, 6),
    )
    runs = [[dice.choice(ids)] * dice.randint(1, limit + 2) for _ in range(dice.count(1, 5))]
    tokens = list(itertools.chain(*runs))
    if 500 in tokens:
        tokens = Code(f"np.array({tokens}).tolist()")  # equal ids need not be one object
    return (tokens,) if limit == 3 else (tokens, limit)


def check(max_repetition):
    compare(max_repetition, solution, CASES, draw=draw, draws=600)


@mistake("Large ids that are equal need not be the same object. Compare them with `==`, not `is`.")
def compares_objects(tokens, limit=3):
    return len(tokens) > limit and all(token is tokens[-1] for token in tokens[-limit - 1 :])


@mistake("A run of exactly `limit` is allowed. Stop at one more.")
def stops_one_early(tokens, limit=3):
    return solution(tokens, limit - 1)


@mistake("The last token stands that often, but not in a row. Another token ends a run.")
def counts_the_whole_list(tokens, limit=3):
    return bool(tokens) and tokens.count(tokens[-1]) > limit


@mistake("That run is over. Only a run at the end of the list counts.")
def finds_a_run_anywhere(tokens, limit=3):
    return any(len(list(run)) > limit for _, run in itertools.groupby(tokens))


@mistake("This list is too short to hold such a run. Check your slice's length.")
def trusts_a_short_slice(tokens, limit=3):
    return len(set(tokens[-(limit + 1) :])) == 1


@mistake("Use the `limit` that you are given, and not a fixed 3.")
def ignores_the_limit(tokens, limit=3):
    return solution(tokens, 3)
