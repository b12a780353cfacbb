"""What a run prints, up to a limit."""

import io

MAX_CHARACTERS = 10_000
CUT = f"\n[Only the first {MAX_CHARACTERS:,} characters are shown.]"


class Output(io.TextIOBase):
    def __init__(self) -> None:
        self._kept: list[str] = []
        self._length = 0
        self.last = ""  # the last thing printed, even past the limit

    def write(self, text: str) -> int:
        if self._length <= MAX_CHARACTERS:
            self._kept.append(text[: MAX_CHARACTERS + 1])
            self._length += len(text)
        if text != "\n":
            self.last = text
        return len(text)

    @property
    def text(self) -> str:
        return capped("".join(self._kept))


def capped(text: str) -> str:
    return text[:MAX_CHARACTERS] + CUT if len(text) > MAX_CHARACTERS else text
