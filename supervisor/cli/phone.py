"""`stopline phone`."""

import sys
import time

import click

from ..base.errors import StoplineError
from ..base.text import printable
from ..ui.phone import pairing
from ..ui.phone.telegram import API, Bot


@click.group()
def phone() -> None:
    """Answer cards from a phone, through a Telegram bot of your own."""


@phone.command()
@click.option("--api", default=API, show_default=True, metavar="URL", help="The address of the Bot API server.")
def pair(api: str) -> None:
    """Pair a bot, and become its one owner. The token is asked for, or read from stdin."""
    if paired := pairing.load_pairing():
        raise StoplineError(f"@{paired.bot_name} is paired already; run `stopline phone unpair` first")
    token = click.prompt("Token from @BotFather", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline(1000)

    def invite(name: str, code: str) -> None:
        click.echo(printable(f"On your phone, open https://t.me/{name}?start={code} and press Start,"))
        click.echo(printable(f"or send this code to @{name} within five minutes: {code}"))

    made = pairing.pair(Bot(api.rstrip("/"), token.strip()), invite)
    click.echo(printable(f"Paired with {made.owner_name}. Sessions that start from now on send their cards there."))


@phone.command()
def status() -> None:
    """Show the pairing, and check that Telegram accepts its token."""
    paired = pairing.load_pairing()
    if paired is None:
        click.echo("No bot is paired. Run `stopline phone pair`.")
        return
    click.echo(printable(f"@{paired.bot_name} is paired with {paired.owner_name} (user {paired.owner})."))
    if trouble := pairing.read_store(pairing.phone_file("trouble.json")):
        click.echo(printable(f"Latest failure, {time.ctime(trouble['time'])}: {trouble['message']}"))
    paired.bot.call("getMe")
    click.echo("Telegram accepts the token.")


@phone.command()
def unpair() -> None:
    """Forget the bot. Running sessions stop using it at once."""
    click.echo("Unpaired. To revoke the token too, ask @BotFather." if pairing.unpair() else "No bot was paired.")
