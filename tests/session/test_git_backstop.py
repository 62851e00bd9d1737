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
