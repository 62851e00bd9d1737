"""Putting placeholders in place of the secrets in what a tool returns. It stops accidents, not code that encodes."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..base.secrets import PRIVATE_KEY_HEADING, looks_random, secret_parts, token_spans
from ..base.text import printable, with_texts
from ..base.threads import Lazy
from ..classify.key_files import learn_values
from ..classify.workspace_view import read_exactly
from ..policy.paths import MAX_COPY_BYTES
from ..state.file_secrets import FileSecrets
from ..state.known_secrets import KnownSecrets
from ..state.live_policy import LivePolicy
from ..syntax.secret_values import is_called_secret, is_made_up

MAX_FOUND_TOKENS = 1000  # Those after them get a placeholder too, but one that never becomes its value again.
_SOURCE = "a tool's result"
_KEY_BODY = re.compile(PRIVATE_KEY_HEADING + r"(?:(?!-----).){0,16384}+", re.DOTALL)
# The heading of a file's diff, or a line as in a .env file.
_ASSIGNMENT = re.compile(
    r"""(?m)^(?:diff --git a/(\S++)|[-+ ]?(?:export )?([A-Z][A-Z0-9_]*+)=["']?([^\s"'`$]{8,}+)["']?\r?$)"""
)
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9][A-Za-z0-9+/]{57,}+")


class Concealer:
    def __init__(self, secrets: KnownSecrets, view: LivePolicy) -> None:
        self._secrets, self._view, self._found = secrets, view, 0
        self.learn = Lazy(self._read_key_files)

    def _read_key_files(self) -> FileSecrets:
        learn_values(files := FileSecrets(self._secrets), self._view.policy.paths)
        return files

    def whole(self, result: Any) -> Any:
        """For what JSON holds, at any depth."""
        return with_texts(result, self.text)

    def text(self, text: str) -> str:
        self.learn()
        content = text.encode(errors="surrogatepass")
        if (concealer := self._secrets.concealer).found_in(content):
            text = concealer.replace(content).decode(errors="surrogatepass")
        pieces: list[str] = []
        done = 0
        for start, end in sorted([*token_spans(text), *_lines_of_private_keys(text), *self._assigned(text)]):
            if start >= done:
                pieces += (text[done:start], self._placeholder(text[start:end]))
                done = end
        return "".join([*pieces, text[done:]])

    def _assigned(self, text: str) -> Iterator[tuple[int, int]]:
        """A value that has since been replaced or deleted is in no table, and git's history still shows it."""
        paths, is_in_a_key = self._view.policy.paths, False
        for line in _ASSIGNMENT.finditer(text):
            file, name, value = line.groups()
            if file:
                key = paths.labels(f"{paths.layout.workspace or ''}/{file}").key
                is_in_a_key = key is not None and key.style in ("env", "values")
            elif (is_in_a_key or looks_random(value)) and is_called_secret(name, value):
                yield from ((line.start(3) + start, line.start(3) + end) for start, end in secret_parts(name, value))

    def loss_by(self, written: str, paths: Iterable[str]) -> str:
        """Why this text must not go into these files, if so. The model took a placeholder for what they hold."""
        shown = self._secrets.placeholders_in(written.encode(errors="surrogatepass"))
        for path in paths if shown else ():
            content = read_exactly(path, MAX_COPY_BYTES) or b""
            for secret in shown:
                if secret.is_distinctive and os.fsencode(secret.value) in content:
                    return printable(
                        f"stopline: {path} holds the real value of {secret.name}, which you were shown as "
                        f"{secret.placeholder}. That must not take its place, and will not be found there. Edit around "
                        "the value, or replace its line without quoting it."
                    )
        return ""

    def _placeholder(self, token: str) -> str:
        if is_made_up(token) or self._secrets.with_placeholder(os.fsencode(token)):
            return token
        if self._found >= MAX_FOUND_TOKENS:
            return self._secrets.placeholder(token)
        self._found += 1
        return self._secrets.add("a token", token, _SOURCE, is_held=False).placeholder


def _lines_of_private_keys(text: str) -> Iterator[tuple[int, int]]:
    """Each line by itself, since a diff or a tool may put something before it."""
    for body in _KEY_BODY.finditer(text):
        yield from (line.span() for line in _KEY_LINE.finditer(text, *body.span()))
