import pytest
from card_holder import holding, waiting_session
from harness import wait_for
from playwright.sync_api import expect
from web_page import VIEWS, button, visit, write_log

from stopline.approval import grant_store
from stopline.approval.named_grants import grant_for

pytestmark = pytest.mark.tools


def test_cards_come_and_go_live(page, web, holder):
    assert web.token not in page.url
    first = holder.ask(command="rm -rf build firm", highlight=("rm", "-rf"), loss=("3 untracked files",))
    second = holder.ask(kind="setup", choices=("once", "deny"), labels=(("once", "Enable"),))
    expect(page).to_have_title("(2) Stopline")
    expect(page.locator("mark")).to_have_text(["rm", "-rf"])
    expect(page.locator(".loss")).to_contain_text("3 untracked files")
    holder.close(first)
    button(page, "Enable").click()
    expect(page.get_by_text("No card is waiting")).to_be_visible()
    assert holder.answers[second.id] == ("once", "web")


def test_text_stays_text(page, holder):
    text = "<img src=x onerror=alert(1)> \u202etxt.exe\n$&"
    holder.ask(target=text, command=f"x {text}", reason=text, loss=(text,), also=(text,), highlight=("(", "<img"))
    expect(page.locator(".card pre")).to_have_text("x <img src=x onerror=alert(1)> \\u202etxt.exe\n$&")
    expect(page.locator("main img")).to_have_count(0)


def test_a_card_that_slides_under_the_pointer_takes_no_click(page, holder):
    first, second = holder.ask(), holder.ask(target="/second")
    expect(button(page, "Allow once").last).to_be_enabled()
    expect(page.locator(".card")).to_have_count(2)
    page.evaluate("""new MutationObserver(() => document.querySelector(".card .primary")?.click())
        .observe(document.getElementById("cards"), { childList: true })""")
    holder.close(first)
    expect(page.locator(".card")).to_have_count(1)
    button(page, "Deny").click()
    assert wait_for(lambda: holder.answers.get(second.id)) == ("deny", "web")


def test_the_keyboard_answers_and_a_second_enter_does_not(page, holder):
    first, second = holder.ask(), holder.ask()
    expect(page.locator(".card .primary[aria-disabled=false]")).to_have_count(2)
    for key in ["Tab"] * (len(VIEWS) + 1) + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".card")).to_have_count(1)
    expect(button(page, "Deny")).to_be_enabled()
    for key in ["Enter", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".card")).to_have_count(0)
    assert (holder.answers[first.id][0], holder.answers[second.id][0]) == ("once", "task")


def test_cancelling_a_session_asks_first(page, holder):
    card = holder.ask()
    button(page, "Cancel the session").click()
    page.keyboard.press("Enter")
    button(page, "Cancel the session").click()
    assert not holder.answers
    button(page, "End the session").click()
    assert wait_for(lambda: holder.answers.get(card.id)) == ("cancel", "web")


def test_without_the_token_or_the_server_the_page_says_so(page, web, holder):
    holder.ask()
    other = page.context.browser.new_page()
    other.goto(web.origin)
    expect(other.get_by_text("This tab has no valid token")).to_be_visible()
    expect(page.locator(".card")).to_have_count(1)
    expect(other.locator(".card")).to_have_count(0)
    other.close()
    web.process.kill()
    expect(page.locator("#link")).to_have_text("Offline")
    expect(page.locator(".card")).to_have_count(0)


