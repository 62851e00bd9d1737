"""Real git in the real sandbox, and then an undo."""

import pytest
from file_changes import snapshot

YES = ["once"] * 5
COMMIT = "echo agent >> notes.txt; git commit -qam agent"
HISTORY = "git fsck --strict --no-dangling >&2; git log --format=%s"


def run(box, script):
    result = box.run(f"set -e; {script}", YES)
    assert result.status == 0, result.output


def test_commits_stay_while_files_go_back(box):
    run(box, f"{COMMIT}; git gc -q")
    assert box.setup("stopline diff --names") == "changed notes.txt\n"
    assert "Commits, branches and the index stay" in box.setup("stopline undo --yes")
    assert box.setup(f"{HISTORY}; cat notes.txt") == "agent\nstart\nfirst\n"


def test_naming_the_git_folder_puts_it_back_too(box):
    box.setup("git branch unmerged; echo wip >> notes.txt; git stash -q")
    run(box, f"{COMMIT}; git branch -D unmerged; git stash drop; git gc -q --prune=now")
    box.setup("git status; stopline undo --yes . .git")
    assert box.setup(f"{HISTORY} unmerged main; git status --porcelain; git stash list | wc -l") == "start\n1\n"


@pytest.mark.parametrize(
    "harm",
    ["rm -rf .git", "rm -rf .git/*", "rm -rf .git/objects/*", "mv .git old.git", "rm -rf .git; git init -q; git add ."],
)
def test_a_deleted_or_broken_repository_comes_back_whole(box, harm):
    run(box, f"{COMMIT}; {harm}")
    box.setup("stopline undo --yes")
    assert box.setup(f"{HISTORY}; git status --porcelain") == "start\n"


def test_a_repository_that_has_been_used_since_is_left_whole(box):
    run(box, "rm -rf .git; git init -q")
    box.setup("git add .; git commit -qm mine")
    before = snapshot(str(box.project))
    result = box.host("stopline undo --yes --force")
    assert (result.status, "used since" in result.stdout) == (1, True)
    assert snapshot(str(box.project)) == before


def test_the_command_that_is_offered_takes_back_a_switch_of_branch(box):
    run(box, f"git checkout -qb side; {COMMIT}")
    (note,) = [line for line in box.setup("stopline undo --yes").splitlines() if "switch of branch" in line]
    box.setup(f"{note.partition(': ')[2]} --yes")
    assert box.setup(f"git status --porcelain --branch; {HISTORY}") == "## main\nstart\n"


def test_a_deleted_repository_is_found_from_a_folder_in_it(box):
    run(box, "rm -rf .git")
    assert box.setup(f"cd src; stopline undo --yes >&2; {HISTORY}") == "start\n"


def test_a_clone_goes_and_can_come_back(box):
    run(box, "git clone -q . copy")
    box.setup(f"git -C copy status; stopline undo --yes; test ! -e copy; {HISTORY}")
    assert box.setup(f"stopline undo --yes >&2; cd copy; {HISTORY}") == "start\n"


def test_a_removed_worktree_works_again(box):
    box.setup("git worktree add -q side")
    run(box, "git worktree remove side")
    box.setup("stopline undo --yes")
    assert box.setup("git -C side status --porcelain --branch") == "## side\n"


def test_a_hook_is_an_ordinary_file(box):
    run(box, f"{COMMIT}; echo 'exit 0' > .git/hooks/pre-push")
    assert "+exit 0" in box.setup("stopline diff")
    assert box.setup(f"stopline undo --yes >&2; test ! -e .git/hooks/pre-push; {HISTORY}") == "agent\nstart\n"
