"""Telling the model's command from what an engine runs for itself, which is held to fewer rules."""

import pytest

from stopline.policy.engine import Engine
from stopline.policy.engine_commands import command_text, is_housekeeping, is_models_line, shell_line

ENGINE = Engine(
    "engine",
    wrappers=(r"&& eval (?P<quoted>.*) && pwd$", r"^\{ (.*) \}$"),
    housekeeping=(r"gh auth", r"sh -c which "),
)


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("/bin/bash -lc LINE", "LINE"),
        ("-bash -c LINE", "LINE"),
        ("bash -o pipefail -c LINE", "LINE"),
        ("bash --rcfile -c script", None),
        ("bash --norc script", None),
        ("bash -e script", None),
        ("python3 -c LINE", None),
    ],
)
def test_the_line_of_a_shell(words, line):
    assert shell_line(words.split()) == line


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("""x && eval 'a '"\\$b"\\ c && pwd""", "a $b c"),
        ("x && eval plain && pwd", "plain"),
        ("x && eval 'a \\$b' && pwd", "a \\$b"),
        ("{ 'a' b }", "'a' b"),
        ("x && eval 'ls'; rm -r ~ && pwd", "x && eval 'ls'; rm -r ~ && pwd"),
    ],
)
def test_a_wrapper_is_taken_off_only_if_it_hides_nothing(line, text):
    assert command_text(["bash", "-c", line], ENGINE) == text


def test_a_models_command_is_never_housekeeping():
    own, wrapped = ["bash", "-c", "which git"], ["bash", "-c", "which git && eval 'rm x' && pwd"]
    assert is_housekeeping(own, ENGINE) and is_housekeeping(["/usr/bin/gh", "auth", "token"], ENGINE)
    assert not is_housekeeping(wrapped, ENGINE) and not is_housekeeping(["bash", "-c", "gh auth token"], ENGINE)
    assert is_models_line(wrapped, ENGINE) and not is_models_line(own, ENGINE)


def test_where_every_command_is_wrapped_no_other_line_is_the_models():
    wrapping, plain = ENGINE._replace(wraps_every_command=True), ["bash", "-c", "make"]
    assert is_models_line(plain, ENGINE) and not is_models_line(plain, wrapping)
    assert is_models_line(["bash", "-c", "{ make }"], wrapping)
