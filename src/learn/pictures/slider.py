"""Sliders for temperature and truncation."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from ...decoding import generate
from ...decoding.interfaces import Model, Prompt
from ..notebook.saving import HAS_A_STILL, WIDGET
from .distributions import plot_distributions


@dataclass(frozen=True)
class Slider:
    """A live widget where there is a kernel, and a still picture where there is none."""

    widget: Any
    still: bytes

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # Written out, since ipywidgets 7, which Colab has, offers no bundle of its own.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        still = base64.b64encode(self.still).decode()
        return {WIDGET: view, "image/png": still, "text/plain": "<sliders>"}, dict(HAS_A_STILL)


def sampling_slider(
    model: Model,
    prompt: Prompt,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float = 1.0,
    min_p: float = 0.0,
) -> Slider:
    """The next token after `prompt`, redrawn as the sliders move. The arguments set their start."""
    import ipywidgets as widgets  # comes with the book extra

    def picture(settings: dict[str, Any]) -> bytes:
        (step,) = generate(model, prompt, max_new_tokens=1, trace=True, **settings).trace
        title = ", ".join(f"{name} {value:g}" for name, value in settings.items())
        title = title.replace(", top_p", ",\ntop_p")
        stages = {"model": step["model"], title: list(step.values())[-1]}
        figure, png = plot_distributions(model, stages, top=12), io.BytesIO()
        figure.set_figwidth(7)
        figure.savefig(png, format="png", dpi=100)
        return png.getvalue()

    V = model.tokenizer.vocab_size
    top_k = V if top_k is None else top_k
    still = picture({"temperature": temperature, "top_k": top_k, "top_p": top_p, "min_p": min_p})
    sliders = {
        "temperature": widgets.FloatSlider(temperature, max=max(3, temperature), step=0.05),
        "top_k": widgets.IntSlider(top_k, min=1, max=V),
        "top_p": widgets.FloatSlider(top_p, min=min(0.01, top_p), max=1, step=0.01),
        "min_p": widgets.FloatSlider(min_p, max=1, step=0.01),
    }
    image = widgets.Image(value=still, format="png", width=700)

    def redraw(change: object) -> None:
        image.value = picture({name: slider.value for name, slider in sliders.items()})

    for name, slider in sliders.items():
        slider.description = name
        slider.observe(redraw, "value")
    return Slider(widgets.VBox([*sliders.values(), image]), still)
