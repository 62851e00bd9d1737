"""Cards, tabs and the connection, in a browser."""

import signal

import pytest
from card_holder import first_card, waiting_session
from harness import wait_for
from playwright.sync_api import expect
from web_page import button, visit

pytestmark = pytest.mark.tools

PHONE = {"width": 360, "height": 740}


def test_like_cards_name_their_sessions_and_cancel_ends_the_right_one(box, page):
    with (
        waiting_session(box, "cat ~/other/one.txt # a") as first,
        waiting_session(box, "cat ~/other/one.txt # b") as second,
    ):
        expect(page.locator(".card")).to_have_count(2)
        card = page.locator(".card", has=page.locator(".session", has_text="# b"))
        button(card, "Cancel the session").click()
        expect(page.get_by_role("dialog")).to_contain_text("# b")
        button(page, "End the session").click()
        assert second.wait() == 130 and first.poll() is None
        expect(page.locator(".card .session")).to_contain_text(first_card(box)["session"][-6:])


def test_a_session_is_ended_though_its_card_was_answered_meanwhile(box, page):
    with waiting_session(box, "cat ~/other/one.txt; sleep 60") as session:
        button(page, "Cancel the session").click()
        box.setup(f"stopline approve {first_card(box)['id']}")
        expect(page.locator(".card")).to_have_count(0)
        button(page, "End the session").click()
        assert session.wait(30) == 130


def test_eight_tabs_answer_and_outlive_the_first(page, web, holder):
    early = holder.ask()
    tabs = [page.context.new_page() for _ in range(7)]
    for tab in tabs:
        tab.goto(web.origin)
        expect(tab.locator(".card")).to_have_count(1)
    button(tabs[-1], "Allow once").click()
    assert wait_for(lambda: holder.answers.get(early.id)) == ("once", "web")
    page.close()
    holder.ask(target="/late")
    for tab in tabs:
        expect(tab.locator(".card h2")).to_have_text("Read /late")


def test_a_stopped_server_is_not_live(page, web):
    web.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#link")).to_have_text("Offline")
    web.process.send_signal(signal.SIGCONT)
    expect(page.locator("#link")).to_have_text("Live")


def test_an_old_link_does_not_cost_the_token(page, web):
    page.goto(f"{web.origin}/#token=old")
    visit(page, "Grants")
    page.reload()
    expect(page.get_by_text("There are no grants")).to_be_visible()


def test_a_command_keeps_its_lines_and_its_highlight_is_in_view(page, holder):
    command = "echo a\n" * 100 + "rm -rf build\necho 'a\\nb'"
    holder.ask(command=command, highlight=("rm", "-rf"))
    expect(page.locator("mark")).to_have_text(["rm", "-rf"])
    expect(page.locator("mark").first).to_be_in_viewport()
    assert page.locator(".card pre").inner_text() == command


def test_a_reset_of_260_files_has_a_true_heading_and_fits_one_screen(box, page):
    box.setup("for n in $(seq 260); do echo a > f$n; done; git add .; git commit -qm more; sed -i s/a/b/ f*")
    with waiting_session(box, "git reset --hard"):
        expect(page.locator(".card h2 .action")).to_have_text("At stake")
        expect(page.locator(".loss")).to_contain_text("260 files")
        for size in (page.viewport_size, PHONE):
            page.set_viewport_size(size)
            page.locator(".card").evaluate("card => card.scrollIntoView()")
            expect(button(page, "Deny")).to_be_in_viewport()


def test_on_a_phone_a_message_takes_no_room_from_a_button(page, holder):
    page.set_viewport_size(PHONE)
    for _ in range(4):
        holder.ask(target="/srv/" + "long/" * 40)
    expect(page.locator(".card")).to_have_count(4)
    bar = page.locator("footer").bounding_box()
    button(page, "Deny").first.click()
    expect(page.locator("#toast")).to_contain_text("Deny")
    assert page.locator("footer").bounding_box() == bar and page.locator("#toast").bounding_box()["y"] >= bar["y"]
    assert page.evaluate("y => document.elementFromPoint(40, y).closest('footer') !== null", bar["y"] + 20)
