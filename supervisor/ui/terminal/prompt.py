"""Choosing an answer to one card, in a way that typing can't do by accident.

No letter, digit, space or Enter selects anything. Only the down arrow or Escape does, after a quiet moment, and any
other key undoes the selection.
"""

from ...approval.card import Card, Reply

QUIET_SECONDS = 0.4


class Prompt:
    def __init__(self, card: Card, reply: Reply) -> None:
        self.card = card
        self.reply = reply
        self.selected: str | None = None
        self.page = 0  # 0 is the summary; from 1 on, the card's whole text
        self.typed_at = False
        self.armed_from = float("inf")

    def disarm(self, now: float) -> None:
        self.selected = None
        self.armed_from = now + QUIET_SECONDS

    def press(self, key: str, now: float) -> str | None:
        """Take a key by its name, and return the answer if that settles it."""
        choices = self.card.choices
        armed = now >= self.armed_from
        if key == "interrupt":
            return "deny"
        if armed and key == "enter" and self.selected:
            return self.selected
        if armed and key in ("down", "up") and self.selected:
            index = choices.index(self.selected) + (1 if key == "down" else -1)
            self.selected = choices[max(0, min(index, len(choices) - 1))]
        elif armed and key == "down":
            self.selected = choices[0]
        elif armed and key == "escape" and "deny" in choices:
            self.selected = "deny"
        elif armed and key in ("left", "right"):
            self.page = max(0, self.page + (1 if key == "right" else -1))
        else:
            self.typed_at = self.typed_at or key in ("text", "paste", "enter")
            self.disarm(now)
        return None
