"""What git would take for a repository, and which settings it would read."""

import os

from stopline.classify.git_repositories import is_own_tree, settings_in
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for


def test_the_file_that_completes_a_repository_asks_if_something_there_could_run(box):
    lying_there = {
        "touch objects hooks/update.sample; echo '[user]name=a' > config": "edit",
        "touch objects hooks/update": "protected",
        "touch objects; rmdir hooks; ln -s ../later hooks": "protected",
        "touch objects config.worktree": "protected",
        "touch objects config; ln config twin": "protected",
        "touch objects twin; ln -s twin config": "protected",
        "touch objects; { yes '# a comment' | head -c 2M; echo; echo '[core]pager=x'; } > config": "protected",
        "touch commondir": "protected",
        "touch HEAD objects hooks/update": "edit",
    }
    box.setup("\n".join(f"mkdir -p {at}/hooks; (cd {at}; {script})" for at, script in enumerate(lying_there)))
    predictor = predictor_for(make_plan(Options((), env=box.env), launching=False))
    assert {
        script: predictor.path("write", f"{at}/HEAD")[0].kind for at, script in enumerate(lying_there)
    } == lying_there


def test_included_settings_are_read_once_each(tmp_path):
    (tmp_path / "a").write_text('[include]\npath = b\npath = pipe\npath =\nother = c\n[submodule "s"]\npath = c\n')
    (tmp_path / "b").write_text('[includeIf "gitdir:x"]\npath = a\n[core]\npager = from-b\n')
    (tmp_path / "c").write_text("[core]\npager = from-c\n")
    os.mkfifo(tmp_path / "pipe")
    assert [value for _, key, value in settings_in([f"{tmp_path}/a"]) if key == "core.pager"] == ["from-b"]


def test_a_work_tree_is_a_repositorys_own_only_if_it_points_back(box):
    box.setup("git init -q --separate-git-dir=store own; git init -q --separate-git-dir=second foreign")
    store = f"{box.project}/store"
    assert is_own_tree(store, "core.worktree", "../own")
    assert not is_own_tree(store, "core.hookspath", "../own")
    assert not any(is_own_tree(store, "core.worktree", top) for top in ("../foreign", ".", "../src"))
