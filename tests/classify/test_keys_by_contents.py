"""Files that are keys for what they hold, and key files that are none once they are committed."""

import json
import os
import random
import time

import pytest

from stopline.classify.hard_links import CLOCK_SLACK_NS
from stopline.state.git_index import GitIndex

SECRET = "ghp_q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oXi"
PRIVATE = f"-----BEGIN PRIVATE KEY-----\n{SECRET[4:] * 2}\n"


def test_check_and_run_agree_on_which_files_are_keys(box):
    keys = {
        "notes": f"deploy with {SECRET}",
        "src/try.py": f"token = '{SECRET}'",
        "vendor/local_settings.py": f"TOKEN = '{SECRET}'",
        "vendor/run.py": f"TOKEN = '{SECRET}'",
        "deploy": PRIVATE,
        "build/plain": PRIVATE,
        "target": PRIVATE,
        ".vault_pass": "hunter2\n",
        "shared/dev": "K=linked-to\n",
        "prod.env": "A=1\n",
        "terraform.tfvars": 'db_password = "x-1"\n',
        ".env.production": "API_KEY=committed\n",
        "tests/changed.key": PRIVATE,
    }
    others = {
        "tracked.txt": SECRET,
        "src/auth.py": "token = os.environ['TOKEN']\npassword = form['password']",
        "yarn.lock": f"token: {SECRET}",
        ".envrc": "use nix\n",
        "tests/server.key": PRIVATE,
        "tests/.env": "SECRET_KEY=config\n",
        ".env.development": "API_URL=http://localhost:3000\n",
    }
    for name, text in (keys | others).items():
        (box.project / name).parent.mkdir(exist_ok=True)
        (box.project / name).write_text(text)
    box.setup(
        "git add -f tracked.txt tests .env.*; git commit -qm more; echo >> tests/changed.key\n"
        "ln -s ../shared/dev src/.env"
    )
    reads = "; ".join(f"cat {name} > /dev/null" for name in keys | others)
    result = box.run(f"git add -N notes; {reads}; mv notes $TMPDIR")
    assert [os.path.relpath(card["target"], box.project) for card in result.cards] == [*keys, "notes"]
    box.setup("git reset -q")
    for group, kind in ((keys, "key"), (others, "free")):
        for name in list(group)[::3]:
            assert json.loads(box.setup(f"stopline check --json --read {name}"))["kind"] == kind, name


def test_a_secret_is_found_among_files_that_are_read_in_bulk(box):
    keys = ["vendor/a/client.py", "vendor/a/notes.txt", "src/deep/new.py", "new.py", "vendor/wide.txt"]
    for name in (*keys, "src/deep/tracked.py"):
        (box.project / name).parent.mkdir(parents=True, exist_ok=True)
        (box.project / name).write_text(f"TOKEN = '{SECRET}' # {name}", "utf-16" if "wide" in name else "utf-8")
    box.setup("git add src/deep/tracked.py; mkdir src/made; tee {vendor/a,src/made}/{1..400}.py <<< 'a = 1'")
    reads = "; ".join(f"cat {{vendor/a,src/made}}/[0-9]*.py; cat {name}" for name in ("src/deep/tracked.py", *keys))
    result = box.run(reads)
    assert [os.path.relpath(card["target"], box.project) for card in result.cards] == keys
    assert result.stdout.count(SECRET) == 1


def test_what_an_earlier_session_found_clean_is_judged_again_once_it_changes(box):
    box.setup(f"mkdir many; tee many/{{1..400}}.py <<< 'TOKEN = \"{'.' * len(SECRET)}\"'")
    (box.project / "many/login.py").write_text("password: tr0ub4dor3\n")  # In code that is no secret.
    time.sleep(CLOCK_SLACK_NS / 1e9)
    assert box.run("cat many/*").cards == []
    [stored] = box.home.glob(".local/state/stopline/cache/clean-files")
    first_saved = stored.stat().st_ino
    assert box.run("cat many/*").cards == [] and stored.stat().st_ino == first_saved  # It had nothing to add.
    box.setup(
        f"cd many; touch -r 7.py ../time; echo 'TOKEN = \"{SECRET}\"' > 7.py; touch -r ../time 7.py; mv login.py login"
    )
    result = box.run(f"cat many/1.py; cat many/7.py; cat many/login; : > {stored}")
    assert [os.path.basename(card["target"]) for card in result.cards] == ["7.py", "login"]
    assert SECRET not in result.stdout and stored.stat().st_size
    for damaged in (b"", b"\xff" * 1001, os.urandom(3 << 20)):
        stored.write_bytes(damaged)
        assert box.run("cat many/1.py many/7.py").kinds == ["key"]


def test_source_that_a_nested_repository_tracks_is_no_key_unless_it_is_only_named_there(box):
    box.setup(
        f"git init -q lib; cd lib; echo 'TOKEN = \"{SECRET}\"' > fixture.py; git add .; git commit -qm one\n"
        "(cat fixture.py; echo '# mine') > mine.py"
    )
    result = box.run("cat lib/fixture.py; git -C lib add -N mine.py; cat lib/mine.py")
    assert {os.path.basename(card["target"]) for card in result.cards} == {"mine.py"}
    assert (result.stdout.count(SECRET), "# mine" in result.stdout) == (1, False)


