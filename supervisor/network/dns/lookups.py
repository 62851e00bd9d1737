"""Judging each name before its lookup leaves the machine, and remembering which addresses it has."""

import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...classify.hosts import host_request, is_general
from ...policy import hosts
from ...policy.model import Asker, Effect, Kind, Request
from ...state.live_policy import LivePolicy
from ...syntax.endpoint import USUAL_PORTS
from ..clients import Clients

if TYPE_CHECKING:
    from ..relay.uses import Uses

_SAME_LOOKUP_SECONDS = 3.0
# Refused with no card. A reverse lookup only adorns a log line, a browser does well without a port's HTTPS record
# or a hunt for proxies, and nss-mdns merely checks for a zone named local.
_NEEDLESS = r".*\.(in-addr|ip6)\.arpa|(.*\.)?(ipv4only|resolver)\.arpa|_\d+\._https\..*|wpad(\..*)?|local|"


class SearchDomains(NamedTuple):
    """How resolvers complete a short name."""

    domains: tuple[str, ...] = ()
    dots: int = 1  # A name with fewer is tried with the domains first.

    @classmethod
    def read(cls, lines: Sequence[Sequence[str]]) -> "SearchDomains":
        domains = [name.lower().strip(".") for words in lines if words[0] in ("search", "domain") for name in words[1:]]
        options = " ".join(word for words in lines if words[0] == "options" for word in words)
        return cls(tuple(filter(None, domains)), int([1, *re.findall(r"\bndots:(\d{1,2})", options)][-1]))

    def stem(self, name: str) -> str | None:
        """What the program may have asked for, before its resolver added a domain."""
        stems = [name.removesuffix(f".{domain}") for domain in self.domains if name.endswith(f".{domain}")]
        return min(stems, key=len, default=None)


class Lookups:
    def __init__(self, clients: Clients, search: SearchDomains, uses: "Callable[[], Uses]") -> None:
        self._clients, self._view, self._search, self._uses = clients, clients.view, search, uses
        self._asking: Counter[tuple[int, int]] = Counter()
        self._refused: dict[tuple[tuple[int, int], str], float] = {}  # by process and name: until when
        self._changed = threading.Condition()

    def may_leave(self, name: str, asker: Asker, before_asking: Callable[[], object] = int) -> bool:
        """It blocks while a card is open."""
        stem = self._search.stem(name)
        if "\\" in name:
            return False  # A label with a dot in it would pass for a name under another domain.
        if self._needs_no_leave(name) or (stem and self._needs_no_leave(stem)):
            return True
        full, short = self._request(name, asker), self._request(stem, asker) if stem else None
        if full is None or (stem and short is None):
            return False
        verdict = self._view.peek(full, asker).verdict
        if short and self._view.peek(short, asker).verdict == "allow":
            return verdict != "deny" or is_general(full.rule)
        # Once refused, a resolver tries again, and with each search domain. That is all one lookup.
        if self._was_just_refused(stem, asker) or (verdict != "allow" and self._was_just_refused(name, asker)):
            return False
        if verdict == "allow":
            return True
        if re.fullmatch(_NEEDLESS, name) or (stem and re.fullmatch(_NEEDLESS, stem)):
            return False
        before_asking()
        return self._ask(self._as_asked(full, short), asker, {name, stem or name})

    def wait_for_cards(self, asker: Asker) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._asking[asker.lineage[0]])

    def learn(self, name: str, addresses: Sequence[str]) -> None:
        """Before the client has the reply, so that its connect can be judged by name."""
        stem = self._search.stem(name)
        names = [name] if stem is None else [stem, name] if self._is_what_was_typed(stem) else [name, stem]
        if any(self._view.names_of.get(address, [])[: len(names)] != names for address in addresses):
            for each in reversed(names):
                self._view.post(LivePolicy.note_lookup, each, addresses)

    def _needs_no_leave(self, name: str) -> bool:
        """This machine's own name, and those of the user's proxies."""
        return name == os.uname().nodename.lower() or any(name == host for host, _ in list(self._view.redirects))

    def _request(self, name: str, asker: Asker) -> Request | None:
        """A name may be looked up if one of its ports has been granted."""
        with self._view.lock:
            for host, port in map(hosts.split_endpoint, self._view.grants.places("connect")):
                granted = host_request(self._view, name, port, lambda: asker) if port and host == name else None
                if granted and self._view.peek(granted, asker).verdict == "allow":
                    return granted
            return host_request(self._view, name, None, lambda: asker)

    def _is_what_was_typed(self, stem: str) -> bool:
        """One with more dots would have been tried alone first, and one with none says too little."""
        return 0 < stem.count(".") < self._search.dots

    def _as_asked(self, full: Request, short: Request | None) -> Request:
        if short and (self._is_what_was_typed(short.target) or short.kind.gravity > full.kind.gravity):
            return short
        if short and "." not in short.target:  # The answer also covers the other search domains.
            return full._replace(effects=(Effect(Kind.NETWORK, "connect", short.target),))
        return full

    def _was_just_refused(self, name: str | None, asker: Asker) -> bool:
        return name is not None and self._refused.get((asker.lineage[0], name), 0) > time.monotonic()

    def _ask(self, request: Request, asker: Asker, spellings: set[str]) -> bool:
        process, is_allowed = asker.lineage[0], False
        with self._changed:
            self._asking[process] += 1
        try:
            requests = self._uses().with_foreseen([_with_port(request, asker.command)], asker)
            is_allowed = self._clients.refusal(requests, asker) is None
            return is_allowed
        finally:
            with self._changed:
                if not is_allowed:
                    now = time.monotonic()
                    kept = {subject: until for subject, until in self._refused.items() if until > now}
                    self._refused = kept | {(process, name): now + _SAME_LOOKUP_SECONDS for name in spellings}
                self._asking -= Counter([process])
                self._changed.notify_all()


def _with_port(request: Request, command: str) -> Request:
    """A lookup has no port, but the command line often tells."""
    url = rf"(?:(https?|ssh)://(?:[^/\s@]*@)?|(?<![\w.-])){re.escape(request.target)}(?::(\d{{1,5}}))?(?![\w.-])"
    found = re.search(url, command)
    port = found and (found[2] or USUAL_PORTS.get(found[1]))
    return request._replace(reason=f"{request.reason} (the command names port {port})") if port else request
