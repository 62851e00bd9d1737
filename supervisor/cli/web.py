"""`stopline web`."""

import contextlib
import os
import signal
import stat

import click

from ..base.text import printable
from ..ui.web.launch import open_browser, serving


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="A port on 127.0.0.1. Any free one unless given."
)
@click.option("--open/--no-open", "opens", default=True, help="Open the page in a browser, if there is a desktop.")
def web(port: int, opens: bool) -> None:
    """Serve a local page with the waiting cards, past requests, grants, rules, profiles and changes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), serving(port) as page:
        if stat.S_ISREG(os.fstat(1).st_mode):  # Such as nohup.out in a project, which its sessions can read.
            click.echo(printable(f"The link is secret, so it is not written to a file. Open {page.redirect_file}"))
        else:
            click.echo(f"Open {page.link}\nKeep the link to yourself. Ctrl-C stops the page.")
        if opens:
            open_browser(page)
        while True:
            page.server.handle_request()
