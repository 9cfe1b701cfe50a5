"""Ways to and from other people's code: a function as a model, and transformers' `generate`."""
