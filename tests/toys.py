"""Small models for tests."""

from dataclasses import dataclass, field

import numpy as np

from decodebook.decoding import (
    DecodingDriver,
    FunctionModel,
    OutputControl,
    SteeringPipeline,
    generate,
)
from decodebook.gpt import GPT, CharTokenizer


def random_gpt(context_size=16, seed=0, **variant):
    """A GPT in which every weight matters: a fresh one has zeros that would hide mistakes."""
    model = GPT(11, context_size, 32, 4, 2, seed=seed, **variant)
    for parameter in model.parameters:
        parameter.data += 0.15 * model.rng.standard_normal(parameter.shape, dtype=np.float32)
    model.use_tokenizer(CharTokenizer("abcdefgh .\n"))
    return model.eval()


def emits(*scripts, prompts=("~",), extra=(), eos=None):
    """A model that continues `prompts[i]` with the tokens of `scripts[i]`, then with `~`."""
    pieces = [token for script in scripts for token in script]
    tokens = list(dict.fromkeys([*"".join(prompts), "~", *pieces, *extra]))

    def next_logits(prefix):
        for prompt, script in zip(prompts, scripts):
            start = [tokens.index(character) for character in prompt]
            if prefix[: len(start)] == start:
                rest = [*script[len(prefix) - len(start) :], "~"]
                return np.where(np.arange(len(tokens)) == tokens.index(rest[0]), 0, -np.inf)

    return FunctionModel(next_logits, tokens, [] if eos is None else [tokens.index(eos)])


def constant(logits, tokens=None, eos_token_ids=()):
    """The same logits after every prefix. The tokens are a, b, c and so on."""
    return FunctionModel(lambda _: logits, tokens or "abcdefgh"[: len(logits)], eos_token_ids)


def first_step(logits, prompt=(0,), **options):
    """The probabilities that the first token is drawn from."""
    result = generate(constant(logits), prompt, max_new_tokens=1, trace=True, **options)
    return list(result.trace[0].values())[-1]


def train_text(length=1500):
    words = np.random.default_rng(0).choice(["to be", "or not", "café", "ay\n"], length // 5)
    return " ".join(words)


def table(probs, tokens, eos=None):
    """A model given by {new text: {token: probability}} after the prompt `~`. `...` is the rest."""
    tokens = [*tokens, "~"]

    def next_logits(prefix):
        text = "".join(tokens[i] for i in prefix).lstrip("~")
        row = probs.get(text) or probs[...]
        return [np.log(row[token]) if token in row else -np.inf for token in tokens]

    return FunctionModel(next_logits, tokens, [] if eos is None else [tokens.index(eos)])


def noise(seed, tokens="abc", eos_token_ids=()):
    """A model whose logits are a fixed random function of the whole prefix."""

    def next_logits(prefix):
        return np.random.default_rng([seed, len(prefix), *prefix]).normal(size=len(tokens))

    return FunctionModel(next_logits, tokens, eos_token_ids)


def run(model, *controls, prompt="~", **options):
    """Generate under these controls."""
    return SteeringPipeline(model, controls).generate(prompt, **options)


def counted(model):
    """The sizes of the model's calls, as they are made."""
    calls, next_logits = [], model.next_logits
    model.next_logits = lambda prefixes: calls.append(len(prefixes)) or next_logits(prefixes)
    return calls


@dataclass
class Script(DecodingDriver):
    """A reader's plain driver, given as a function of the decoder."""

    function: object

    def decode(self, decoder):
        return self.function(decoder)


@dataclass
class Diary(OutputControl):
    log: list = field(default_factory=list)

    def steer(self, model):
        self.log.append("steer")

    def cleanup(self):
        self.log.append("cleanup")

    def get_logits_processors(self, context):
        self.log.append(context.prompt_ids)
        return []


@dataclass
class After(OutputControl):
    """Contributes one sampler."""

    sampler: object

    def get_samplers(self, context):
        return [self.sampler]


def first_probs(model, *controls, prompt="a", **options):
    result = run(model, *controls, prompt=prompt, max_new_tokens=1, trace=True, **options)
    return list(result.trace[0].values())[-1]
