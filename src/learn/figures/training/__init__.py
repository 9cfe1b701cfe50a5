"""The figures of chapter 3."""

from .loss import batch, guesses, logit_gradient, loss_steps
from .muon import parts, polynomial, spectra
from .optimisers import adam_steps, averaging, clipping, descent_step, rare_rows, valley
from .runs import learning_curve, overfitting, race, schedule, training_step

__all__ = [
    "adam_steps",
    "averaging",
    "batch",
    "clipping",
    "descent_step",
    "guesses",
    "learning_curve",
    "logit_gradient",
    "loss_steps",
    "overfitting",
    "parts",
    "polynomial",
    "race",
    "rare_rows",
    "schedule",
    "spectra",
    "training_step",
    "valley",
]
