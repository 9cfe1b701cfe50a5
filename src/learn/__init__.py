"""What the chapters use: pictures, comparisons, and the extension behind `%%exercise`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .notebook.magic import load_ipython_extension

if TYPE_CHECKING:
    from .comparing.running import compare_methods
    from .pictures import (
        plot_distributions,
        plot_stages,
        plot_tokens,
        sampling_slider,
        show_tokens,
        use_style,
        visible,
    )

__all__ = [
    "compare_methods",
    "load_ipython_extension",
    "plot_distributions",
    "plot_stages",
    "plot_tokens",
    "sampling_slider",
    "show_tokens",
    "use_style",
    "visible",
]


def __getattr__(name: str) -> Any:
    """Import each on first use, so that checking an answer never waits for matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = ".comparing.running" if name == "compare_methods" else ".pictures"
    return getattr(import_module(module, __name__), name)
