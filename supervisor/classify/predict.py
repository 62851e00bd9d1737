"""Judging something that has not happened, with the same policy and stored grants as a session here would have."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from ..base.errors import StoplineError
from ..commands.shell.queries import redirections, simple_commands
from ..policy.decide import gravest
from ..policy.hosts import split_endpoint
from ..policy.model import Asker, Request, Verdict
from ..syntax.endpoint import USUAL_PORTS
from .classifier import Classifier

# Which of its words a program will open is known only when it runs. These open every operand.
_READERS = "cat head tail less more base64 xxd od strings source . wc sort nl"


class Predictor:
    def __init__(self, classifier: Classifier, cwd: str = "") -> None:
        self.classifier, self._view, self._cwd = classifier, classifier.view, cwd or classifier.cwd

    def verdict(self, requests: Sequence[Request]) -> tuple[Request, Verdict]:
        return gravest([(request, self._view.decide(request, lambda: Asker(cwd=self._cwd))) for request in requests])[0]

    def path(self, action: str, path: str) -> list[Request]:
        whole = os.path.join(self._cwd, os.path.expanduser(path))
        return [self.classifier.file(action, whole, as_if_there=action != "write")]

    def host(self, text: str) -> list[Request]:
        try:
            url = urlsplit(text)
            default_port = USUAL_PORTS.get(url.scheme)
            host, port = (url.hostname, url.port or default_port) if "://" in text else split_endpoint(text)
        except ValueError as error:
            raise StoplineError(f"bad host {text!r}: {error}") from None
        if not host or (port or 0) > 65535 or any(char in host for char in " /"):
            raise StoplineError(f"bad host {text!r}: give a name or an address, with a port if you like, or a URL")
        return [self._view.policy.hosts.request(host, port)]

    def line(self, line: str) -> list[Request]:
        commands, environment = self.classifier.commands, self.classifier.environment
        requests = [commands.of_line(line, is_issued=True), *commands.dangers_of_line(line, self._cwd, environment)]
        for action, path in redirections(line, self._cwd, environment):
            if path.startswith("/") and not path.startswith(("/dev/std", "/dev/fd/", "/dev/tcp/", "/dev/udp/")):
                requests += self.path(action, path)
        return requests + self._keys_named_in(line)

    def _keys_named_in(self, line: str) -> list[Request]:
        operands = [
            word
            for words in simple_commands(line)
            if words and words[0].rpartition("/")[2] in _READERS.split()
            for word in words[1:]
        ]
        paths = [word.replace("$HOME", "~", 1) for word in operands if word[:1] != "-"]
        existing = [path for path in paths if os.path.isfile(os.path.join(self._cwd, os.path.expanduser(path)))]
        return [request for path in existing for request in self.path("read", path)]
