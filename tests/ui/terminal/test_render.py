import io

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from stopline.approval.card import Card
from stopline.ui.terminal.render import CardView, card_lines, render_card

CARD = Card(
    "id",
    "session",
    "destructive",
    "delete",
    "/srv/target",
    "the-program",
    "format && rm -rf build",
    "/srv/folder",
    "the reason",
    ("once", "task", "deny", "cancel"),
    place="/srv/place",
    also=("/srv/second",),
    loss=("3 untracked files",),
    highlight=("rm", "-rf"),
    alternative="git stash -u",
)


def printed(card):
    console = Console(file=io.StringIO(), width=100)
    console.print(render_card(card, 100))
    return console.file.getvalue()


def plain(card, width, view):
    return card_lines(card, width, view, colour=False)[0]


def test_every_part_is_shown():
    text = printed(CARD._replace(labels=(("once", "Enable"),)))
    parts = [CARD.target, CARD.program, CARD.command, CARD.reason, CARD.place, CARD.alternative, *CARD.also, *CARD.loss]
    assert [part for part in [*parts, "At stake", "Enable"] if part not in text] == []
    assert "Delete" in printed(CARD._replace(program="rm"))
    assert "Allow once" not in text


def test_text_is_never_markup_or_a_control():
    nasty = "[red]:smile:\x1b[2J\u202e"
    fields = dict.fromkeys(("target", "program", "reason", "place", "alternative", "cwd"), nasty)
    text = printed(CARD._replace(**fields, command=f"x{nasty}", also=(nasty,), loss=(nasty,)))
    assert text.count(r"[red]:smile:\x1b[2J\u202e") == 9


def test_only_whole_dangerous_words_are_marked():
    text = "".join(card_lines(CARD, 80, CardView(24))[0])
    assert "format && \x1b[1;4;31mrm\x1b[0m \x1b[1;4;31m-rf\x1b[0m build" in text


def test_a_huge_command_hides_nothing_else_and_can_be_read_in_pages():
    words = [f"w{number}x" for number in range(2000)]
    card = CARD._replace(command=" ".join([*words[:1000], "rm -rf build", *words[1000:]]))
    summary = "\n".join(plain(card, 80, CardView(24)))
    assert all(part in summary for part in (card.target, "rm -rf", card.reason, card.loss[0], "Deny", "shows all"))
    last = card_lines(card, 80, CardView(24, page=999))[1]
    pages = " ".join(line for page in range(1, last + 1) for line in plain(card, 80, CardView(24, page=page)))
    assert set(words) <= set(pages.split())


@given(st.integers(1, 130), st.integers(1, 40), st.text(), st.integers(1, 30), st.integers(0, 3))
def test_a_card_fits_any_screen(width, height, text, repeats, page):
    card = CARD._replace(command=text * repeats, place=text, reason=text, also=(text,) * repeats)
    lines = plain(card, width, CardView(height, "deny", page=page))
    assert len(lines) <= height
    assert all(cell_len(line) <= width for line in lines)
    if width >= 30 and height >= 3:
        assert any("> Deny" in line for line in lines)
        assert page or any(CARD.target in line for line in lines)
