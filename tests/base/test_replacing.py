from hypothesis import given
from hypothesis import strategies as st

from stopline.base.replacing import Replacer, StreamReplacer

SECRETS = Replacer({b"secret": b"HIDDEN", b"secret-too": b"ALSOHIDDEN"})


@given(st.lists(st.sampled_from([b"secret", b"secret-too", b"sec", b" ", b"\n", b"x"])), st.lists(st.integers(0, 60)))
def test_a_stream_gives_the_same_however_it_is_split(words, cuts):
    content, stream, cuts = b"".join(words), StreamReplacer(SECRETS), sorted(cuts)
    pieces = [content[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert b"".join(map(stream.feed, pieces)) + stream.finish() == SECRETS.replace(content)


def test_the_longer_wins_and_nothing_is_replaced_twice():
    assert Replacer({b"ab": b"abc", b"abc": b"x"}).replace(b"ab abc") == b"abc x"


def test_what_is_held_back_tells_nothing_of_a_secret():
    pieces = (b"data: 1\n\n", b"a sec", b"a sea")
    assert [StreamReplacer(SECRETS).feed(piece) for piece in pieces] == [b"data: 1\n\n", b"a ", b"a "]


def test_without_holding_back_the_rest_of_a_match_is_still_replaced():
    stream = StreamReplacer(SECRETS, holds_back=False)
    assert [stream.feed(piece) for piece in (b"a se", b"cret b")] == [b"a se", b"DDEN b"]
