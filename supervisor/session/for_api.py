"""The process that supervises one session for the Python API, so that the caller's own is never forked or changed.

It gets a `Start`, then answers and orders to end. It sends `Begun` or an error, cards, and at last `Ended`.
"""

import os
import socket
from concurrent.futures import Future
from typing import Any, NamedTuple, NoReturn

from ..approval.card import Card
from ..audit.sessions import new_id
from ..base.errors import FAILURE_STATUS, StoplineError
from ..base.threads import in_thread
from ..broker.questions import Link
from ..kernel import requirements
from .plan import Options, make_plan


class Start(NamedTuple):
    options: Options
    has_callback: bool


class CallbackResult(NamedTuple):
    card: str
    answer: str
    failure: str = ""


class End(NamedTuple):
    status: int
    why: str


class Begun(NamedTuple):
    session: str


class Ended(NamedTuple):
    status: int
    decisions: list[dict[str, Any]]


def main(descriptor: int) -> NoReturn:
    os.set_inheritable(descriptor, False)
    link = Link(socket.socket(fileno=descriptor))
    outcome: Ended | StoplineError
    try:
        outcome = _supervise(link)
    except StoplineError as error:
        outcome = error
    try:
        link.send(outcome)
    finally:
        os._exit(0)


def _supervise(link: Link) -> Ended:
    from .report import decisions
    from .session import Session, run

    messages = iter(link)
    options, has_callback = next(messages)
    requirements.landlock_version()
    answers: dict[str, Future[str]] = {}

    def ask(card: Card) -> str:
        answer = answers[card.id] = Future()
        link.send(card)
        return answer.result()

    def obey() -> None:
        for message in messages:
            if isinstance(message, End):
                session.end(*message)
            elif message.failure:
                answers.pop(message.card).set_exception(RuntimeError(message.failure))
            else:
                answers.pop(message.card).set_result(message.answer)
        session.end(FAILURE_STATUS, "the program that started it has gone")

    plan = make_plan(options := options._replace(approver=ask) if has_callback else options)
    if plan.program is None:
        link.send(Begun(new_id()))
        return Ended(run(options), [])
    session = Session(options, plan)
    in_thread(obey)
    _let_go_of({*options.streams[:2]} - {options.streams[2]})
    link.send(Begun(session.info.id))
    return Ended(session.wait(), decisions(session.info))


def _let_go_of(streams: set[int]) -> None:
    """A pipe must end when the command closes it."""
    with open(os.devnull, "r+b") as null:
        for stream in streams:
            os.dup2(null.fileno(), stream)
