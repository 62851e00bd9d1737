"""The control process's side of the copies that stand in for key files."""

import contextlib
import errno
import functools
import os
import socket

from ..approval import refusal_text
from ..classify.classifier import Classifier
from ..kernel.notify import Listener
from ..policy.model import Asker, Kind, Request
from ..state.file_secrets import FileSecrets, WouldExpose
from ..state.outside_logins import OutsideLogins
from ..state.shared_memory import Fact
from .questions import Answer, Question
from .subjects import CopyOf, DraftWanted, Restoring

_ASKING_SECONDS = 10
_MAX_ASKED_BYTES = 1 << 16


class CopyService:
    def __init__(self, classifier: Classifier, files: FileSecrets, logins: OutsideLogins, listener: Listener) -> None:
        self._classifier, self._files, self._logins, self._listener = classifier, files, logins, listener
        self._facts = classifier.view.shared.facts
        self._with_registry_logins = functools.cache(logins.with_registry_logins)  # Its helpers can be slow.

    def answer(self, question: Question) -> Answer | None:
        match subject := question.subject:
            case CopyOf():
                return Answer(question.call, {subject: os.fsdecode(self._copy(subject))})
            case Restoring():
                try:
                    return Answer(question.call, {subject: os.fsdecode(self.restored(subject))})
                except WouldExpose as error:
                    message = refusal_text.of_a_lost_write(subject.path, error)
                    return Answer(question.call, error=errno.EACCES, message=message)
        self._give_login(question.call)
        return None

    def restored(self, wanted: Restoring) -> bytes:
        content = self._files.restored(*wanted)
        if content != wanted.new:
            self._facts.note(Fact.HELD_A_SECRET, wanted.path)
        return content

    def start_of_draft(self, wanted: DraftWanted, content: bytes) -> bytes | None:
        """None if the session may as well write the real file."""
        path, is_read = wanted.path, wanted.flags & os.O_ACCMODE == os.O_RDWR
        if not self._facts.has(Fact.HELD_A_SECRET, path) and self._holds_nothing_new(path, wanted.identity):
            return None
        self._facts.note(Fact.HELD_A_SECRET, path)
        return content if wanted.shows_values else self._files.copy(path, wanted.key_style, content, is_held=is_read)

    def _copy(self, wanted: CopyOf) -> bytes:
        path, style, content, identity = wanted
        if style == "shell":
            from ..classify.shell_stand_in import stand_in

            environment = {"PATH": os.defpath, **self._classifier.environment}
            return stand_in(content, environment, self._classifier.view.policy.paths)
        if self._holds_nothing_new(path, identity):
            return content
        copy = self._files.copy(path, style, content)
        if self._files.has_held(path):
            self._facts.note(Fact.HELD_A_SECRET, path)
        if style == "forge" and path.endswith("/hosts.yml"):
            return os.fsencode(self._logins.with_keyring_tokens(os.fsdecode(copy)))
        if style == "registry":
            return os.fsencode(self._with_registry_logins(os.fsdecode(copy)))
        return copy

    def _holds_nothing_new(self, path: str, identity: tuple[int, int]) -> bool:
        request = Request(Kind.KEY, "read", path, "", identity=identity)
        return self._classifier.own_keys.reconsidered(request, Asker()).kind is not Kind.KEY

    def _give_login(self, call: int) -> None:
        own, given = socket.socketpair()
        with own, contextlib.suppress(OSError):
            with given:
                self._listener.give_descriptor(call, given.fileno(), 0)
            own.settimeout(_ASKING_SECONDS)
            asked = b""
            while not asked.endswith(b"\0") and len(asked) < _MAX_ASKED_BYTES and (part := own.recv(4096)):
                asked += part
            own.sendall(os.fsencode(self._logins.for_git(os.fsdecode(asked))))
