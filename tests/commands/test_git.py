import os
import shlex

import pytest

from stopline.commands.git.checkout import checkout_changes
from stopline.commands.judge import judge_exec
from stopline.syntax.git_argv import git_subcommand


def test_the_subcommand_is_found_past_gits_own_options():
    assert git_subcommand(["git", "-C", "init", "-c", "a=b", "--no-pager", "log", "-p"]) == ("log", ["-p"])
    assert git_subcommand(["/usr/lib/git-core/git-init", "x"]) == ("init", ["x"])
    assert git_subcommand(["git", "--version"]) == ("", [])


def test_reset_names_the_edits_and_the_commits(own_world):
    own_world.setup("git commit -q --allow-empty -m 'only here'; echo new > added; git add added")
    (finding,) = own_world.exec("git", "reset", "--hard", "HEAD~1")
    assert finding.loss[:4] == (
        "2 files, 15 B (1 modified, 1 staged)",
        "modified: notes.txt (11 B)",
        "staged: added (4 B)",
        "1 commit would become unreachable",
    )
    assert finding.loss[4].endswith(" only here")
    assert set(finding.deletes) == {f"{own_world.workspace}/{name}" for name in ("notes.txt", "added")}
    own_world.setup("git tag kept")
    assert len(own_world.exec("git", "reset", "--hard", "HEAD~1")[0].loss) == 3


def test_untracked_files_that_another_commit_would_overwrite_are_lost(own_world):
    own_world.setup(
        """git stash -q; git switch -qc side; mkdir docs; echo theirs | tee same file docs/a ignored/local build/made
        git add -f same file docs ignored/local build/made; git commit -qm side; git switch -q main
        echo theirs > same; echo mine | tee docs ignored/local build/made; mkdir file; echo mine > file/inner"""
    )

    def lost(line):
        return {os.path.relpath(path, own_world.workspace) for each in own_world.line(line) for path in each.deletes}

    for words in ("reset --hard", "checkout -f", "switch --discard-changes", "read-tree --reset -u", "restore . -s"):
        assert lost(f"git {words} side") == {"docs", "file/inner", "ignored/local"}, words
    assert lost("git checkout side -- file") == {"file/inner"}
    assert lost("git switch side") == lost("git checkout side") == {"ignored/local"}
    assert lost("git checkout -f merged; git switch --no-overwrite-ignore side") == set()


def test_a_force_push_names_the_commits_that_the_remote_would_lose(own_world):
    own_world.setup("git update-ref refs/remotes/origin/main unmerged")
    (finding,) = own_world.exec("git", "push", "-f")
    assert finding.target == "main on github.com/acme/shop"
    assert finding.loss[0] == "1 commit would be gone from origin/main"
    assert finding.loss[1].endswith(" an unshared idea")


def test_a_push_is_forced_by_its_remotes_stored_settings_too(own_world):
    own_world.setup("git remote add copy git@example.test:a/b; git config remote.copy.mirror yes")
    assert own_world.exec("git", "push") == []
    assert own_world.exec("git", "push", "copy")[0].target == "every branch on example.test/a/b"
    own_world.setup("git config remote.origin.push +HEAD:main")
    assert own_world.exec("git", "push")[0].target == "main on github.com/acme/shop"
    assert own_world.exec("git", "push", "origin", "unmerged") == []


def test_a_branch_and_a_stash_show_what_they_hold(world):
    assert world.exec("git", "branch", "-D", "unmerged")[0].loss[1].endswith(" an unshared idea")
    assert "src/app.py" in "".join(world.exec("git", "stash", "drop")[0].loss)


def test_restoring_from_the_index_loses_no_staged_edit(own_world):
    own_world.setup("git add notes.txt")
    assert own_world.exec("git", "restore", "notes.txt") == []
    assert own_world.exec("git", "checkout", "HEAD", "--", "notes.txt")[0].loss[1] == "staged: notes.txt (11 B)"


def test_taking_a_side_in_a_conflict_raises_nothing(own_world):
    own_world.setup(
        "git checkout -q .; echo other > idea.txt; git add idea.txt; git commit -qm x; ! git merge unmerged"
    )
    assert own_world.exec("git", "checkout", "--theirs", "idea.txt") == []


def test_a_reset_that_loses_nothing_raises_nothing(own_world):
    own_world.setup("git checkout -q .; git commit -q --allow-empty -m 'only here'")
    assert own_world.line("git reset --hard; git reset --hard HEAD") == []
    assert own_world.exec("git", "reset", "--hard", "HEAD~1")[0].loss[0] == "1 commit would become unreachable"


def test_reset_merge_loses_only_what_is_staged(own_world):
    own_world.setup("echo new > added; git add added")
    assert own_world.exec("git", "reset", "--merge")[0].loss[1:] == ("staged: added (4 B)",)


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_an_abort_loses_only_what_was_resolved_by_hand(own_world, command):
    own_world.setup(
        "git checkout -qf unmerged; echo clean > clean.txt; git add clean.txt; git commit -q --amend --no-edit;"
        f"git checkout -q main; echo other > idea.txt; git add idea.txt; git commit -qm x; ! git {command} unmerged"
    )
    assert own_world.exec("git", command, "--abort") == []
    own_world.setup("git checkout --theirs idea.txt")
    assert own_world.exec("git", command, "--abort") == []
    for step in ("echo both > idea.txt", "git add idea.txt"):
        own_world.setup(step)
        assert own_world.exec("git", command, "--abort")[0].loss[1:] == ("resolved: idea.txt (5 B)",)


