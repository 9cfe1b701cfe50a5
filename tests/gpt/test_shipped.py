import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from decodebook import load
from decodebook.decoding import BudgetForcing, SteeringPipeline, generate
from decodebook.gpt import GPTLoss, model_path
from decodebook.gpt.checkpoint import Checkpoint
from decodebook.gpt.puzzles import is_solved, products, targets
from decodebook.gpt.recipes import PRESETS

ROOT = Path(__file__).parents[2]
# From Hamlet, which is not in the corpus.
UNSEEN = "HAMLET:\nTo be, or not to be, that is the question:\nWhether 'tis nobler in the mind"

PROGRAM = """
from {package}.core import *
from {package}.gpt import *

dataset = CharDataset({text!r}, 16, 256)
model = GPT(dataset.vocab_size, 256, 384, 6, 6)
trainer = GPTTrainer(model, GPTLoss(), AdamWOptimizer(model.parameters))
trainer.load("data/tinyshakespeare-gpt.npz")
trainer.model.eval()
ids = dataset.encode("JULIET:")
with Tensor.no_grad():
    last = model(Tensor([ids[-dataset.context_size:]])).data[0, -1]
print(repr(dataset.decode([last.argmax()])))
"""


@pytest.mark.parametrize("name", ["tiny", "small", "full"])
def test_a_shipped_model_was_trained_by_its_preset_and_knows_english(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint, model = Checkpoint.read(model_path(name)), load(name)
    assert checkpoint.training["notes"]["recipe"] == vars(PRESETS[name])
    assert checkpoint.weights["embedding"].dtype == np.float16
    ids = np.array([model.tokenizer.encode(UNSEEN)])
    assert GPTLoss()(model(ids[:, :-1]), ids[:, 1:]).item() < 1.8
    assert generate(model, "ROMEO:", temperature=0, max_new_tokens=1).text == "\n"


@pytest.mark.parametrize("package", ["decodebook", "src"])
def test_the_program_that_learners_bring_runs(package, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text(load("tiny").tokenizer.characters * 9)
    program = PROGRAM.format(package=package, text=str(text))
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("'\\n'\n", "")


def test_the_solver_is_small_errs_by_itself_and_gains_from_a_longer_budget():
    solver = load("solver")

    def share(puzzles, budget):
        pipeline = SteeringPipeline(solver, [BudgetForcing(budget)])
        prompts = [puzzle.prompt for puzzle in puzzles]
        replies = pipeline.generate_batch(prompts, temperature=0, max_new_tokens=budget + 20)
        return np.mean([is_solved(prompt, one.text) for prompt, one in zip(prompts, replies)])

    assert model_path("solver").stat().st_size < 2_000_000
    assert 0.3 < share(products(32), 60) < 0.85
    assert share(targets(32), 180) > share(targets(32), 30) + 0.1
