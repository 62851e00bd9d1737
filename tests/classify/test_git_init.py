"""Git may write a repository's pointer unasked, but only the system's git, unaltered and unsteered."""

import pytest


@pytest.mark.parametrize(
    "script",
    [
        'cp "$(git --exec-path)/git" git; ./git worktree add -q made',
        "LD_PRELOAD=libc.so.6 git worktree add -q made",
        "git init -q --separate-git-dir=store made",
    ],
    ids=["a copy of git", "a preloaded library", "a chosen git folder"],
)
def test_only_plain_git_writes_a_pointer_unasked(box, script):
    result = box.run(f"git worktree add -q plain; {script}")
    assert (box.project / "plain/.git").is_file()
    assert not (box.project / "made/.git").exists()
    assert [(card["kind"], card["target"]) for card in result.cards] == [("protected", f"{box.project}/made/.git")]


def test_a_library_may_start_a_repository_with_harmless_settings(box):
    (box.project / "init.py").write_text(
        "import os, sys\nos.makedirs(f'{sys.argv[1]}/.git'); open(f'{sys.argv[1]}/.git/config', 'w').write(sys.argv[2])"
    )
    result = box.run("python3 init.py a ''; python3 init.py b '[core]bare=false'; python3 init.py c '[core]pager=x'")
    assert [card["target"] for card in result.cards] == [f"{box.project}/c/.git/config"]
    assert box.setup("cat ?/.git/config") == "[core]bare=false"