def test_a_stash_goes_quietly_only_while_the_work_tree_has_its_changes(own_world):
    for step, is_lost in [
        ("git stash apply", False),
        ("echo more >> src/app.py", False),
        ("git checkout src; git stash clear; git rm -q report.sql; git stash -q -- report.sql || git stash -q", True),
        ("git stash pop; git stash -qu", True),
        ("git stash apply", False),
        ("rm drafts/plan.md", True),
    ]:
        own_world.setup(step)
        assert bool(own_world.exec("git", "stash", "drop")) == is_lost, step


@pytest.mark.parametrize("command", ["checkout -- .", "reset --hard HEAD", "stash drop"])
def test_only_a_hook_runner_may_clear_away_edits(world, command):
    def started_by(parent):
        return judge_exec(["git", *command.split()], world.workspace, {}, world, parent=parent.split)

    assert started_by("python3 -mpre_commit hook-impl") == started_by("node node_modules/.bin/lint-staged") == []
    assert started_by("bash -c pre-commit") != []
    assert started_by("sh .git/hooks/pre-commit") != []


def test_a_repository_outside_is_on_the_stop_line_and_a_temp_one_is_free(own_world):
    own_world.setup("for d in other temp; do git clone -q . ../$d/r; echo x >> ../$d/r/notes.txt; done")
    assert [finding.kind for finding in own_world.line("git -C ../other/r restore .")] == ["stop_line"]
    assert own_world.line("cd ../temp/r; git restore .; git reset --hard; git clean -fd") == []
    assert own_world.line("git push -f ../temp/r main") == []
    assert len(own_world.line("git -C ../temp/r push -f origin main")) == 1


def test_the_environment_can_name_the_repository(world):
    (finding,) = world.line("cd ~; GIT_DIR=proj/.git GIT_WORK_TREE=proj git checkout -f")
    assert finding.target == f"{world.workspace}/notes.txt"


def test_a_forced_worktree_removal_counts_its_edits(own_world):
    own_world.setup("git worktree add -q side merged")
    assert own_world.exec("git", "worktree", "remove", "--force", "side") == []
    own_world.setup("echo x >> side/notes.txt")
    assert own_world.exec("git", "worktree", "remove", "--force", "side")[0].loss[1].startswith("modified: side/")


def test_outside_any_repository_there_is_nothing_to_lose(world):
    assert world.line("cd ~/other; git checkout -- .; git clean -fd") == []


def test_an_alias_that_loops_asks(own_world):
    own_world.setup("git config alias.a b; git config alias.b a")
    assert own_world.exec("git", "a")[0].basis.startswith("unreadable")


def test_the_steps_that_git_runs_for_itself_raise_no_card(box):
    box.setup("echo edit >> notes.txt; echo new > untracked; echo staged >> src/app.py; git add src")
    stashes = "; ".join(f"git stash {flags}; git stash pop --index" for flags in ("", "-u", "-u -- untracked"))
    result = box.run(f"set -e; {stashes}; git worktree add side; git gc -q; git stash --keep-index")
    assert (result.status, result.kinds) == (0, []), result.output


def _files(world):
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(world.workspace) for name in names)
    return {path: os.lstat(path).st_size for path in paths if "/.git/" not in path}


@pytest.mark.parametrize(
    "command",
    [
        "checkout unmerged",
        "checkout -b new unmerged",
        "checkout -",
        "checkout theirs",
        "checkout -f unmerged",
        "checkout unmerged -- idea.txt",
        "-C src switch unmerged",
        "restore notes.txt",
        "merge --no-edit -m text unmerged",
        "rebase --autostash unmerged",
        "cherry-pick -x unmerged",
        "cherry-pick main..unmerged",
        "revert --no-edit HEAD",
        "reset --hard unmerged",
        "stash pop",
        "stash -u",
        "go unmerged",
    ],
)
def test_checkout_changes_foresees_what_git_then_does(own_world, command):
    own_world.setup(
        "git config alias.go checkout; git update-ref refs/remotes/origin/theirs unmerged; rm -r made drafts;"
        "git checkout -q unmerged; git checkout -q main; echo x > late; git add late; git commit -qm late; touch loose"
    )
    foreseen = checkout_changes(["git", *shlex.split(command)], own_world.workspace, {}, own_world)
    before = _files(own_world)
    own_world.setup(f"git {command}")
    after = _files(own_world)
    changed = {path for path in before | after if before.get(path) != after.get(path)}
    rewritten = {f"{own_world.workspace}/late"} if "rebase" in command else set()
    assert changed
    assert set(foreseen) == changed | rewritten


def test_other_commands_change_nothing_and_run_no_git(world):
    before = world.git_runs
    for command in ("status", "commit -m x", "checkout -b new", "reset --soft HEAD~1", "stash list"):
        assert checkout_changes(["git", *command.split()], world.workspace, {}, world) == []
    assert world.git_runs == before