def test_permissions_are_paged_and_filtered(box, page, holder):
    write_log(holder, [{"target": f"/old/{number}", "answer": "once"} for number in range(120)])
    with holding(box.project, agent="codex") as later, holding(box.other) as elsewhere:
        write_log(later, [{"target": "/new", "kind": "key", "answer": "deny", "verdict": "deny", "answerer": "web"}])
        write_log(elsewhere, [{"target": "/elsewhere", "answer": "task"}])
    visit(page, "Permissions")
    rows = page.locator(".entry .what")
    button(page, "Show older").click()
    expect(rows).to_have_text(["Read /new", *(f"Read /old/{number}" for number in reversed(range(120)))])
    for label, value in (("Answer", "deny"), ("Kind", "key"), ("Session", later.info.id)):
        page.get_by_label(label, exact=True).select_option(value)
        expect(page.locator(".entry .badge")).to_have_text(["Denied"])
        page.get_by_label(label, exact=True).select_option("")
        expect(rows).to_have_count(100)
    page.get_by_label("Search").fill("OLD/119")
    expect(rows).to_have_text(["Read /old/119"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Workspace", exact=True).select_option(label="~/other")
    expect(page.locator(".entry .badge")).to_have_text(["For the task"])


def test_removing_a_grant_tells_running_sessions(page, holder):
    gone, kept = (grant_store.save(grant_for("read", place, always=True)) for place in ("/srv/a", "/srv/b"))
    visit(page, "Grants")
    button(page, "Remove read /srv/a").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    assert grant_store.stored_grants() == [kept] and holder.revoked == [gone.id]


def test_rules_show_their_source_and_a_broken_file_is_named(box, page):
    box.configure('permission:\n  external_directory:\n    "~/notes/**": allow\n')
    (box.project / ".stopline.yaml").write_text('permission: {edit: {"vendor/**": deny}}')
    visit(page, "Rules")
    expect(page.get_by_role("row", name="~/notes/**")).to_contain_text("~/.config/stopline/config.yaml:3")
    expect(page.locator("h2:has-text('can only tighten') + table")).to_contain_text("vendor/**")
    box.configure("permision: {}")
    page.reload()
    expect(page.locator("#view .notice")).to_contain_text("config.yaml:1")


def test_picking_a_profile(box, page):
    visit(page, "Profiles")
    page.get_by_role("radio", name="yolo").check()
    expect(button(page, "Use in all projects")).to_be_disabled()
    page.get_by_role("radio", name="investor").check()
    expect(page.get_by_role("row", name="Edit the workspace")).to_contain_text("ask now: go")
    button(page, "Use in all projects").click()
    expect(page.get_by_role("radio", name="investor Selected")).to_be_checked()
    assert "* investor" in box.setup("stopline policy profiles")


def test_every_view_fits_a_narrow_screen(box, page, holder):
    long = "/srv/" + "long" * 80
    holder.ask(target=long, command=f"cat {long}", place=long, loss=(long,))
    write_log(holder, [{"target": long, "answer": "routine"}])
    grant_store.save(grant_for("read", long[:200], always=True))
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator(".card")).to_have_count(1)
    for view in VIEWS:
        visit(page, view)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth"), view


def test_a_real_session_is_answered(box, page):
    with waiting_session(box) as session:
        expect(page.locator(".card h2")).to_contain_text("~/other/one.txt")
        button(page, "Allow once").click()
        assert session.communicate()[0] == "outside-one\n"
    visit(page, "Permissions")
    expect(page.locator(".entry .what").last).to_have_text("bash -c cat ~/other/one.txt")
    page.get_by_label("Show", exact=True).select_option("card")
    expect(page.locator(".entry .badge")).to_have_text(["Once"])


def test_changes_and_undo(box, page):
    assert box.run("echo second >> notes.txt; echo new > made.txt; rm src/app.py").status == 0
    visit(page, "Changes")
    expect(page.locator(".entry .what")).to_have_text(["made.txt", "notes.txt", "src/app.py"])
    page.get_by_text("notes.txt", exact=True).click()
    expect(page.locator(".diff .added").last).to_have_text("+second")
    button(page, "Undo this").click()
    button(page.get_by_role("dialog"), "Undo").click()
    expect(page.locator("#toast")).to_have_text("1 change undone.")
    assert (box.project / "notes.txt").read_text() == "first\n" and (box.project / "made.txt").exists()
    button(page, "Undo all").click()
    button(page.get_by_role("dialog"), "Undo").click()
    expect(page.locator("#toast")).to_have_text("2 changes undone.")
    assert box.setup("git status --short") == ""
