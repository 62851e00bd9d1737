"""`stopline inbox`, `approve` and `deny`."""

import json
import os

import click

from ..approval.inbox import answer_card, waiting_cards
from ..base.text import printable


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the waiting cards as one JSON list.")
def inbox(as_json: bool) -> None:
    """Show the cards that wait in any session. In a terminal the list is live, and takes answers."""
    if as_json:
        click.echo(json.dumps([entry.as_json() for entry in waiting_cards()]))
    elif os.isatty(0) and os.isatty(1):
        from ..ui.terminal.inbox import show_live

        show_live()
    else:
        _print_list()


def _print_list() -> None:
    entries = waiting_cards()
    for session, card in entries:
        asked = f"{session.agent}: {card.action} {card.target}"
        click.echo(printable(f"{card.id}  {card.kind}  session {session.label}  {asked}"))
    if not entries:
        click.echo("No card is waiting.", err=True)


@click.command()
@click.argument("card_id", metavar="ID")
@click.argument("answer", default="once")
def approve(card_id: str, answer: str) -> None:
    """Answer a waiting card with one of its choices. ANSWER is `once` unless given."""
    _answer(card_id, answer)


@click.command()
@click.argument("card_id", metavar="ID")
def deny(card_id: str) -> None:
    """Refuse a waiting card."""
    _answer(card_id, "deny")


def _answer(card_id: str, answer: str) -> None:
    card = answer_card(card_id, answer, "inbox").card
    click.echo(printable(f"{answer}: {card.action} {card.target}"))
