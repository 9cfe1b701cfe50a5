"""What the chapters use: pictures, and `%load_ext decodebook.learn` for the `%%exercise` cell."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .notebook.magic import load_ipython_extension

if TYPE_CHECKING:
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
    """Import the pictures on first use, so that checking an answer never waits for matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".pictures", __name__), name)
