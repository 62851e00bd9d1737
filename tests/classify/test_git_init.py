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


def test_a_template_brings_no_hook_and_no_link_unasked(box):
    box.setup("mkdir -p hook/hooks link; touch hook/hooks/pre-push; ln -s ~/.cache/planted link/modules")
    result = box.run("for name in hook link; do GIT_TEMPLATE_DIR=$PWD/$name git init -q made-$name; done")
    assert box.setup("find made-* -name pre-push -o -type l") == ""
    assert result.kinds == ["protected"] * 2


def test_gits_word_counts_only_for_a_new_repository_whose_settings_are_guarded(box):
    box.setup(
        "git switch -qc topic; touch .envrc; git add .; git commit -qm x; git switch -q main\n"
        "git clone -q --bare . bare; mkdir old"
    )
    result = box.run(
        """git -C bare worktree add -q ../a; git clone -q --bare . $TMPDIR/r
        git --git-dir $TMPDIR/r worktree add -q b; git --git-dir=$TMPDIR/r worktree add -q c
        GIT_DIR=$TMPDIR/r git worktree add -q d; GIT_COMMON_DIR=$TMPDIR/r git worktree add -q e
        git clone -qb topic . old; git clone -q . new; git -C new read-tree -u --reset origin/topic
        cd $TMPDIR; git --git-dir ~/proj/bare worktree add -q ~/proj/f
        git --git-dir=$HOME/proj/bare worktree add -q ~/proj/g"""
    )
    assert box.setup("ls -d ?/.git; find . -name .envrc").split() == ["a/.git", "f/.git", "g/.git"]
    assert set(result.kinds) == {"protected"}
