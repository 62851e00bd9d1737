"""The automaton, against a plain recursive reading of the same patterns."""

import fnmatch

from hypothesis import given
from hypothesis import strategies as st

from stopline.syntax import globs as module
from stopline.syntax.globs import Globs, literal

names = st.text("abA.", min_size=1, max_size=5).filter(lambda name: name not in (".", ".."))
segments = st.one_of(
    st.just("**"), st.lists(st.sampled_from([*"abA.*?", "[ab]", "[!.]"]), min_size=1, max_size=6).map("".join)
)
patterns = st.lists(segments, min_size=1, max_size=4)
paths = st.lists(names, max_size=4)


def matches(pattern, path):
    if not pattern:
        return not path
    if pattern[0] == "**":
        return any(matches(pattern[1:], path[skipped:]) for skipped in range(len(path) + 1))
    return bool(path) and fnmatch.fnmatchcase(path[0], pattern[0]) and matches(pattern[1:], path[1:])


def automaton(all_patterns):
    globs = Globs(set)
    for number, pattern in enumerate(all_patterns):
        globs.add("/" + "/".join(pattern), number)
    return globs


@given(st.lists(patterns, max_size=12), st.lists(paths, min_size=10, max_size=20))
def test_it_finds_just_the_patterns_that_match(all_patterns, all_paths):
    globs = automaton(all_patterns)
    for path in all_paths:
        expected = {number for number, pattern in enumerate(all_patterns) if matches(pattern, path)}
        assert globs.match("/" + "/".join(path)).summary == expected


@given(st.text("a*?[]!", min_size=1, max_size=6), st.text("a*?[]!", min_size=1, max_size=6))
def test_a_literal_matches_only_itself(name, other):
    globs = automaton([[literal(name)]])
    assert globs.match(f"/{name}").summary == {0}
    assert bool(globs.match(f"/{other}").summary) == (name == other)


@given(names, segments)
def test_one_glob_matches_as_in_fnmatch(name, glob):
    assert module.matches(name, glob) == fnmatch.fnmatchcase(name, glob)


def test_a_letter_whose_lower_case_depends_on_its_place():
    start = "\N{GREEK CAPITAL LETTER DELTA}" * 2 + "\N{GREEK CAPITAL LETTER SIGMA}"
    assert automaton([[f"{start}*"]]).match(f"/{start}x").summary == {0}
