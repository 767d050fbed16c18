"""Some servers put a model's reasoning at the start of its text, in `<think>` tags."""

OPEN, CLOSE = "<think>", "</think>"


class ThinkTagFilter:
    """Drops that reasoning and the space around it, wherever the chunks are cut."""

    def __init__(self) -> None:
        self.released = ""
        self._held = ""
        self._thinking = False

    def feed(self, chunk: str) -> str:
        if self.released:
            return self._release(chunk)
        self._held += chunk
        while True:
            if self._thinking:
                if CLOSE not in self._held:
                    self._held = self._held[-len(CLOSE) :]
                    return ""
                self._held, self._thinking = self._held.partition(CLOSE)[2], False
            self._held = self._held.lstrip()
            if not self._held.startswith(OPEN):
                return "" if OPEN.startswith(self._held) else self.close()
            self._held, self._thinking = self._held.removeprefix(OPEN), True

    def close(self) -> str:
        """Release what only looked like the start of a tag."""
        held, self._held = self._held, ""
        return "" if self._thinking else self._release(held)

    def _release(self, text: str) -> str:
        self.released += text
        return text
