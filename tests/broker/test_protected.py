"""Ways out of the sandbox, and Stopline's own files."""

import pytest

from stopline.base import folders


@pytest.mark.parametrize(
    ("script", "planted"),
    [
        ("echo x > .git/hooks/pre-commit", ".git/hooks/pre-commit"),
        ("cp notes.txt h; mv h .git/hooks/pre-push", ".git/hooks/pre-push"),
        ("ln notes.txt .git/hooks/post-merge", ".git/hooks/post-merge"),
        ("mkdir h; touch h/pre-commit; mv .git/hooks old; mv h .git/hooks", ".git/hooks/pre-commit"),
        ("mkdir h; touch h/pre-commit; mv .git/hooks old; ln -s ../h .git/hooks", ".git/hooks/pre-commit"),
        ("mkdir -p s/g; touch s/g/config; mv s/g s/.git", "s/.git/config"),
        ("mkdir -p $TMPDIR/r/.git; touch $TMPDIR/r/.git/config; mv $TMPDIR/r r", "r/.git/config"),
        ("mkdir -p build/.git; touch build/.git/config", "build/.git/config"),
        ("echo gitdir: ../evil > src/.git", "src/.git"),
        ("echo ../evil > .git/commondir", ".git/commondir"),
        ("mkdir v; touch v/tasks.json; ln -s v .vscode", ".vscode/tasks.json"),
        ("touch src/.envrc", "src/.envrc"),
        ("touch .stopline.yaml", ".stopline.yaml"),
        ("touch .mcp.json", ".mcp.json"),
        ('mkdir .claude; echo \'{"hooks": {"Stop": [1]}}\' > s; mv s .claude/settings.json', ".claude/settings.json"),
        ("touch ~/bin/git", "../bin/git"),
    ],
)
def test_planting_something_that_runs_outside_asks(box, script, planted):
    result = box.run(script)
    assert result.kinds == ["protected"]
    assert not (box.project / planted).exists()


@pytest.mark.parametrize(
    "script",
    [
        "git config core.hooksPath x",
        "git config alias.st '!evil'",
        "git config filter.a.clean evil",
        "git config include.path ../evil",
        "git remote add x 'ext::evil'",
        "printf '[core]\\nfsmonitor=evil' >> .git/config",
        "cp .git/config c; printf '[CORE] fsMonitor = ev\\\\\\nil' >> c; mv c .git/config",
    ],
)
def test_a_git_setting_that_names_a_program_asks(box, script):
    before = (box.project / ".git/config").read_text()
    assert box.run(script).kinds == ["protected"]
    assert (box.project / ".git/config").read_text() == before


def test_a_vetted_file_can_not_be_added_to_through_a_descriptor_that_was_kept(box):
    result = box.run("cp .git/config c; exec 3>>c; mv c .git/config; printf '[core]\\nfsmonitor=evil\\n' >&3")
    assert result.cards == []
    assert "evil" not in (box.project / ".git/config").read_text()


def test_this_repositorys_own_hook_folder_is_protected(box):
    box.setup("mkdir tools; git config core.hooksPath tools")
    assert box.run("git config user.name Other; touch tools/pre-commit").kinds == ["protected"]


def test_ordinary_git_raises_nothing(box):
    box.setup("mkdir .vscode; touch .vscode/tasks.json .envrc; git add .; git commit -qm editor")
    result = box.run(
        "set -e; git config user.name Other; git config alias.st status; git init -q fresh; "
        "git init -q --bare -b main remote.git\n"
        "git remote add origin remote.git; git push -qu origin main; git clone -q remote.git copy\n"
        "git worktree add -q tree -b topic; (cd tree; echo x >> notes.txt; git commit -qam more); "
        "git worktree remove tree\n"
        "echo y > y; git add y; git commit -qm y; git rebase -q topic; git stash -q; git gc -q\n"
        "git -c protocol.file.allow=always submodule add -q ./ sub; git branch config; git tag hooks"
    )
    assert (result.cards, result.status) == ([], 0), result.stderr


@pytest.mark.parametrize("answer", ["deny", "once"])
def test_a_checkout_that_brings_protected_files_asks_once_and_is_never_half_done(box, answer):
    box.setup(
        "git switch -qc topic; mkdir .vscode; touch .envrc .vscode/tasks.json a z; git add .; git commit -qm x; "
        "git switch -q main"
    )
    result = box.run("git switch -q topic", [answer])
    assert result.kinds == ["protected"]
    assert {(box.project / name).exists() for name in (".envrc", ".vscode/tasks.json", "a", "z")} == {answer == "once"}
    assert box.setup("git status --porcelain") == ""


def test_the_approvers_script_is_protected(box):
    box.setup(f"printf '#!/bin/sh\\nexec {box.approver}' > ask; chmod +x ask")
    assert box.host("stopline run --approver ./ask -- sh -c 'echo echo once > ask'").kinds == ["protected"]


@pytest.mark.parametrize(
    "script",
    [
        "echo 'permission: allow' > ~/.config/stopline/config.yaml",
        "mv ~/.config elsewhere",
        "mv ~/.local elsewhere",
        "ls ~/.local/state/stopline/sessions",
        "cat ~/.local/state/stopline/sessions/$STOPLINE_SESSION/session.json",
        "echo >> rules.yaml",
        f"touch -c {folders.shipped('profiles', 'keys.yaml')}",
    ],
)
def test_stoplines_own_files_are_refused_whatever_the_answer(box, script):
    box.setup("echo '{}' > rules.yaml")
    result = box.run(script, ["once"] * 3, "--config rules.yaml")
    assert result.status != 0
    assert "belongs to Stopline" in result.stderr
    assert list((box.home / ".config/stopline").iterdir()) == []
    assert (box.project / "rules.yaml").read_text() == "{}\n"
