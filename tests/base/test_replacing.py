from hypothesis import given
from hypothesis import strategies as st

from stopline.base.replacing import Replacer, StreamReplacer

few_letters = st.text("ab", max_size=5).map(str.encode)


@given(st.dictionaries(few_letters, few_letters, max_size=4), st.lists(few_letters))
def test_a_stream_gives_the_same_however_it_is_split(pairs, pieces):
    replacer = Replacer(pairs)
    stream = StreamReplacer(replacer)
    assert b"".join(map(stream.feed, pieces)) + stream.finish() == replacer.replace(b"".join(pieces))


def test_the_longer_wins_and_nothing_is_replaced_twice():
    assert Replacer({b"ab": b"abc", b"abc": b"x"}).replace(b"ab abc") == b"abc x"


def test_only_what_may_start_a_match_is_held_back():
    stream = StreamReplacer(Replacer({b"secret": b"hidden"}))
    assert [stream.feed(piece) for piece in (b"data: 1\n\n", b"a sec", b"ret", b" se", b"a")] == [
        *(b"data: 1\n\n", b"a ", b"hidden", b" ", b"sea")
    ]
