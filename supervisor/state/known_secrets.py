"""The secrets that a session knows of, each with its placeholder. The table is in memory, outside the sandbox."""

import functools
import os
import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from ..base import placeholders
from ..base.replacing import Replacer
from ..base.secrets import secret_parts
from ..syntax.endpoint import USUAL_PORTS

ENVIRONMENT = "the environment"
_MAX_ISSUED_TOKENS = 256


class Secret(NamedTuple):
    name: str
    value: str  # as its source spells it
    placeholder: str
    source: str  # a file's path, or words such as ENVIRONMENT
    hosts: tuple[str, ...] = ()  # where it came from or belongs, as in a `network` rule. It allows nothing
    is_held: bool = True  # The session was given the placeholder to use, and not only in place of a leak.
    url: str = ""  # the URL that it is part of, with placeholders
    decoded: str = ""  # what the value stands for, where its source has it percent-encoded
    is_untied: bool = False  # One of its sources names no host, so a program may send it anywhere.
    issued_for: str = ""  # for a token that a server gave out, the placeholder of the secret that it got for it

    @property
    def plain(self) -> str:
        """What a server is to get."""
        return self.decoded or self.value

    @property
    def is_distinctive(self) -> bool:
        """To replace a value such as `postgres` wherever it occurs would damage ordinary text."""
        return len(self.value) >= (12 if self.value.isalpha() or self.value.isdigit() else 8)

    def __repr__(self) -> str:
        return f"<the secret {self.name}>"


def concealer_of(secrets: Iterable[Secret]) -> Replacer:
    return Replacer(
        {
            os.fsencode(spelling): os.fsencode(secret.placeholder)
            for secret in secrets
            if secret.is_distinctive
            for spelling in (secret.value, secret.plain)
        }
    )


class _Snapshot:
    """The table at one moment, which threads can use with no lock."""

    def __init__(self, by_placeholder: dict[bytes, Secret]) -> None:
        self.by_placeholder = by_placeholder

    @functools.cached_property
    def concealer(self) -> Replacer:
        return concealer_of(self.by_placeholder.values())

    @functools.cached_property
    def revealer(self) -> Replacer:
        return Replacer({shown: os.fsencode(secret.value) for shown, secret in self.by_placeholder.items()})


class KnownSecrets:
    """Any thread may add to it at any time."""

    def __init__(self, key: Callable[[], bytes] = placeholders.users_key, real: Collection[str] = ()) -> None:
        """`real` are the names that the settings leave as they are."""
        self._key, self._real = functools.cache(key), real
        self._now, self._lock = _Snapshot({}), threading.Lock()
        self._watchers: list[Callable[[Secret], None]] = []

    def __iter__(self) -> Iterator[Secret]:
        return iter(self._now.by_placeholder.values())

    def __len__(self) -> int:
        return len(self._now.by_placeholder)

    @property
    def concealer(self) -> Replacer:
        """From distinctive values to their placeholders."""
        return self._now.concealer

    def revealed(self, text: str) -> str:
        """With the values for its placeholders, as the sources spell them."""
        return os.fsdecode(self._now.revealer.replace(os.fsencode(text)))

    def with_placeholder(self, placeholder: bytes) -> Secret | None:
        return self._now.by_placeholder.get(placeholder)

    def placeholders_in(self, content: bytes) -> list[Secret]:
        return [secret for shown, secret in self._now.by_placeholder.items() if shown in content]

    def watch(self, watcher: Callable[[Secret], None]) -> None:
        """It is told of each secret so far, and of each new or changed one before its placeholder is handed out."""
        with self._lock:
            self._watchers.append(watcher)
            for secret in self:
                watcher(secret)

    def add(self, name: str, value: str, source: str, hosts: Iterable[str] = (), is_held: bool = True) -> Secret:
        """For a value that is secret as a whole. One that is known already gains the hosts."""
        hosts = tuple(hosts)
        secret = Secret(name, value, self.placeholder(value), source, hosts, is_held, is_untied=is_held and not hosts)
        return self._enter(secret)

    def add_issued(self, token: str, login: Secret) -> Secret:
        """A token goes by the name of the secret that it was issued for, and a yes for that one covers it."""
        issued = Secret(login.name, token, self.placeholder(token), login.source, login.hosts, is_untied=True)
        return self._enter(issued._replace(issued_for=login.issued_for or login.placeholder))

    def hide(self, name: str, text: str, source: str, hosts: Iterable[str] = (), is_held: bool = True) -> str:
        """A setting's value with placeholders. A URL or a header keeps what is no secret; all else is one secret."""
        if not text.strip() or self.with_placeholder(os.fsencode(text)):
            return text
        shown, done, parts, is_held = "", 0, [], is_held and name not in self._real
        for start, end in secret_parts(name, text):
            value = text[start:end]
            decoded = _percent_decoded(value) if "://" in text[:start] else ""
            is_own = self.with_placeholder(os.fsencode(value))
            parts += [] if is_own else [Secret(name, value, self.placeholder(value), source, decoded=decoded)]
            shown, done = shown + text[done:start] + (value if is_own else parts[-1].placeholder), end
        shown += text[done:]
        url = re.match(r"([\w+.:-]+)://(?:[^/?#\s]*@)?+(\[[^]]*+\]|[^/?#\s:,;]*+)(?::(\d++))?", shown)
        port = url and (url[3] or USUAL_PORTS.get(url[1].lower()))
        hosts = (*hosts, url[2].lower() + (f":{port}" if port else "")) if url and url[2] else tuple(hosts)
        is_untied = is_held and not hosts and not url
        for part in parts:
            self._enter(part._replace(hosts=hosts, is_held=is_held, url=shown if url else "", is_untied=is_untied))
        return text if name in self._real else shown

    def placeholder(self, value: str) -> str:
        return placeholders.placeholder_for(value, self._key())

    def _enter(self, secret: Secret) -> Secret:
        with self._lock:
            shown = os.fsencode(secret.placeholder)
            if known := self.with_placeholder(shown):
                secret = (secret if secret.is_held and not known.is_held else known)._replace(
                    hosts=tuple(dict.fromkeys(known.hosts + secret.hosts)),
                    url=known.url or secret.url,
                    decoded=known.decoded or secret.decoded,
                    is_untied=known.is_untied or secret.is_untied,
                )
            if secret != known:
                table = self._now.by_placeholder | {shown: secret}
                issued = [key for key, each in table.items() if each.issued_for] if secret.issued_for else []
                for oldest in issued[:-_MAX_ISSUED_TOKENS]:
                    del table[oldest]
                self._now = _Snapshot(table)
                for watcher in self._watchers:
                    watcher(secret)
            return secret


def _percent_decoded(value: str) -> str:
    if "%" not in value:
        return ""
    from urllib.parse import unquote

    return unquote(value, errors="surrogateescape")
