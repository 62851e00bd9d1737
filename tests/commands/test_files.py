import os

from stopline.commands import loss


def test_several_outside_files_are_one_finding(world):
    (finding,) = world.line("rm -f ~/other/*.txt ~/other/missing")
    files = (f"{world.home}/other/one.txt", f"{world.home}/other/two.txt")
    assert (finding.target, finding.deletes, finding.place) == (files[0], files, f"{world.home}/other")
    assert finding.loss == ("2 files, 8 B", f"{files[0]} (4 B)", f"{files[1]} (4 B)")
    assert finding.highlight == ("rm", "-f")


def test_paths_that_lie_apart_have_no_place(world):
    assert [finding.place for finding in world.line("rm -r ~/other ~/empty")] == [""]


def test_the_loss_names_what_git_lacks_and_nothing_else(world):
    (finding,) = world.exec("rm", "-rf", ".")
    assert finding.loss == (
        "git repository, with its history: .git",
        "3 files, 21 B (1 modified, 2 untracked)",
        "modified: notes.txt (11 B)",
        "untracked: drafts/plan.md (5 B)",
        "untracked: ignored/data.csv (5 B)",
    )


def test_only_operands_that_hold_work_are_at_stake(world):
    (finding,) = world.exec("rm", "-rf", "build", "src", "drafts")
    assert finding.deletes == (f"{world.workspace}/drafts",)


def test_compiled_files_are_no_work_but_a_folder_of_that_name_may_be(own_world):
    own_world.setup("touch main.o libmain.a; mv drafts drafts.o")
    (finding,) = own_world.exec("rm", "-rf", "main.o", "libmain.a", "drafts.o")
    assert finding.deletes == (f"{own_world.workspace}/drafts.o",)


def test_work_moved_into_the_sessions_own_folder_still_counts(own_world):
    own_world.setup("mv drafts made/")
    assert "untracked: made/drafts/plan.md (5 B)" in own_world.exec("rm", "-r", "made")[0].loss


def test_an_outside_folder_that_the_session_made_goes_quietly(own_world):
    own_world.own |= {f"{own_world.home}/other", f"{own_world.home}/other/one.txt"}
    assert own_world.exec("rm", "-r", "../other")[0].loss[0] == "1 file, 4 B"
    own_world.own.add(f"{own_world.home}/other/two.txt")
    assert own_world.exec("rm", "-r", "../other") == []


def test_edited_source_in_a_build_folder_counts(own_world):
    own_world.setup("echo a > build/make.sh; git add -f build/make.sh; git commit -qm script")
    own_world.tracked_in_builds = {f"{own_world.workspace}/build", f"{own_world.workspace}/build/make.sh"}
    assert own_world.exec("rm", "-rf", "build") == []
    own_world.setup("echo b >> build/make.sh")
    assert own_world.exec("rm", "-rf", "build")[0].loss[1:] == ("modified: build/make.sh (4 B)",)


def test_a_nested_repository_counts_even_when_clean(own_world):
    own_world.setup("git clone -q . vendor")
    assert own_world.exec("rm", "-rf", "vendor")[0].loss == ("git repository, with its history: vendor/.git",)


def test_when_git_fails_tracked_files_count_too(own_world):
    own_world.setup("echo broken > .git/index")
    assert "unchecked: src/app.py (9 B)" in own_world.exec("rm", "-r", "src")[0].loss


def test_odd_file_names(own_world):
    names = ["new\nline", "-rf", "é *", os.fsdecode(b"\xff")]
    os.mkdir(f"{own_world.workspace}/odd")
    for name in names:
        open(f"{own_world.workspace}/odd/{name}", "w").close()
    own_world.setup("touch odd/kept; git add odd/kept")
    for argv in (["rm", "-r", "odd"], ["git", "clean", "-f", "odd"]):
        assert own_world.exec(*argv)[0].loss[1:] == tuple(f"untracked: odd/{name} (0 B)" for name in sorted(names))


def test_counting_stops_at_the_limit(own_world, monkeypatch):
    monkeypatch.setattr(loss, "MAX_COUNTED", 30)
    own_world.setup("cd drafts; seq 100 | xargs touch")
    lines = own_world.exec("rm", "-r", "drafts")[0].loss
    assert lines[0].startswith("at least 30 files")
    assert lines[-1] == "and 10 more"


def test_a_tree_too_large_to_check_asks(world, monkeypatch):
    monkeypatch.setattr(loss, "MAX_VISITED", 1)
    assert "too many to check" in world.exec("rm", "-r", "src")[0].loss[0]


def test_find_deletes_only_what_it_matches(world):
    (finding,) = world.exec("find", "../other", "-type", "f", "!", "-name", "t*", "-delete")
    assert finding.deletes == (f"{world.home}/other/one.txt",)


def test_thousands_of_matches_in_a_build_folder_raise_nothing(own_world):
    own_world.setup("cd build; seq -f %g.pyc 5100 | xargs touch")
    assert own_world.exec("find", ".", "-name", "*.pyc", "-delete") == []


def test_a_finding_names_the_outside_access_that_the_deleting_takes(world):
    other = f"{world.home}/other"
    assert world.exec("find", other, "-name", "one.txt", "-delete")[0].effects == (("external", "read", other),)
    assert world.exec("truncate", "-s0", f"{other}/one.txt")[0].effects == (("external", "write", f"{other}/one.txt"),)
