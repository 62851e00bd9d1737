"""The page together with a desktop, a phone and a real agent."""

import contextlib
import json
import subprocess

import jeepney
import pytest
from card_holder import waiting_session
from engine_rig import HEADLESS, Rig
from harness import STOPLINE, wait_for
from jeepney.io.blocking import open_dbus_connection
from playwright.sync_api import expect
from telegram_mock import TOKEN, Telegram
from web_page import button, serving, visit

from stopline.ui.phone import pairing
from stopline.ui.phone.telegram import Bot

_DESKTOP_ENTRY = """[Desktop Entry]
Type=Application
Name=Browser
Exec={program} %u
MimeType=text/html;
"""

# With no service folders, so that it starts none of this machine's programs.
_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""


@pytest.mark.tools
def test_xdg_open_leads_the_default_browser_to_a_live_page(box, browser, holder):
    program, told = box.root / "browser", box.root / "told"
    program.write_text(f'#!/bin/sh\necho "$@" > {told}.new; mv {told}.new {told}')
    program.chmod(0o755)
    (box.home / ".local/share/applications").mkdir(parents=True)
    (box.home / ".local/share/applications/browser.desktop").write_text(_DESKTOP_ENTRY.format(program=program))
    (box.home / ".config/mimeapps.list").write_text("[Default Applications]\ntext/html=browser.desktop\n")
    card = holder.ask()
    # xdg-open falls back on $BROWSER where no tool tells it a file's type.
    with serving(box, DISPLAY=":none", BROWSER=str(program)) as web, browser.new_page() as page:
        wait_for(told.exists)
        address = told.read_text().strip()
        assert web.token not in address
        page.goto(address if address.startswith("file:") else f"file://{address}", wait_until="commit")
        button(page, "Allow once").click()
        assert wait_for(lambda: holder.answers.get(card.id)) == ("once", "web")


@pytest.fixture
def bus_address(box):
    (box.root / "bus.conf").write_text(_BUS)
    command = ["dbus-daemon", f"--config-file={box.root}/bus.conf", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        yield daemon.stdout.readline().strip()
        daemon.terminate()


def next_notification(bus):
    """Serves org.freedesktop.Notifications until one comes. Returns its summary and body."""
    replies = {
        "GetServerInformation": ("ssss", ("test", "test", "1", "1.2")),
        "GetCapabilities": ("as", (["body", "body-markup"],)),
        "Notify": ("u", (1,)),
    }
    while True:
        call = bus.receive(timeout=30)
        if (method := call.header.fields.get(jeepney.HeaderFields.member)) in replies:
            bus.send(jeepney.new_method_return(call, *replies[method]))
        if method == "Notify":
            return call.body[3:5]


@pytest.mark.tools
def test_a_waiting_card_reaches_the_desktop_and_is_answered_on_the_page(box, page, bus_address):
    (box.other / "<b>\\n.txt").write_text("marked\n")
    box.env["DBUS_SESSION_BUS_ADDRESS"] = bus_address
    with open_dbus_connection(bus_address) as bus:
        bus.send_and_get_reply(jeepney.message_bus.RequestName("org.freedesktop.Notifications"))
        with waiting_session(box, r"cat ~/other/'<b>\n.txt'") as session:
            assert next_notification(bus) == ("Stopline: a card is waiting", f"cat: read {box.other}/&lt;b&gt;\\n.txt")
            button(page, "Allow once").click()
            assert session.communicate()[0] == "marked\n"


@pytest.mark.tools
def test_the_phone_and_the_page_race_and_only_the_first_answer_counts(box, page):
    with contextlib.ExitStack() as stack:
        telegram = Telegram()
        stack.callback(telegram.stop)
        pairing.pair(Bot(telegram.url, TOKEN), lambda name, code: telegram.say(f"/start {code}"))
        telegram.messages.clear()
        held = []
        page.route("**/api/answer", lambda route: held.append(route))
        (box.other / "three.txt").write_text("outside-three\n")
        session = stack.enter_context(waiting_session(box, "cd ~/other; cat one.txt two.txt three.txt; read"))

        def both_press(number, name):
            """The page's Allow is on its way, and the phone's Deny is ready."""
            button(page.locator(".card", has=page.locator("h2", has_text=name)), "Allow once").click()
            wait_for(lambda: page.title() and held[number:] and telegram.messages[number:])
            return held[number], telegram.messages[number]["buttons"]["Deny"]

        click, deny = both_press(0, "one.txt")
        telegram.press(deny)
        wait_for(lambda: not telegram.messages[0]["buttons"])
        click.continue_()
        expect(page.locator("#toast .bad")).to_contain_text("it was answered")

        click, deny = both_press(1, "two.txt")
        click.continue_()
        wait_for(lambda: not telegram.messages[1]["buttons"])
        late = telegram.press(deny)
        assert "no longer" in wait_for(lambda: telegram.toasts.get(late))

        click, deny = both_press(2, "three.txt")
        telegram.press(deny)
        click.continue_()
        output = session.communicate("\n")[0]
    cards = map(json.loads, box.setup("stopline log --json --event card").splitlines())
    phone_won, page_won = ("deny", "phone (Owner)"), ("once", "web")
    last = page_won if "outside-three" in output else phone_won
    assert [(card["answer"], card["answerer"]) for card in cards] == [phone_won, page_won, last]
    assert output.startswith("outside-two\n")


@pytest.mark.engines
def test_a_real_agents_card_is_answered_and_its_change_undone(box, page):
    with contextlib.closing(Rig(box, "claude")) as rig:
        rig.script(rig.shell("echo copying\ncat ~/other/one.txt | tee copy.txt"))
        command = [*rig.inside.split(), STOPLINE, "run", "--wait", "90", "--", *HEADLESS["claude"].split()]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, cwd=box.project, env=box.env, stdin=quiet, stdout=quiet) as agent:
            expect(page.locator(".card .session")).to_contain_text("claude -p go", timeout=90_000)
            assert page.locator(".card pre").inner_text().startswith("echo copying\ncat ")
            button(page, "Allow once").click()
        assert agent.returncode == 0 and "outside-one" in rig.heard()
    visit(page, "Changes")
    button(page, "Undo all").click()
    button(page.get_by_role("dialog"), "Undo").click()
    expect(page.locator(".entry", has_text="copy.txt")).to_contain_text("Undone")
    assert not (box.project / "copy.txt").exists()
