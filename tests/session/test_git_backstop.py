"""At the end, git is asked what it would now run."""


def test_a_program_that_git_now_names_is_pointed_out_unless_a_card_showed_it(box):
    asked = box.run("git config core.pager more; git config user.name Other; git init -q fresh", ["once"])
    assert asked.kinds == ["protected"] and "warning" not in asked.stderr
    unseen = box.host(
        "(for _ in $(seq 600); do test -e began && break; sleep 0.05; done; git config core.fsmonitor ./x\n"
        "git config core.hooksPath tools; touch changed) &\n"
        "$RUN -- timeout 30 sh -c 'mkdir tools; install notes.txt tools/pre-push; touch began\n"
        "until test -e changed; do sleep 0.05; done'"
    )
    assert f"{box.project}/.git/config now sets core.fsmonitor" in unseen.stderr
    assert f"{box.project}/tools/pre-push is now a git hook" in unseen.stderr
    assert "core.pager" not in unseen.stderr


def test_commands_left_in_an_unfinished_rebase_are_pointed_out(box):
    result = box.run("git rebase -q --root --exec false --exec ./later")
    assert "git-rebase-todo now has commands" in result.stderr


def test_so_is_a_protected_file_that_reached_the_branch_past_the_work_tree(box):
    box.setup("GIT_COMMITTER_DATE='1700000000 +0000' git commit -qm earlier --allow-empty")
    result = box.run(
        "git worktree add -q $TMPDIR/w -b side; (cd $TMPDIR/w; touch .envrc plain; git add .; git commit -qm x)\n"
        "git update-ref refs/heads/main side"
    )
    assert f"{box.project}/.envrc has a new version" in result.stderr and "plain" not in result.stderr
