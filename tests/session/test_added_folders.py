def test_an_added_folder_is_workspace_with_the_same_guards_and_undo(box):
    box.setup("cd ~/other; git init -q; git config core.hooksPath checks; mkdir checks; echo K=SECRET-added > .env")
    script = "cd ~/other; echo new > one.txt; rm two.txt; cat one.txt .env; echo x > checks/pre-commit"
    result = box.run(script, flags="--add-dir ../other")
    assert (result.kinds, result.stdout) == (["key", "protected"], "new\n")
    box.setup("stopline undo --yes")
    assert [(box.other / name).read_text() for name in ("one.txt", "two.txt")] == ["outside-one\n", "outside-two\n"]


def test_relative_rules_hold_in_an_added_folder(box):
    box.run("echo x > ~/other/one.txt; echo x > ~/other/a.kicad_pcb", flags="--add-dir ~/other --agent board-designer")
    assert (box.other / "one.txt").read_text() == "outside-one\n"
    assert (box.other / "a.kicad_pcb").exists()


def test_the_home_or_a_missing_folder_can_not_be_added(box):
    for folder, words in [("~", "too broad"), ("nowhere", "not a folder")]:
        result = box.run("touch ran", flags=f"--add-dir {folder}")
        assert (result.status, words in result.stderr) == (125, True)
    assert not (box.project / "ran").exists()


def test_what_git_tracks_in_an_added_folder_counts_as_in_the_workspace(box):
    box.setup("""cd ~/other; git init -q; mkdir tests build; echo fixture > tests/a.key; echo kept > build/a
        echo build > .gitignore; git add -f .; git commit -qm start; echo edited > build/a""")
    result = box.run("cd ~/other; cat tests/a.key; git rm -q --cached build/a; rm build/a", flags="--add-dir ~/other")
    assert (result.cards, result.stdout) == ([], "fixture\n")
    assert box.setup("stopline undo --yes >&2; cat ~/other/build/a") == "edited\n"
