"""The stop line and destructive commands, at the exec trap."""

import pytest


def test_several_files_behind_a_glob_are_one_card_that_opens_nothing_for_reading(box):
    result = box.run("rm ~/other/o*.txt ~/other/t*.txt; true", ["once"])
    assert (result.kinds, list(box.other.iterdir())) == (["stop_line"], [])
    box.setup("echo private > ~/other/one.txt")
    result = box.run("echo ~/other/*; cat ~/other/one.txt; rm ~/other/*.txt; true", ["once"])
    assert (result.kinds, "private" in result.stdout) == (["stop_line", "external"], False)


def test_the_card_of_an_exec_names_the_command_and_not_the_shell_that_starts_it(box):
    (card,) = box.run("true; rm ~/other/one.txt; true").cards
    assert (card["program"], card["command"]) == ("rm", f"rm {box.other}/one.txt")


def test_a_tree_outside_goes_with_one_card(box):
    box.setup("git clone -q . ~/other/repo; touch ~/other/repo/.envrc")
    result = box.run("rm -rf ~/other/repo", ["once"])
    assert (result.kinds, (box.other / "repo").exists()) == (["stop_line"], False)


@pytest.mark.parametrize(
    ("script", "kinds"),
    [
        ("echo 'rm ~/other/*.txt' > tidy; sh tidy", ["stop_line"]),
        ("find ~/other -name '*.txt' -delete", ["stop_line"]),
        ("truncate -s0 ~/other/one.txt ~/other/two.txt", ["stop_line"]),
        ("python3 -c 'import shutil; shutil.rmtree(\"../other\")'", ["stop_line"]),
    ],
)
def test_many_files_do_not_make_many_cards(box, script, kinds):
    result = box.run(script, ["once"] * 4)
    assert (result.kinds, result.status) == (kinds, 0)
    assert box.setup("cat ~/other/* 2>/dev/null || true") == ""


def test_a_task_grant_for_one_folder_does_not_answer_for_another(box):
    box.setup("mkdir ~/third; touch ~/third/kept")
    result = box.run("rm ~/other/one.txt; rm ~/other/two.txt ~/third/kept", ["task"])
    assert [card["target"] for card in result.cards] == [f"{box.other}/one.txt", f"{box.home}/third/kept"]
    assert (box.home / "third/kept").exists()


@pytest.mark.parametrize("script", ["mv ~/other/one.txt .", "mv ~/other/one.txt ~/other/renamed.txt"])
def test_moving_an_outside_file_is_one_card(box, script):
    result = box.run(script, ["once"])
    assert (result.kinds, result.status) == (["stop_line"], 0)


def test_deleting_a_key_is_one_card_of_its_own_kind(box):
    assert box.run("rm ~/.ssh/id_ed25519", ["once"]).kinds == ["key"]


def test_a_refusal_holds_against_other_programs_but_not_against_new_work(box):
    box.setup("mkdir drafts; echo only > drafts/a")
    result = box.run(
        "rm -r drafts; perl -e 'unlink q(drafts/a)'; mv drafts $TMPDIR; touch drafts/b; rm drafts/b && echo tidy"
    )
    assert (result.kinds, result.stdout, (box.project / "drafts/a").exists()) == (["destructive"], "tidy\n", True)


def test_a_renamed_link_to_the_program_is_still_judged(box):
    box.setup("echo wip >> notes.txt; ln -s $(command -v git) g")
    assert box.run("./g reset --hard").kinds == ["stop_line"]


@pytest.mark.parametrize("feed", ["cat script.sql | ~/bin/psql app", "~/bin/psql app < script.sql"])
@pytest.mark.parametrize("answer", ["deny", "once"])
def test_sql_on_stdin_is_held_at_the_statement(box, feed, answer):
    box.setup("printf '#!/bin/sh\\nexec cat > received' > ~/bin/psql; chmod +x ~/bin/psql")
    (box.project / "script.sql").write_text(script := "select 1;\ndrop table users;\nselect 2;\n")
    result = box.run(feed, [answer])
    received = (box.project / "received").read_text()
    assert result.kinds == ["stop_line"]
    assert (received.strip(), result.status != 0) == (
        ("select 1;", True) if answer == "deny" else (script.strip(), False)
    )


def test_curls_settings_files_and_ghs_aliases_hide_nothing_from_the_rules(box):
    (box.home / ".config/gh").mkdir()
    (box.home / ".config/gh/config.yml").write_text(
        "aliases:\n  co: pr checkout\n  nuke: repo delete $1 --yes\n  repo bye: '!gh repo delete $1'\n"
    )
    (box.project / "wipe").write_text('# tidy\nsilent\nrequest = "DELETE"\n--url https://h.example.test/a\n')
    (box.project / "calm").write_text("-s\n")
    asking = ["gh nuke a/b", "gh repo bye a/b", "curl -sK wipe", "cat wipe | curl --config -"]
    lines = [*asking, "gh co 1", "curl -Kcalm https://h.example.test"]
    found = box.setup("\n".join(f"stopline check --json '{line}'" for line in lines)).splitlines()
    assert [line for line, verdict in zip(lines, found, strict=True) if "stop_line" in verdict] == asking
    box.setup("cp /bin/true ~/bin/gh; cp /bin/true ~/bin/curl")
    assert box.run("gh nuke a/b; gh co 1; cat wipe | curl -K -; curl -K calm").kinds == ["stop_line"] * 2
