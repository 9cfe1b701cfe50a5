"""The cache that mixes up its users.

A server keeps its cache in *pages* of `size` tokens, so that requests can share them. The one below
is right for a first request, and then sometimes answers from someone else's prompt. Mend it, and
keep the sharing: a page that could safely be reused must not be computed again.

`paged_read(text, size, pages, compute)` returns a list with one entry for each character of `text`.
`pages` is a dict that lasts from call to call, and is yours to organise. `compute(past, new)` is
the model: from the entries so far and some new text, it makes the entries for the new text.

In the check, an entry stands for a position's keys and values by spelling out all that they depend
on. So the right entries for `"abc"` are `["a", "ab", "abc"]`.
"""

from decodebook.learn.checking import Code, Wrong, close, compare, mistake

DIFFICULTY = "bug hunt"
MINUTES = 10
OFF_LIMITS = []

HINTS = [
    'With `size = 2`, follow `"abxy"` and then `"cdxy"` by hand. Which page is found, and whose?',
    """
    A page's name must settle everything that its entries depend on, and nothing more. How far back
    do they depend? Do they depend on anything after the page?
    """,
]

EXPLANATION = """
The faulty code names a page by its own tokens, but its entries depend on all the text before it
too. Adding the page's position, or the page before it, only makes the mix-up rarer and harder to
find. Naming it by the whole request is safe, and shares nothing between different requests.

Names that hold a whole prefix grow long. vLLM keeps them short with a chain: it names each page,
which it calls a block, by a hash of its tokens together with the hash of the page before.
"""


def stub(text, size, pages, compute):
    """The entries for `text`, reusing the pages in `pages` and adding those that are missing."""
    entries = []
    for start in range(0, len(text), size):
        new = text[start : start + size]
        if new not in pages:
            pages[new] = compute(entries, new)
        entries = entries + pages[new]
    return entries


def solution(text, size, pages, compute):
    entries = []
    for start in range(0, len(text), size):
        name = text[: start + size]  # the page, and everything before it
        if name not in pages:
            pages[name] = compute(entries, text[start : start + size])
        entries = entries + pages[name]
    return entries


CASES = [(["abcd"], 2), (["abcd", "abxy"], 2), (["abxy", "cdxy"], 2), (["abc", "abc", "abcd"], 2)]
COMPUTE = Code("lambda past, new: [''.join(past[-1:]) + new[:i + 1] for i in range(len(new))]")
LINE = "toy = dict(); [{name}(text, {1}, toy, " + COMPUTE.source + ") for text in {0}]"


def draw(dice):
    texts = [dice.text("ab", 0, 9)]
    for _ in range(dice.count(1, 4)):  # an earlier text, with a change in one place, cut or grown
        text = list(dice.choice(texts))
        if text and dice.chance(0.6):
            text[dice.randrange(len(text))] = dice.choice("abc")
        texts.append("".join(text)[: dice.randint(0, 12)] + dice.text("ab", 0, 3))
    return texts, dice.count(1, 4)


def read_all(paged_read, texts, size):
    """Each text's entries, how many positions were computed for it, and each `past`."""
    pages, results, work, pasts, model = {}, [], [], [], COMPUTE.run()

    def compute(past, new):
        pasts.append(list(past))
        work[-1] += len(new)
        return model(past, new)

    for text in texts:
        work.append(0)
        results.append(paged_read(text, size, pages, compute))
    return results, work, pasts


def run(paged_read, texts, size):
    right, needed, _ = read_all(solution, texts, size)
    results, work, pasts = read_all(paged_read, texts, size)
    if close(results, right):
        for text, ours, theirs in zip(texts, needed, work):
            if theirs > ours:
                raise Wrong(
                    f"The entries are right, but you computed {theirs} of the positions of "
                    f"{text!r}, where {ours} would do."
                )
        for past in pasts:
            if past and len(past) != len(past[-1]):
                raise Wrong(f"`compute` needs all the entries so far, and got only {past}.")
        if any(texts) and not any(work):
            raise Wrong("The entries must come from `compute`.")
    return results


def check(paged_read):
    compare(paged_read, solution, CASES, draw=draw, run=run, line=LINE)


def read_with(name_of, text, size, pages, compute):
    entries = []
    for start in range(0, len(text), size):
        name = name_of(start, start + size)
        if name not in pages:
            pages[name] = compute(entries, text[start : start + size])
        entries = entries + pages[name]
    return entries


@mistake("A page was reused because its own tokens match, though it followed another text.")
def names_a_page_by_its_tokens(text, size, pages, compute):
    return read_with(lambda start, end: text[start:end], text, size, pages, compute)


@mistake("A page was reused that has the same tokens and position, but another past.")
def adds_the_position(text, size, pages, compute):
    return read_with(lambda start, end: (start, text[start:end]), text, size, pages, compute)


@mistake("Looking one page back is not enough. All the past matters.")
def adds_the_page_before(text, size, pages, compute):
    return read_with(
        lambda start, end: text[max(0, start - size) : end], text, size, pages, compute
    )


@mistake("The entries are right, but you computed")
def names_a_page_by_the_whole_text(text, size, pages, compute):
    return read_with(lambda start, end: (start, text), text, size, pages, compute)
