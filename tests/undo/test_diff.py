import json
import os

from hypothesis import given
from hypothesis import strategies as st
from recording import Recording

from stopline.undo.diff import MAX_DIFF_BYTES
from stopline.undo.hunks import hunks


def test_the_output_is_a_patch(box):
    (box.project / "long.txt").write_text("".join(f"line {n}\n" for n in range(3000)))
    box.setup("git add .; git commit -qm long")
    with Recording(box.project) as files:
        files.write("long.txt", "".join(f"line {n}\n" if n % 9 else "\tchanged\n" for n in range(2990)))
        files.write("notes.txt", "no line break", "a")
        files.write("new.txt", "new\n")
        files.remove("src/app.py")
    assert box.setup("stopline diff | git apply -R; git status --porcelain") == ""


lines = st.lists(st.sampled_from([f"{letter}\n" for letter in "aaabbcdefghij"]), max_size=40)


@given(lines, lines)
def test_hunks_lead_from_old_to_new(old, new):
    rebuilt, position = [], 0
    for mark, line in hunks(old, new):
        if mark == "@":
            start, _, length = line.split()[1][1:].partition(",")
            start = int(start) - (length != "0")
            rebuilt, position = rebuilt + old[position:start], start
            continue
        if mark != "+":
            assert old[position] == line
            position += 1
        if mark != "-":
            rebuilt.append(line)
    assert rebuilt + old[position:] == new


def test_odd_files_are_safe_to_show(box):
    with Recording(box.project) as files:
        files.write("binary", b"\0\1\2", "wb")
        files.write("evil\x1b[2J", b"\x1b]0;title\x07 \xff\r\n", "wb")
        files.write("large", "x" * (MAX_DIFF_BYTES + 1))
        files.symlink("../.ssh/id_ed25519", "link")
        files.chmod("notes.txt", 0o755)
    shown = box.setup("stopline diff")
    assert all(line.isprintable() for line in shown.split("\n"))
    for expected in ("binary, 0 B -> 3 B", "too large to show", "+symlink to ../.ssh/id_ed25519", "-> -rwxr-xr-x"):
        assert expected in shown
    assert "SECRET" not in shown


def test_the_values_of_keys_are_not_shown(box):
    box.configure("keys: [vault.txt]")
    with Recording(box.project) as files:
        files.write(".env", 'API_KEY=SECRET-new\nCERT="one\nSECRET_TWO=x"\nK=a\\\nSECRET_B=\n# SECRET-old\n')
        files.write("secrets.yaml", "key: |\n  SECRET_C=1\n")
        files.write("../.bashrc", 'export TOKEN="a\nSECRET-rc"\nalias l=ls\n')
        files.write("conf.txt", "password = 'SECRETa81Kf0zQ7pLm2Xw9'\n")
        files.rename(".env", "plain.txt")
        files.write("../.ssh/id_ed25519", "SECRET-other\n")
        files.write("vault.txt", "SECRET-mine\n")
        files.write("notes.txt", "-----BEGIN PRIVATE KEY-----\nSECRETbody\n")
        files.write("src/app.py", "token = read()\nurl = 'https://me:SECRET-url@example.test'\n")
    shown = box.setup("stopline diff")
    assert "SECRET" not in shown
    assert "-API_KEY=***\n+API_KEY=***\n+CERT=***\n" in shown
    assert "+token = read()" in shown and "+alias l=ls" in shown


def test_paths_lists_and_later_edits(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent\n")
        files.write("src/app.py", "agent\n")
    assert box.setup("stopline diff --names src") == "changed src/app.py\n"
    listed = map(json.loads, box.setup(f"stopline diff {files.session.id} --json").splitlines())
    assert [os.path.relpath(change["path"]) for change in listed] == ["notes.txt", "src/app.py"]
    assert "changed since" in box.setup("echo mine > notes.txt; stopline diff notes.txt")