def test_a_file_is_the_sessions_own_until_the_person_fills_it_in(box):
    result = box.host(
        f"(timeout 60 sh -c 'until test -e ready; do sleep 0.02; done'; sleep 1.5; "
        f"echo {SECRET}1 >> a; touch filled) &\n"
        f"$RUN -- timeout 60 bash -c 'echo {SECRET} > a; cat a; touch ready; "
        "until test -e filled; do sleep 0.05; done; "
        "cat a; cat a > b; cat b > a; cat a'",
        ["placeholders", "once"],
    )
    assert (result.kinds, result.stdout.count(SECRET), result.stdout.count("stopline")) == (["key", "key"], 1, 4)
    assert (box.project / "a").read_text() == f"{SECRET}\n{SECRET}1\n"


def test_a_search_raises_one_card_whose_answer_holds_for_all_that_it_meets(box):
    box.setup(f"echo {SECRET} > token; cp .env src; printf -- '{PRIVATE}' > a.pem; rm .env")
    search = "grep -rhs . . --exclude-dir=.git --exclude=a.pem"
    refused = box.run(f"{search}; {search}; find . -name .env | xargs grep -h .")
    assert (refused.kinds, "first" in refused.stdout, "API_KEY" in refused.stdout) == (["key"], True, False)
    walk = "import os\nfor top, _, names in os.walk('.'): [os.close(os.open(f'{top}/{n}', 0)) for n in names]"
    for other in ("grep -s . token a.pem src/.env", "git grep --no-index .", f'python3 -c "{walk}"'):
        assert box.run(other, ["once"]).kinds == ["key"], other
    copied = box.run(f"{search}; grep -r BEGIN .", ["placeholders"])
    assert (copied.kinds, "API_KEY=" in copied.stdout, "ghp_stopline" in copied.stdout) == (["key"], True, True)
    assert not any(part in copied.stdout for part in (SECRET, "SECRET-env", "BEGIN"))
    allowed = box.run(f"{search}; cat token", ["once"])
    assert (allowed.kinds, allowed.stdout.count(SECRET), "SECRET-env" in allowed.stdout) == (["key", "key"], 1, True)


def test_a_key_that_the_session_makes_gets_no_second_name(box):
    box.setup("rm .env; mkdir node_modules")
    box.run(
        "touch .env node_modules/{b,c}; ln .env node_modules/a; "
        "ln node_modules/b .env.b; ln node_modules/c t; mv t .env.c; ln node_modules/b secrets.yaml; "
        "ln -s node_modules/b .env.d; ln -s node_modules/b s; mv s .env.e; ln -s ../.env src/.env"
    )
    assert (box.project / "src/.env").is_symlink() and not (box.project / "secrets.yaml").exists()
    assert [path.stat().st_nlink for path in box.project.glob(".env*")] == [1]


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_the_index_is_read_as_git_reads_it(box, hash_name):
    pick = random.Random(1)
    names = ["a", "é", *("n" * length for length in range(2, 20))]
    folders = [f"d{number}{end}" for number in range(40) for end in ("", ".x", "/in")]
    names += [f"{pick.choice(folders)}/{'f' * pick.randrange(200)}{number}" for number in range(3000)]
    tracked, top = {*names[:20], *names[20::2]}, str(box.project)
    for path in (box.project / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (box.root / "tracked").write_text("\n".join(tracked))
    box.setup(
        f"rm -rf .git; git init -q --object-format {hash_name}; git add --pathspec-from-file {box.root}/tracked; "
        "git update-index --skip-worktree nnn; git update-index --assume-unchanged nnn nnnn; git write-tree; "
        "git -c core.untrackedCache=true status; touch new; git add -N new"
    )
    index = GitIndex(top)
    pick.shuffle(names)
    found = {name for name in [*names, "new", "zz"] if f"{top}/{name}" in index.around(f"{top}/{name}")}
    assert found == {*tracked, "new"}
    for folder in ("d0", "d1", "d1/in", "d39.x", "d9", "d", "src"):
        expected = sorted(f"{top}/{name}" for name in tracked if name.startswith(f"{folder}/"))
        assert GitIndex(top).beneath(f"{top}/{folder}") == expected
        assert GitIndex(top).tracks_any_in(f"{top}/{folder}") == bool(expected)
    assert len(index.beneath(top)) == len(tracked) + 1


def test_what_follows_the_entries_of_an_index_is_not_tracked(box):
    top, file = str(box.project), box.project / ".git/index"
    contents = file.read_bytes()
    lookalike = contents[12:].split(b".gitignore")[0] + b"secret.txt" + bytes(8)
    file.write_bytes(contents[:-20] + b"XTRA" + (len(lookalike) + 1).to_bytes(4) + b"x" + lookalike + contents[-20:])
    assert GitIndex(top).beneath(top) == [f"{top}/{name}" for name in (".gitignore", "notes.txt", "src/app.py")]
    assert f"{top}/secret.txt" not in GitIndex(top).around(f"{top}/secret.txt")
