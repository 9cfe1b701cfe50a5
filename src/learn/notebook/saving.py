"""A slider is saved as its still picture.

A live widget dies with its kernel, and JupyterLab would show an error in its place.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
HAS_A_STILL = {"decodebook": "still"}  # the metadata of such an output


def keep_the_stills(model: dict[str, Any], **unused: Any) -> None:
    """Jupyter calls this with each file that it is about to save."""
    if model.get("type") == "notebook":
        for cell in (model.get("content") or {}).get("cells", []):
            for output in cell.get("outputs", []):
                if HAS_A_STILL.items() <= output.get("metadata", {}).items():
                    output["data"].pop(WIDGET, None)
