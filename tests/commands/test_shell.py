import getopt
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stopline.commands.invocation import Invocation
from stopline.commands.shell.queries import has_shell_syntax, redirections, simple_commands
from stopline.commands.shell.walk import Walk
from stopline.syntax.getopt import parse, syntax


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("A=1 make -j2 && ls | wc -l", ["make -j2", "ls", "wc -l"]),
        ("echo $(date) > out", ["date", "echo $(date)"]),
        ("sudo env A=1 rm -rf $X", ["sudo env A=1 rm -rf $X", "env A=1 rm -rf $X", "rm -rf $X"]),
        ("bash -lc 'a; b'", ["bash -lc a; b", "a", "b"]),
        ("rm 2>/dev/null -rf ~/*", ["rm -rf ~/*"]),
        ("f() { a; }; if b; then c; fi", ["b", "c", "a"]),
        ("cat <<EOF | b && c\n$(a)\nEOF", ["a", "cat", "b", "c"]),
        ("cat <<'EOF'\n$(a)\nEOF", ["cat"]),
        ("[[ -n $(a) ]]; x=${y:-$(b)}; diff <(c) d", ["a", "b", "c", "diff <(c) d"]),
        ("# only a comment", []),
    ],
)
def test_simple_commands(world, line, commands):
    assert [" ".join(words) for words in simple_commands(line)] == commands


def test_commands_beneath_find_and_export_are_listed(world):
    assert ["rm", "{}"] in simple_commands("find . -exec rm {} +")
    assert ["export", "A=1"] in simple_commands("export A=1")


@pytest.mark.parametrize("line", ["ls", "git commit -m 'a; $b'", 'echo "plain text"', "make A=1"])
def test_a_plain_line_has_no_shell_syntax(line):
    assert not has_shell_syntax(line)


@pytest.mark.parametrize("line", ["a | b", "a; b", "a &", "a > b", "a $b", 'a "$b"', "a `b`", "A=1 a", "a *", "a '"])
def test_shell_syntax(line):
    assert has_shell_syntax(line)


def test_redirections_follow_the_folder_and_skip_descriptors(world):
    line = "cd sub && a <in >~/out 2>&1; sh -c 'b >> log'; c > $UNSET; ssh web 'd > far'; e <<< text"
    assert redirections(line, "/p", {"HOME": "/h"}) == [
        ("read", "/p/sub/in"),
        ("write", "/h/out"),
        ("write", "/p/sub/log"),
    ]


_PARTS = st.sampled_from(
    [
        *("a", "src/", "-", ".", "*.sql", "n?tes.txt", "'*'", "\\*", "\\ ", "''", '""', "'a b'", '"a  b"', "$'\\t'"),
        *("${A}", '"$A"', "${B}", '"${B}"', '" $B $A "', "${E}", '"$E"', "${G}", '"$G"', "${E:-x}", "${A%e}"),
        *("{x,y}", "'{x,y}'", '"\\$A"', '"it\'s"', "$(echo p q)", '"$(echo p q)"', '"${L[@]}"', "é"),
    ]
)


@settings(max_examples=60)
@given(st.lists(st.lists(_PARTS, min_size=1, max_size=3).map("".join), min_size=1, max_size=8))
def test_words_expand_as_in_bash(world, words):
    line = f"A=one; B=' two  words '; E=; G='*.txt'; L=(l 'm n'); printf '%s\\0' start ~/x {' '.join(words)}"
    printed = subprocess.check_output(["bash", "-c", line], cwd=world.workspace, env=world.environment)
    calls = Walk(Invocation((), world.workspace, world.environment, world)).run(line).calls
    assert calls[-1].argv[2:] == printed.decode().split("\0")[:-1]


_WRAPPERS = st.sampled_from(
    [
        *(f"{launcher} {{quoted}}" for launcher in ("bash -c", "env A=1 sh -ec", "eval", "timeout 5 bash -lc")),
        *("echo {quoted} | sh", "( {} )", "{{ {}; }}", "true && {}", "false || {}", "x=$( {} )", 'echo "$( {} )"'),
        *("if true; then {}; fi", "for i in 1; do {}; done", "{} 2>&1 | cat", "case a in a) {} ;; esac"),
    ]
)


