"""Measure a model's validation loss: nats per character over the last 10% of a text."""

import argparse
import json
import math
from pathlib import Path

from ..decoding.engine.prompts import tokenizer_of
from ..gpt import CharDataset, CharTokenizer, GPTLoss, GPTTrainer, corpus_path, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="a text file (default: TinyShakespeare)")
    add("--model", default="full", help="full (the default), small, tiny or an .npz checkpoint")
    add("--encoding", default="utf-8", help="the file's encoding (utf-8)")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    model = load(args.model)
    tokenizer_of(model)  # a checkpoint without a vocabulary cannot read text
    if not isinstance(model.tokenizer, CharTokenizer):
        raise ValueError("evaluate takes a character model's checkpoint, not a Hugging Face model")
    path = args.file or corpus_path()
    dataset = CharDataset(
        path, 8, model.context_size, tokenizer=model.tokenizer, encoding=args.encoding
    )
    loss, characters = GPTTrainer(model, GPTLoss()).evaluate(dataset), len(dataset.val_ids) - 1
    if args.json:
        print(json.dumps({"val_loss": loss, "characters": characters}))
    else:
        bits = loss / math.log(2)
        print(f"validation loss {loss:.4f} nats ({bits:.4f} bits) over {characters} characters")
