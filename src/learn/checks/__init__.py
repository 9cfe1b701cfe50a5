"""The kit that a check is written with. `trials.py` is the place to start reading."""
