"""Sliders for temperature and truncation."""

from typing import Any

from ...decoding import generate
from ...decoding.interfaces import Model, Prompt
from .distributions import plot_distributions
from .knobs import Knobs, wire
from .picture import Picture, picture


def sampling_slider(
    model: Model,
    prompt: Prompt,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float = 1.0,
    min_p: float = 0.0,
) -> Knobs:
    """The next token after `prompt`, redrawn as the sliders move. The arguments set their start."""
    import ipywidgets as widgets  # comes with the book extra

    def draw(**settings: Any) -> Picture:
        (step,) = generate(model, prompt, max_new_tokens=1, trace=True, **settings).trace
        title = ", ".join(f"{name} {value:g}" for name, value in settings.items())
        stages = {
            "model": step["model"],
            title.replace(", top_p", ",\ntop_p"): [*step.values()][-1],
        }
        figure = plot_distributions(model, stages, top=12)
        figure.set_figwidth(7)
        figure.axes[0].set_xlim(0, 1.15)  # fixed, so that only the bars move
        return picture(figure, f"The next token's probabilities, before and after {title}.")

    V = model.tokenizer.vocab_size
    top_k = V if top_k is None else top_k
    sliders = {
        "temperature": widgets.FloatSlider(temperature, max=max(3, temperature), step=0.05),
        "top_k": widgets.IntSlider(top_k, min=1, max=max(V, top_k)),
        "top_p": widgets.FloatSlider(top_p, min=min(0.01, top_p), max=1, step=0.01),
        "min_p": widgets.FloatSlider(min_p, max=1, step=0.01),
    }
    return wire(draw, sliders)
