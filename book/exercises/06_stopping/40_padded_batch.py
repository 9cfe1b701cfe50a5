"""Mend a padded batch.

The chapter's loop drops finished rows. Where the batch is one array, as in transformers, they stay
in it and are filled with a *padding* id. This `padded_batch` works for one row, and has three bugs
for more. Find them.

`next_tokens(ids)` maps the ids so far, `[B, T]`, to one more id for each row, `[B]`. A row ends
when it writes `eos`: it keeps that token, and gets `pad` from then on. The loop ends as soon as
every row has ended, or after `max_new_tokens` steps. Return the new ids as a `[B, steps]` array,
and a list of each row's finish reason, `"eos"` or `"length"`.

With `eos=9` and `pad=0`, rows that would write `1 9 5 5` and `2 3 9 5` give
`[[1, 9, 0], [2, 3, 9]]` and `["eos", "eos"]`.
"""

import numpy as np

from decodebook.learn.checking import Code, Spy, Wrong, close, compare, mistake

DIFFICULTY = "bug hunt"
MINUTES = 10
OFF_LIMITS = ["generate", "generate_batch", "stream"]

HINTS = [
    """
    Run the cell as it is: the verdict shows one bug at a time. Then follow the example by hand, and
    write down `done` after every step.
    """,
    """
    When should the loop end? What becomes of `done` on the step after a row's `eos`? And where in a
    padded row is the `eos` to be found?
    """,
]

EXPLANATION = """
1. `done.any()` let the quickest row end the batch. It must be `done.all()`.
2. `done = tokens == eos` forgot a finished row one step later, as its latest token was then `pad`,
   and the row came back to life. `|=` remembers.
3. The reasons were read from the last column, where a row that ended earlier has `pad`. `done`
   already holds the answer.

None of these can show with one row, and the last two hide when `pad` and `eos` are the same id,
which is a common setting. Test a batch with rows that end at different steps.
"""


def stub(next_tokens, prompts, eos, pad, max_new_tokens):
    """Continue prompts [B, T]. Returns the new ids [B, steps], and a reason for each row."""
    ids, done = prompts, np.zeros(len(prompts), dtype=bool)
    for _ in range(max_new_tokens):
        tokens = np.where(done, pad, next_tokens(ids))
        ids = np.column_stack([ids, tokens])
        done = tokens == eos
        if done.any():
            break
    reasons = ["eos" if last == eos else "length" for last in ids[:, -1]]
    return ids[:, prompts.shape[1] :], reasons


def solution(next_tokens, prompts, eos, pad, max_new_tokens):
    ids, done = prompts, np.zeros(len(prompts), dtype=bool)
    for _ in range(max_new_tokens):
        tokens = np.where(done, pad, next_tokens(ids))
        ids = np.column_stack([ids, tokens])
        done |= tokens == eos
        if done.all():
            break
    reasons = ["eos" if ended else "length" for ended in done]
    return ids[:, prompts.shape[1] :], reasons


def case(rows, pad=0):
    """A call with a model that says these rows. A prompt is the number of its row."""
    model = Code(f"lambda ids: np.array({rows})[ids[:, 0], ids.shape[1] - 1]")
    return model, np.arange(len(rows))[:, None], 9, pad, len(rows[0])


CASES = [case([[1, 2, 9, 4]]), case([[1, 9, 5, 5], [2, 3, 9, 5]]), case([[9, 5, 5], [2, 3, 4]])]
CASES += [case([[9, 5], [0, 0]]), case([[9, 5], [2, 3]], pad=9), case([[]])]
LINE = "{name}({0}, {1}, eos={2}, pad={3}, max_new_tokens={4})"


def draw(dice):
    B, T, V = dice.count(1, 4), dice.count(1, 3), dice.choice([3, 5, 7])
    model = Code(f"lambda ids: (ids.sum(axis=1) ** 2 + ids[:, 0] + ids.shape[1]) % {V}")
    prompts = np.reshape(dice.choices(range(V), k=B * T), (B, T))
    return model, prompts, dice.randrange(V), dice.randrange(-1, V), dice.count(1, 9)


def run(padded_batch, next_tokens, prompts, eos, pad, limit):
    model = Spy(next_tokens, limit, "You called the model more than `max_new_tokens` times.")
    result = padded_batch(model, prompts, eos, pad, limit)
    right = solution(next_tokens, prompts, eos, pad, limit)
    if close(result, right) and len(model.calls) > right[0].shape[1]:
        raise Wrong(
            "The result is right, but you called the model again after every row had ended."
        )
    return result


def check(padded_batch):
    compare(padded_batch, solution, CASES, draw=draw, run=run, line=LINE, whole=True)


@mistake("The batch ended while a row was still writing. Wait for all of them.")
def ends_with_the_quickest_row(next_tokens, prompts, eos, pad, max_new_tokens):
    return stub(next_tokens, prompts, eos, pad, max_new_tokens)


@mistake(
    'The ids are right, but not the reasons. A row ended with "eos" if it wrote one at any step.'
)
def reads_the_last_column(next_tokens, prompts, eos, pad, max_new_tokens):
    ids, _ = solution(next_tokens, prompts, eos, pad, max_new_tokens)
    return ids, ["eos" if last == eos else "length" for last in ids[:, -1]]


@mistake("A row lost its `eos`. Keep that token, and pad from the next step on.")
def pads_over_the_eos(next_tokens, prompts, eos, pad, max_new_tokens):
    ids, reasons = solution(next_tokens, prompts, eos, pad, max_new_tokens)
    return np.where(ids == eos, pad, ids), reasons


@mistake("A row that had ended was forgotten one step later, and came back to life.")
def forgets_who_has_ended(next_tokens, prompts, eos, pad, max_new_tokens):
    ids, done = prompts, np.zeros(len(prompts), dtype=bool)
    while ids.shape[1] < prompts.shape[1] + max_new_tokens and not done.all():
        ids = np.column_stack([ids, np.where(done, pad, next_tokens(ids))])
        done = ids[:, -1] == eos
    return ids[:, prompts.shape[1] :], ["eos" if ended else "length" for ended in done]


@mistake("A prompt here holds `eos`, as a chat's earlier turns do. Only new ids end a row.")
def finds_eos_in_the_prompt(next_tokens, prompts, eos, pad, max_new_tokens):
    ids, _ = solution(next_tokens, prompts, eos, pad, max_new_tokens)
    return ids, ["eos" if eos in row else "length" for row in np.hstack([prompts, ids])]
