"""What an answer prints, kept call by call, so that a verdict can show the call that matters."""

import io
import sys

MAX_CHARACTERS = 2000


class Printout(io.TextIOBase):
    """Stands in for standard output. It keeps the beginning of what each call prints."""

    def __init__(self) -> None:
        self.call = ""  # the one under way, or "" while the answer is loaded
        self._texts = {"": ""}
        self._is_repeat = False

    @property
    def calls(self) -> list[str]:
        return [call for call in self._texts if call]

    def turn_to(self, call: str) -> None:
        self.call, self._is_repeat = call, call in self._texts
        self._texts.setdefault(call, "")

    def write(self, text: str) -> int:
        room = MAX_CHARACTERS - len(self._texts[self.call])
        if room >= 0 and not self._is_repeat:
            self._texts[self.call] += text if len(text) <= room else text[:room] + "\n... and more"
        return len(text)

    def on_failing(self) -> str:
        return self._sections(self.call, "In that call")

    def on_passing(self) -> str:
        first = next((call for call in self.calls if self._texts[call]), "")
        return self._sections(first, f"In the call {first}")

    def _sections(self, call: str, when: str) -> str:
        sections = {"Before the check began": self._texts[""], when: call and self._texts[call]}
        return "\n\n".join(
            f"{when}, your code printed:\n{text.rstrip()}"
            for when, text in sections.items()
            if text
        )


def announce(call: str) -> None:
    """Say which call the prints and the verdict that follow belong to."""
    if isinstance(sys.stdout, Printout):
        sys.stdout.turn_to(call)
