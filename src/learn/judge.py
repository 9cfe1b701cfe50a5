"""The public name for checking an answer in this process. The work is done in grading/."""

from .grading.verdict import judge

__all__ = ["judge"]
