"""Which values to look for in a host's responses, and in which spellings. Each gives way to text of its own length."""

import json
import os
import threading
from collections.abc import Iterable, Iterator
from urllib.parse import quote_from_bytes

from ...base.replacing import Replacer
from ...policy import hosts
from ...state.known_secrets import KnownSecrets, Secret

_SHORTEST_RANDOM = 16
_MAX_REMEMBERED = 1024


class Echoes:
    """Not every value is sought everywhere: that would damage downloads, and let an echo test guesses at a password."""

    def __init__(self, secrets: KnownSecrets) -> None:
        self._secrets, self._lock = secrets, threading.RLock()
        self._given: dict[str, set[str]] = {}  # by host, the placeholders of the secrets that it has had
        self._logins: dict[str, dict[bytes, bytes]] = {}
        self._made: dict[tuple[str, int, bool], Replacer] = {}
        secrets.watch(lambda _: self._forget())

    def note(self, host: str, used: Iterable[str], logins: dict[bytes, bytes]) -> None:
        with self._lock:
            given, known = self._given.setdefault(host, set()), self._logins.setdefault(host, {})
            if not given.issuperset(used) or not logins.keys() <= known.keys():
                given.update(used)
                self._logins[host] = dict(list((known | logins).items())[-_MAX_REMEMBERED:])
                self._forget()

    def concealer(self, host: str, port: int, is_text: bool) -> Replacer:
        """For the secrets that the host has had or that belong to it, and in text for any that can't be guessed."""
        with self._lock:
            if (made := self._made.get((host, port, is_text))) is None:
                pairs = dict(self._logins.get(host, {}))
                for secret in self._secrets:
                    is_known = secret.placeholder in self._given.get(host, ()) or any(
                        hosts.matches(pattern, host, port) for pattern in secret.hosts
                    )
                    if secret.is_distinctive and (is_known or (is_text and _looks_random(secret.value))):
                        pairs.update(_spellings(secret))
                if len(self._made) >= _MAX_REMEMBERED:
                    self._forget()
                made = Replacer({old: new[: len(old)].ljust(len(old), b"*") for old, new in pairs.items()})
                self._made[host, port, is_text] = made
            return made

    def _forget(self) -> None:
        with self._lock:
            self._made.clear()


def _looks_random(value: str) -> bool:
    digits = sum(map(str.isdigit, value))
    return len(value) >= _SHORTEST_RANDOM and len(set(value)) > _SHORTEST_RANDOM / 2 and 1 < digits < len(value)


def _spellings(secret: Secret) -> Iterator[tuple[bytes, bytes]]:
    plain, shown = os.fsencode(secret.plain), os.fsencode(secret.placeholder)
    # With the same bytes escaped, a link in a response still works.
    escaped = (
        bytes([new]) if len(quote_from_bytes(bytes([old]), "")) == 1 else b"%%%02X" % new
        for old, new in zip(plain, shown, strict=False)
    )
    yield quote_from_bytes(plain, "").encode(), b"".join(escaped)
    in_json = json.dumps(secret.plain)[1:-1].encode()
    for spelling in (in_json, in_json.replace(b"/", b"\\/"), plain, os.fsencode(secret.value)):
        yield spelling, shown
