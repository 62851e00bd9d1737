"""The views other than the inbox, in a browser."""

import contextlib
import time
from pathlib import Path

import pytest
from card_holder import first_card, holding, waiting_session
from playwright.sync_api import expect
from web_page import button, visit, write_log

from stopline.approval import grant_store
from stopline.approval.named_grants import grant_for
from stopline.audit.log import Log

pytestmark = pytest.mark.tools


def entry(page, text):
    return page.locator(".entry", has=page.locator("summary", has_text=text))


def choose(page, label, value):
    page.get_by_label(label, exact=True).select_option(value)


def undo(page, label):
    button(page, label).click()
    button(page.get_by_role("dialog"), "Undo").click()


def test_undo_goes_on_after_a_reload_and_the_list_shows_what_became_of_each_change(box, page):
    box.run("echo second >> notes.txt; echo new > made.txt; echo more >> src/app.py; mv src lib")
    visit(page, "Changes")
    entry(page, "notes.txt").click()
    undo(page, "Undo this")
    expect(page.locator(".entry:has(.state)")).to_have_count(1)
    page.reload()
    expect(entry(page, "notes.txt").locator(".state")).to_have_text("Undone")
    (box.project / "lib/app.py").write_text("mine\n")
    undo(page, "Undo all")
    expect(page.locator(".state")).to_have_text(["Undone", "Left alone", "Undone", "Undone"])
    expect(entry(page, "app.py")).to_contain_text("it has changed since")
    assert box.setup("git status --short; cat src/app.py") == " M src/app.py\nmine\n"


def test_each_row_of_a_move_over_a_file_has_its_own_diff(box, page):
    box.run("mv src/app.py notes.txt; echo more >> notes.txt; mkdir node_modules; touch 'node_modules/<b>'")
    visit(page, "Changes")
    expect(page.locator("tbody td")).to_have_text(
        ["node_modules", "1 file, by touch", "created", "node_modules/<b>", "touch"]
    )
    for action in ("deleted", "moved"):
        entry(page, action).locator("summary").click()
    expect(entry(page, "deleted").locator(".added, .removed")).to_have_text(
        ["--- a/notes.txt", "+++ /dev/null", "-first"]
    )
    expect(entry(page, "moved").locator(".added, .removed")).to_have_text(
        ["--- a/src/app.py", "+++ b/notes.txt", "+more"]
    )


def test_a_typo_in_the_settings_neither_blanks_a_diff_nor_shows_a_key(box, page):
    box.configure("keys: ['**/vault.txt']\n")
    (box.project / "vault.txt").write_text("hidden words\n")
    box.run("echo second >> notes.txt; rm vault.txt", ["once"])
    box.configure("keys: ['**/vault.txt']\npermision: {}\n")
    visit(page, "Changes")
    for name in ("notes.txt", "vault.txt"):
        entry(page, name).locator("summary").click()
    expect(entry(page, "notes.txt").locator(".added").last).to_have_text("+second")
    expect(entry(page, "vault.txt").locator(".removed").last).to_have_text("-***")


def test_changes_and_grants_follow_a_running_session(box, page):
    visit(page, "Changes")
    with waiting_session(box, "echo a > a.txt; cat ~/other/one.txt; echo b >> a.txt; echo c > c.txt; read") as session:
        entry(page, "a.txt").click()
        other = page.context.new_page()
        other.goto(page.url.replace("#changes", "#grants"))
        expect(other.get_by_text("There are no grants")).to_be_visible()
        card = first_card(box)
        box.setup(f"stopline approve {card['id']} task")
        expect(page.locator(".entry .what")).to_have_text(["a.txt", "c.txt"])
        expect(page.locator(".diff .added").last).to_have_text("+b")
        expect(other.get_by_role("row", name="task read ~/other")).to_contain_text(card["session"][-6:])
        other.get_by_role("button", name="Remove").click()
        expect(other.get_by_text("There are no grants")).to_be_visible()
        assert box.setup("stopline grants --json") == "[]\n"
        expect(page.locator(".bar")).to_contain_text("still runs")
        session.communicate("\n")
        expect(page.locator(".bar")).not_to_contain_text("still runs")


def test_a_turn_is_undone_while_the_session_runs(box, page):
    visit(page, "Changes")
    with waiting_session(box, "echo one > a.txt; read; echo two > a.txt; echo b > b.txt; read") as session:
        expect(page.locator(".entry .what")).to_have_text(["a.txt"])
        box.setup("stopline checkpoint '<b>second</b> turn'")
        print(file=session.stdin, flush=True)
        expect(page.get_by_label("Since")).to_contain_text("<b>second</b> turn")
        page.get_by_label("Since").select_option(index=1)
        expect(page.locator(".entry .badge")).to_have_text(["changed", "created"])
        page.reload()
        entry(page, "a.txt").click()
        expect(page.locator(".diff .removed").last).to_have_text("-one")
        undo(page, "Undo all")
        expect(page.get_by_text("changed no files since checkpoint 1")).to_be_visible()
        assert box.setup("git status --short; cat a.txt") == "?? a.txt\none\n"
        session.communicate("\n")


def test_a_double_click_removes_one_grant(page):
    *kept, _ = (grant_store.save(grant_for("read", f"/srv/{name}", always=True)) for name in "abc")
    visit(page, "Grants")
    button(page, "Remove read /srv/c").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.mouse.down(), page.mouse.up()
    expect(button(page, "Remove read /srv/b")).to_be_enabled()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(2)
    assert grant_store.stored_grants() == kept


