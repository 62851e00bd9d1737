from hypothesis import given
from hypothesis import strategies as st

from stopline.approval.card import Card
from stopline.ui.terminal.cards import Cards

DOWN, UP, ENTER = b"\x1b[B", b"\x1b[A", b"\r"
REPLIES = [b"\x1b[?1;2c", b"\x1b[3;4R", b"\x1b[?1u", b"\x1b[I", b"\x1b]11;rgb:0/0/0\x1b\\", b"\x1bP>|x\r\x1b\\"]


class Keyboard:
    def __init__(self):
        self.cards, self.now, self.answers, self.engine = Cards(), 0.0, [], b""

    def ask(self, name="1"):
        card = Card(name, "s", "external", "read", "/t", "cat", "cat", "/", "why", ("once", "task", "deny", "cancel"))
        self.cards.add(card, lambda answer, who: self.answers.append((name, answer)))
        self.cards.present(True, self.now)
        return card

    def press(self, *keys, gap=1.0):
        for key in keys:
            self.now += gap
            self.engine += self.cards.route(key, self.now, brackets_are_ours=False, engine_takes_signals=False)
            self.cards.present(True, self.now)
            self.cards.send_answers()


def asked():
    keyboard = Keyboard()
    keyboard.ask()
    return keyboard


def test_arrows_and_enter_answer_and_stay_from_the_engine():
    keyboard = asked()
    keyboard.press(DOWN)
    keyboard.press(b"\x1bOB", DOWN, UP, ENTER, ENTER, gap=0.05)
    assert (keyboard.answers, keyboard.engine) == ([("1", "task")], b"")
    keyboard.press(b"x", ENTER, gap=0.05)
    assert keyboard.engine == b"x\r"


@given(st.lists(st.tuples(st.sampled_from([*b"yan1o2d \t\r\n\x7f"]), st.floats(0, 5))))
def test_typing_never_answers_at_any_pace(strokes):
    keyboard = asked()
    for key, gap in strokes:
        keyboard.press(bytes([key]), gap=gap)
    assert keyboard.answers == []


def test_keys_meant_for_a_menu_do_not_answer():
    keyboard = Keyboard()
    keyboard.press(DOWN)
    keyboard.ask()
    keyboard.press(*[DOWN, ENTER] * 20, gap=0.2)
    assert keyboard.answers == []


def test_an_answer_given_too_soon_is_dropped():
    keyboard = asked()
    keyboard.press(DOWN, ENTER, gap=0.1)
    assert (keyboard.answers, keyboard.engine) == ([], b"")


def test_a_stray_key_undoes_the_selection():
    keyboard = asked()
    keyboard.press(DOWN, b"x", ENTER)
    assert keyboard.answers == []


def test_a_selection_does_not_pass_to_the_next_card():
    keyboard = Keyboard()
    first = keyboard.ask("1")
    keyboard.ask("2")
    keyboard.press(DOWN)
    keyboard.cards.remove(first)
    keyboard.press(ENTER, ENTER)
    assert keyboard.answers == []


def test_a_paste_under_way_is_finished_for_the_engine():
    keyboard = Keyboard()
    keyboard.press(b"\x1b[200~one")
    keyboard.ask()
    keyboard.press(DOWN, ENTER, b"\x03\x1b[20", b"1~")
    assert keyboard.answers == []
    assert keyboard.engine == b"\x1b[200~one\x1b[B\r\x03\x1b[201~"


def test_a_paste_into_a_card_is_dropped_whole_even_if_the_card_closes():
    keyboard = Keyboard()
    card = keyboard.ask()
    keyboard.press(b"\x1b[200~", DOWN, ENTER)
    keyboard.cards.remove(card)
    keyboard.press(b"rest", b"more\x1b[201~", b"x")
    assert (keyboard.answers, keyboard.engine) == ([], b"x")


@given(st.lists(st.sampled_from(REPLIES)), st.integers(1, 9))
def test_replies_reach_the_engine_and_leave_the_card_alone(replies, step):
    keyboard, data = asked(), b"".join(replies)
    keyboard.press(DOWN)
    keyboard.press(*(data[start : start + step] for start in range(0, len(data), step)), gap=0.001)
    assert (keyboard.answers, keyboard.engine) == ([], data)
    keyboard.press(ENTER, gap=0.001)
    assert keyboard.answers == [("1", "once")]


@given(st.lists(st.tuples(st.binary() | st.sampled_from([b"\x1b", b"[", b"]", b"200~", b"201~"]), st.floats(0, 3))))
def test_with_no_card_input_passes_at_once_and_unchanged(chunks):
    keyboard, sent = Keyboard(), b""
    for chunk, gap in chunks:
        keyboard.press(chunk, gap=gap)
        sent += chunk
        assert keyboard.engine == sent


def test_ctrl_c_denies_and_interrupts():
    keyboard = asked()
    keyboard.press(b"\x03", gap=0)
    assert (keyboard.answers, keyboard.engine) == ([("1", "deny")], b"\x03")
