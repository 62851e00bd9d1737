import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.ui.terminal.screen import Screen

ALTERNATE = b"\x1b[?1049h"
PIECES = [
    b"plain\r\n",
    "é漢🙂".encode(),
    b"\x1b[1;38;2;1;2;3m",
    b"\x1b[?2004;1002h",
    b"\x1b[>1u",
    b"\x1b(0",
    b"\x1b]0;title\x07",
    b"\x1bP+q544e\x1b\\",
    ALTERNATE,
]


def after(output):
    screen = Screen()
    screen.follow(output)
    return screen


def round_trip(screen):
    screen.cover()
    return screen.uncover()


@given(st.lists(st.sampled_from(PIECES)), st.integers(1, 9))
def test_no_write_ends_inside_a_sequence_or_character(pieces, step):
    output = b"".join(pieces)
    ends, offset = {0}, 0
    for piece in pieces:
        for unit in [piece] if piece.startswith(b"\x1b") else [char.encode() for char in piece.decode()]:
            offset += len(unit)
            ends.add(offset)
    screen, written = Screen(), b""
    for start in range(0, len(output), step):
        written += screen.follow(output[start : start + step])
        assert len(written) in ends
    assert written == output
    assert sorted(round_trip(screen).split(b"\x1b")) == sorted(round_trip(after(output)).split(b"\x1b"))


@given(st.lists(st.binary() | st.sampled_from([*PIECES, b"\x1b", b"\x1b[", b"\x1b[?", b";", b"h", b"u", b"m"])))
def test_any_bytes_pass_unchanged(chunks):
    screen = Screen()
    written = b"".join(map(screen.follow, chunks)) + screen.finish()
    assert written.startswith(b"".join(chunks))


@pytest.mark.parametrize(
    "on,off",
    [
        (b"\x1b[?2004h", b"\x1b[?2004l"),
        (b"\x1b[?1003h", b"\x1b[?1003l"),
        (b"\x1b[?2026h", b"\x1b[?2026l"),
        (b"\x1b[>4;2m", b"\x1b[>4m"),
        (b"\x1b(0", b"\x1b(B"),
        (b"\x1b[5 q", b"\x1b[0 q"),
        (b"\x1b]10;#000000\x07", b"\x1b]110\x1b\\"),
    ],
)
@pytest.mark.parametrize("start", [b"", ALTERNATE])
def test_a_mode_is_off_for_a_card_and_the_shell_and_back_for_the_engine(start, on, off):
    screen = after(start + on)
    assert off in screen.cover()
    back = screen.uncover()
    assert back.rfind(on) > back.rfind(off)
    assert off in screen.leave()
    assert on in screen.come_back()


def test_focus_reports_stay_on_under_a_card():
    screen = after(b"\x1b[?1004h")
    assert b"1004" not in screen.cover() + screen.uncover()
    assert b"\x1b[?1004l" in screen.leave()


def test_each_screen_has_its_own_kitty_keyboard_stack():
    screen = after(b"\x1b[>1u" + ALTERNATE + b"\x1b[>3u\x1b[>7u\x1b[>15u\x1b[<u")
    assert b"\x1b[>0u" in screen.cover()
    assert screen.uncover().startswith(b"\x1b[<u")
    assert screen.leave().startswith(b"\x1b[<2u\x1b[?1049l\x1b[<1u")
    assert screen.come_back().startswith(b"\x1b[>1u" + ALTERNATE + b"\x1b[>3u\x1b[>7u")


def test_plain_output_needs_no_tidying():
    assert after(b"hello\r\n").leave() == b""


def test_a_repaint_only_draws():
    acts = b"\x1b[c\x1b[6n\x1b[?u\x1b]52;c;aGk=\x07\x07\x1b]11;?\x1b\\\x1bP$qm\x1b\\\x1b[?2026$p\x1b[22t\x1b[>q"
    drawn = b"\x1b[2;3H\x1b[31mone\x1b]8;;http://a\x1b\\"
    assert drawn + b"two" in round_trip(after(ALTERNATE + drawn + acts + b"two"))


def test_history_is_bounded_and_exact_again_after_a_clear():
    screen = after(ALTERNATE + b"\x1b[2;9rheader")
    for _ in range(1000):
        screen.follow(b"\x1b[5Hspinner" * 400)
    screen.follow(b"latest")
    repaint = round_trip(screen)
    assert b"header" in repaint and b"latest" in repaint and len(repaint) < 1 << 21
    assert not screen.exact
    screen.follow(b"\x1b[H\x1b[2Jfresh")
    repaint = round_trip(screen)
    assert b"\x1b[2;9r" in repaint and b"header" not in repaint and len(repaint) < 5000
    assert screen.exact