@given(st.lists(_WRAPPERS, max_size=5))
def test_a_command_is_found_at_any_depth_and_its_mention_is_not(world, wrappers):
    for line, expected in (("dropdb app", ["dropdb app"]), ("echo dropdb app", [])):
        for wrapper in wrappers:
            line = wrapper.format(line, quoted=shlex.quote(line))
        assert [finding.target for finding in world.line(line)] == expected


_NOISE = st.sampled_from(
    [
        *" \n;|&()<>{}[]'\"`$\\*~#=-\0\ufdd0\udcff",
        *(
            "rm -rf ",
            "git ",
            "find ",
            "psql -c ",
            "curl ",
            "ssh ",
            "xargs ",
            "cd ",
            "python -m",
            "rsync --del ",
            "gh api ",
        ),
        *(
            "<<E\n",
            "\nE\n",
            "$(",
            "${",
            "for x in ",
            "do ",
            "done",
            "f() ",
            "eval ",
            "-exec ",
            "-delete",
            "--",
            "a",
            "1",
        ),
        *(
            "drop table ",
            "delete from ",
            "where ",
            "push -f ",
            "checkout ",
            "printf ",
            "truncate -s ",
            "mail ",
            "dd of=",
        ),
    ]
)


@settings(max_examples=400)
@given(st.lists(_NOISE, max_size=14))
def test_any_text_gets_an_answer(world, parts):
    line = "".join(parts)
    findings = [*world.line(line), *world.exec(*line.replace("\0", "").split(" "))]
    assert all(finding.reason and "\ufdd0" not in finding.target for finding in findings)
    assert all(simple_commands(line))
    assert all(path.startswith("/") for _, path in redirections(line, "/", {}))
    assert isinstance(has_shell_syntax(line), bool)


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("echo " + "a" * (1 << 20), "longer than"),
        ("echo " + "$(a " * 500 + ")" * 500, "nests"),
        ("( " * 500 + "a" + " )" * 500, "nests"),
        ("echo " + "${a:-" * 500 + "}" * 500, "nests"),
        ("env " * 50 + "ls", "nests"),
        ("a='eval $a'; eval $a", "nests"),
        ("find . " + "\\( " * 50 + "-delete", "nests"),
        ("a=xx;" + "a=$a$a;" * 40, "grows"),
        ("for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do :; done; done; done", "more than 10,000"),
        (
            "for a in {1..99}; do sh -c 'for b in {1..99}; do sh -c \"for c in {1..99}; do :; done\"; done'; done",
            "10,000",
        ),
    ],
    ids=range(10),
)
def test_a_line_past_a_limit_asks(world, line, limit):
    (finding,) = world.line(line)
    assert finding.kind == "stop_line"
    assert limit in finding.reason


@pytest.mark.parametrize(
    "line",
    [
        "psql <<EOF 2>&1 | tail -5\ndrop table a;\nEOF",
        "psql <<'EOF' > 'a log'; ls\ndrop table a;\nEOF",
        "psql <<EOF &\ndrop table a;\nEOF",
        "psql > log <<< 'drop table a'",
        'x=$(echo drop table a) 2>/dev/null || ls; psql -c "$x"',
        "x='drop table a' >/dev/null; psql -c \"$x\"",
        "psql -c 'drop table'\\ a",
    ],
)
def test_valid_forms_that_the_grammar_lacks_are_read(world, line):
    assert [finding.target for finding in world.line(line)] == ["table a"]


def test_a_long_chain_is_not_nesting(world):
    assert [finding.target for finding in world.line("true && " * 2000 + "dropdb app")] == ["dropdb app"]


@given(st.lists(st.sampled_from(["-a", "-ab", "-abx", "-b", "--all", "--al", "--body=y", "--body", "x", "-", "--"])))
def test_options_are_split_as_getopt_splits_them(words):
    try:
        options, operands = getopt.gnu_getopt(words, "ab:", ["all", "body="])
    except getopt.GetoptError:
        words = [*words, "value"]
        options, operands = getopt.gnu_getopt(words, "ab:", ["all", "body="])
    parsed = parse(words, syntax("-a|--all -b|--body=", "abbreviated"))
    assert parsed.operands == operands
    assert parsed.values("-b") == [value for name, value in options if name in ("-b", "--body")]
    assert parsed.has("-a") == any(name in ("-a", "--all") for name, _ in options)
