"""The public names for checking an answer in this process. The work is done in grading/."""

from .grading.verdict import Verdict, judge

__all__ = ["Verdict", "judge"]
