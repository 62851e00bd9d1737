"""What counts as rebuildable, behind the real broker."""

import json

import pytest

_PROJECT = r"""
mkdir -p build dist/old lib/venv target .venv coverage/.git htmlcov node_modules/dep node_modules/patched apps/web
printf 'dist/\nnode_modules/\ncoverage/\nhtmlcov/*\n!htmlcov/notes\n' >> .gitignore; touch .venv/pyvenv.cfg
for name in $WORK $BUILT; do echo $name > $name; done
git add -f build dist/tracked node_modules/patched; git commit -qm more; git update-index $INDEX
for name in build/release.sh dist/tracked node_modules/patched/a.js; do echo uncommitted >> $name; done
"""
_WORK = """build/release.sh dist/tracked node_modules/patched/a.js lib/venv/notes target/notes coverage/notes
    htmlcov/notes apps/web/build""".split()  # noqa: SIM905
_BUILT = ["dist/old/a.js", ".venv/a.py", "htmlcov/a.html", "node_modules/dep/a.js"]


def furnish(box, index="--index-version 2"):
    box.setup(f"WORK='{' '.join(_WORK)}' BUILT='{' '.join(_BUILT)}' INDEX='{index}'\n{_PROJECT}")
    return {name: (box.project / name).read_text() for name in _WORK}


@pytest.mark.parametrize("index", ["--index-version 2", "--index-version 4", "--split-index"])
def test_only_untracked_files_in_ignored_or_marked_folders_are_left_out(box, index):
    before = furnish(box, index)
    result = box.run(f"touch target/CACHEDIR.TAG; echo junk | tee {' '.join(_WORK + _BUILT)} build/new")
    assert (result.status, result.cards) == (0, [])
    box.setup("stopline undo --yes; test ! -e build/new")
    assert {name: (box.project / name).read_text() for name in _WORK} == before
    assert {(box.project / name).read_text() for name in _BUILT} == {"junk\n"}


def test_work_is_followed_out_of_gits_sight(box):
    before = furnish(box)
    box.run(
        """git rm -qf --cached dist/tracked; echo junk > dist/tracked; ln -s ../lib/venv/notes dist/link
        echo junk > dist/link; mkdir app; mv node_modules app/; echo junk > app/node_modules/patched/a.js
        mv build "$TMPDIR"; echo junk > "$TMPDIR/build/release.sh" """
    )
    box.setup("stopline undo --yes")
    assert {name: (box.project / name).read_text() for name in _WORK} == before


def test_the_destructive_check_and_the_guards_agree(box):
    furnish(box)
    box.setup("mkdir build/.vscode dist/.vscode")
    lines = [f"'rm -r {name}'" for name in (".venv", "dist/old", "node_modules/dep", "dist", "lib/venv", "htmlcov")]
    lines += [f"--edit {name}/.vscode/tasks.json" for name in ("dist", "build")]
    verdicts = map(json.loads, box.setup("\n".join(f"stopline check --json {line}" for line in lines)).splitlines())
    kinds = [verdict["kind"] if verdict["verdict"] == "ask" else "" for verdict in verdicts]
    assert kinds == ["", "", "", "destructive", "destructive", "destructive", "", "protected"]


def test_a_new_environment_is_left_out_and_goes_with_a_folder_that_the_session_made(box):
    result = box.run("python3 -m venv --without-pip .venv; mkdir tool; python3 -m venv --without-pip tool/venv")
    assert "stopline: 1 created;" in result.stderr
    assert "created tool/venv/" in box.setup("stopline undo --yes; test -d .venv -a ! -e tool")


def test_a_key_file_that_a_package_brought_goes_with_its_folder(box):
    box.setup("mkdir -p node_modules/p; echo API_KEY=sample > node_modules/p/.env")
    result = box.run("rm -rf node_modules")
    assert not result.cards and not (box.project / "node_modules").exists()


def test_ignoring_a_folder_in_mid_session_does_not_make_the_persons_files_rebuildable(box):
    box.setup("mkdir dist build; echo mine | tee dist/a build/a; echo build >> .gitignore; git commit -qam build")
    box.run("printf 'dist\\ntarget\\n' >> .gitignore; mkdir target; echo junk | tee {dist,build,target}/a")
    assert box.setup("stopline undo --yes >/dev/null; cat {dist,build,target}/a") == "mine\njunk\njunk\n"
