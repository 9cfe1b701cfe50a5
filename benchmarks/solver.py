"""The solver's accuracy on puzzles that it never saw, for the model card."""

from decodebook import load
from decodebook.decoding import BeamSearch, BestOfN, BudgetForcing, SelfConsistency, mean_logprob
from decodebook.gpt.puzzles import products, targets
from decodebook.learn import compare_methods, measures

COUNT = 1000


def main() -> None:
    model = load("solver")
    verifier = measures.solved(model.tokenizer)

    def report(puzzles, methods, pairs, **options) -> None:
        prompts = [puzzle.prompt for puzzle in puzzles]
        result = compare_methods(model, methods, prompts, {"right": verifier}, **options)
        print(f"\n{result}")
        for a, b in pairs:
            print(f"{a}, less {b}: {result.difference(a, b, 'right'):+.1%}")

    methods = {
        "greedy": {"temperature": 0},
        "one sample": [],
        "vote of 16": [SelfConsistency(16, r"</think>(\d+)$")],
        "best of 16 by mean_logprob": [BestOfN(16, mean_logprob)],
        "16 beams": [BeamSearch(16, length_penalty=0)],
        "any of 16": [BestOfN(16, verifier)],
    }
    pairs = [
        ("vote of 16", rival) for rival in ("greedy", "best of 16 by mean_logprob", "16 beams")
    ]
    report(products(COUNT), methods, pairs, max_new_tokens=64)

    methods = {f"budget {n}": [BudgetForcing(n)] for n in (30, 60, 180)}
    methods |= {f"{n} Wait": [BudgetForcing(180, n, "Wait;")] for n in (1, 2)}
    for n in (2, 16):
        wide = BestOfN(n, verifier, inner=BudgetForcing(30))
        methods[f"any of {n}, budget 30"] = [wide], {"temperature": 0.7}
    pairs = [("budget 180", "budget 30"), ("1 Wait", "budget 180"), ("2 Wait", "budget 180")]
    report(targets(COUNT), methods, pairs, temperature=0, max_new_tokens=205)
