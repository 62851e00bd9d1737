"""Remembering what has come up before, in bounded memory."""

from collections.abc import Hashable

_MAX_REMEMBERED = 10_000


class Seen(set[Hashable]):
    """When it is full, it forgets everything."""

    def is_new(self, subject: Hashable) -> bool:
        if subject in self:
            return False
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        self.add(subject)
        return True
