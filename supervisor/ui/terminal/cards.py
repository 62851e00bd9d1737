"""The cards that wait in this terminal, and who gets each key: the card, the engine or nobody."""

from ...approval.card import Card, Reply
from .keys import PASTE_END, PASTE_START, Key, KeyReader
from .prompt import Prompt

_TYPING_GAP_SECONDS = 0.25  # shorter than anyone takes to see a card and react to it
_ECHO_SECONDS = 0.6  # a second or held Enter this soon after an answer belongs to the answer


class Cards:
    def __init__(self) -> None:
        self.waiting: list[Prompt] = []
        self.shown: Prompt | None = None
        self.reader = KeyReader()
        self._answers: list[tuple[Prompt, str]] = []
        self._last_typed = self._answered = float("-inf")
        self._paste_is_engines = True
        self._hide_brackets = False
        self._passed_early = 0  # how much of the reader's unfinished key the engine has already

    def add(self, card: Card, reply: Reply) -> None:
        self.waiting.append(Prompt(card, reply))

    def remove(self, card: Card) -> None:
        self.waiting = [prompt for prompt in self.waiting if prompt.card.id != card.id]

    def deny_all(self) -> None:
        self._answers += [(prompt, "deny") for prompt in self.waiting]
        self.waiting, self.shown = [], None

    def present(self, visible: bool, now: float) -> bool:
        """Bring the first card forward, if cards can be seen at all. True if it is newly shown."""
        first = self.waiting[0] if visible and self.waiting else None
        before, self.shown = self.shown, first
        if first is None or first is before:
            return False
        first.disarm(now)
        return True

    def send_answers(self) -> None:
        while self._answers:
            prompt, answer = self._answers.pop(0)
            prompt.reply(answer, "terminal")

    def route(self, data: bytes, now: float, *, brackets_are_ours: bool, engine_takes_signals: bool) -> bytes:
        """Take input from the terminal, and return the engine's part.

        `brackets_are_ours`: the terminal marks pastes for a card's sake, and the engine expects no marks.
        """
        passed = bytearray()
        for key in self.reader.read(data, now):
            early, self._passed_early = self._passed_early, 0
            if key.data == PASTE_START:
                self._hide_brackets = brackets_are_ours
            is_hidden = self._hide_brackets and key.data in (PASTE_START, PASTE_END)
            if (self._is_engines(key, now, engine_takes_signals) and not is_hidden) or early:
                passed += key.data[early:]
            if key.name != "reply" and self.shown and self.shown in self.waiting:
                self._press(self.shown, key, now)
        if self.shown is None and self._paste_is_engines and not brackets_are_ours:
            # The engine has its own idea of how long to wait for the rest of a key.
            passed += self.reader.pending[self._passed_early :]
            self._passed_early = len(self.reader.pending)
        return bytes(passed)

    def _is_engines(self, key: Key, now: float, engine_takes_signals: bool) -> bool:
        if key.name in ("reply", "interrupt") or (key.name == "signal" and engine_takes_signals):
            return True
        if key.name == "paste" and key.data != PASTE_START:
            is_engines = self._paste_is_engines
            self._paste_is_engines = is_engines or key.data == PASTE_END
            return is_engines
        if self.shown:
            # The rest of what was being typed when the card came is still meant for the engine.
            is_engines = now - self._last_typed < _TYPING_GAP_SECONDS
        elif key.name == "enter" and now - self._answered < _ECHO_SECONDS:
            self._answered = now
            is_engines = False
        else:
            self._answered = float("-inf")
            is_engines = True
        if is_engines:
            self._last_typed = now
        self._paste_is_engines = is_engines or key.data != PASTE_START
        return is_engines

    def _press(self, prompt: Prompt, key: Key, now: float) -> None:
        if answer := prompt.press(key.name, now):
            self.waiting.remove(prompt)
            self._answers.append((prompt, answer))
            self._answered = now