def test_a_reload_and_a_new_tab_keep_the_project_and_the_filters(box, page, web, holder):
    with holding(box.other) as elsewhere:
        write_log(elsewhere, [{"target": f"/{name}", "answer": "once"} for name in ("a&b?c", "d")])
    visit(page, "Permissions")
    page.get_by_label("Workspace", exact=True).select_option(label="~/other")
    choose(page, "Answer", "once")
    page.get_by_label("Search").press_sequentially("a&b?c", delay=100)
    page.reload()
    other = page.context.new_page()
    other.goto(web.origin)
    visit(other, "Permissions")
    for tab in (page, other):
        expect(tab.locator(".entry .what")).to_have_text(["Read /a&b?c"])
        expect(tab.get_by_label("Answer", exact=True)).to_have_value("once")


def test_sessions_that_overlap_are_listed_newest_first(box, page, holder):
    with holding(box.project) as later, contextlib.ExitStack() as stack:
        logs = [stack.enter_context(contextlib.closing(Log(each.info))) for each in (holder, later)]
        for number in range(4):
            logs[number % 2].write({"event": "connect", "target": f"host{number}"})
            time.sleep(0.002)
    visit(page, "Permissions")
    expect(page.locator(".entry .what")).to_have_text(["host3", "host2", "host1", "host0"])


def test_search_finds_what_rows_show_and_nothing_else(box, page, holder):
    hidden = {"cwd": str(box.project), "id": "unseen", "place": "/unseen"}
    write_log(holder, [{"target": f"{box.other}/one.txt", **hidden}, {"target": "/b", "command": "tar x", **hidden}])
    visit(page, "Permissions")
    one = ["Read ~/other/one.txt"]
    for text, rows in (
        ("read ~/OTHER", one),
        ("unseen", []),
        (str(box.other), one),
        ("proj", []),
        ("tar x", ["Read /b"]),
    ):
        page.get_by_label("Search").fill(text)
        expect(page.locator(".entry .what")).to_have_text(rows)


def test_a_refused_command_did_not_go_ahead_and_allowed_lists_what_did(box, page):
    box.run("echo x >> notes.txt")
    box.run("git reset --hard")
    visit(page, "Permissions")
    expect(entry(page, "git reset --hard").locator(".badge", has_text="Denied")).to_be_visible()
    expect(entry(page, "git reset --hard").locator(".badge", has_text="Went ahead")).to_have_count(0)
    choose(page, "Answer", "allow")
    expect(page.locator(".entry .badge", has_not_text="Went ahead")).to_have_count(0)
    expect(page.locator(".entry .what", has_text="Changed ~/proj/notes.txt")).to_be_visible()


def test_a_card_has_one_row_while_it_waits_once_answered_and_after_a_kill(box, page, holder):
    asked = [{"event": "asked", "id": name, "target": f"/{name}", "verdict": "ask"} for name in "ab"]
    write_log(holder, [*asked, {"id": "a", "target": "/a", "answer": "once"}])
    visit(page, "Permissions")
    expect(page.locator(".entry .badge")).to_have_text(["Once", "Waiting"])
    choose(page, "Show", "card")
    holder.end()
    expect(page.locator(".entry .badge")).to_have_text(["Once", "No answer"])


def test_damaged_lines_cost_only_their_own_rows(page, holder):
    write_log(holder, [{"target": "/a"}, {"target": "/b"}])
    log = Path(holder.info.folder, "log.jsonl")
    log.write_text(log.read_text().replace("\n", '\n{"seq":\n{"seq":2,"event":"card","time":5}\n', 1))
    visit(page, "Permissions")
    expect(page.locator(".entry .what")).to_have_text(["Read /b", "Read /a"])
    expect(page.locator("#view .notice")).to_contain_text(f"stopline log --verify {holder.info.id[-6:]}")


def test_long_paths_are_shown_whole(box, page):
    folder = "deep/" + "long-folder/" * 14
    box.run(f"mkdir -p {folder}; touch {folder}one {folder}two")
    page.set_viewport_size({"width": 360, "height": 740})
    for view in ("Changes", "Permissions"):
        visit(page, view)
        path = page.locator(".what:not(.is-command)", has_text="long-folder/two")
        assert path.evaluate("box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight")


def test_profiles_previews_what_it_selects_and_names_what_is_broken(box, page):
    own = box.home / ".config/stopline/policies"
    own.mkdir()
    (own / "blind.md").write_text("permission: {read: deny}\n")
    (own / "blinder.md").write_text("permission: {read: {'**': deny}}\n")
    (own / "broken.md").write_text("level: hihg\n")
    (box.project / ".stopline.yaml").write_text("profile: investor\n")
    visit(page, "Profiles")
    expect(page.locator("#view .notice.bad")).to_contain_text("broken.md:1")
    expect(page.locator("#view .notice", has_text="~/proj")).to_contain_text("names investor")
    expect(page.get_by_role("row", name="Edit the workspace").locator(".badge")).to_have_text("go")
    for name, outside in (("blind", "deny"), ("blinder", "ask, or by rule")):
        page.get_by_role("radio", name=f"{name} auto").check()
        expect(page.get_by_role("row", name="Read files outside").locator(".badge")).to_have_text(outside)
        expect(page.get_by_role("row", name="Read the workspace").locator(".badge")).to_have_text("deny")


def test_an_untrusted_allow_is_shown_as_held_back_until_it_is_trusted(box, page):
    (box.project / ".stopline.yaml").write_text("permission: {network: {example.invalid: allow}}\n")
    visit(page, "Rules")
    verdict = page.get_by_role("row", name="example.invalid").locator(".badge")
    expect(verdict).to_have_text("held back")
    box.setup("stopline trust")
    expect(verdict).to_have_text("allow")
