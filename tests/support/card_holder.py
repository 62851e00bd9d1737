"""A registered session that holds cards in its inbox, with no sandbox behind it. Also real sessions that wait."""

import contextlib
import json
import os
import subprocess
import time

from harness import STOPLINE, wait_for

from stopline.approval import control_socket
from stopline.approval.card import Card
from stopline.approval.inbox import Inbox
from stopline.audit import sessions


class Holder:
    def __init__(self, workspace, agent="claude", origin="user"):
        workspace = str(workspace)
        self.info = sessions.SessionInfo(
            sessions.new_id(), time.time(), workspace, workspace, [agent], agent, "default", "auto", origin
        )
        self._lock = sessions.register(self.info)
        inbox = Inbox(self.info)
        self.surfaces = [inbox]
        self.answers = {}
        self.granted = []
        self.revoked = []
        operations = {"allow": lambda grant: self.granted.append(grant), "revoke": lambda id: self.revoked.append(id)}
        operations["grants"] = lambda: []
        self._cleanup = contextlib.ExitStack()
        control_socket.serve(self.info, {**inbox.operations, **operations}, self._cleanup)

    def ask(self, **fields):
        card = Card(
            id=os.urandom(4).hex(),
            session=self.info.id,
            kind="external",
            action="read",
            target="/srv/data/one.txt",
            program="cat",
            command="cat /srv/data/one.txt",
            cwd=self.info.cwd,
            reason="it is outside the workspace",
            choices=("once", "task", "always", "deny", "cancel"),
            place="/srv/data",
            workspace=self.info.cwd,
            raised=time.time(),
        )._replace(**fields)
        for surface in self.surfaces:
            surface.show(card, lambda answer, by: self.close(card, answer, by))
        return card

    def close(self, card, answer="", by="test"):
        given = answer, by
        if self.answers.setdefault(card.id, given) is not given:
            return False
        for surface in self.surfaces:
            surface.withdraw(card, answer)
        return True

    def end(self):
        if self._lock is not None:
            self._cleanup.close()
            os.close(self._lock)
            self._lock = None


@contextlib.contextmanager
def started(box, *arguments, **env):
    """The real `stopline` in the background."""
    with subprocess.Popen(
        [STOPLINE, *arguments],
        cwd=box.project,
        env={**box.env, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def waiting_session(box, script="cat ~/other/one.txt", *flags):
    return started(box, "run", "--wait", "30", *flags, "--", "bash", "-c", script)


def listed_cards(box):
    return json.loads(box.setup("stopline inbox --json"))


def first_card(box):
    return wait_for(lambda: listed_cards(box))[0]


@contextlib.contextmanager
def holding(workspace, **options):
    holder = Holder(workspace, **options)
    try:
        yield holder
    finally:
        holder.end()
