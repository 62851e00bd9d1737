"""How a card looks. Pure: a card and a size in, something for rich to print out."""

import io
import os
import re
from functools import lru_cache
from typing import NamedTuple

from rich import box
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from ...approval import card_text
from ...approval.card import Card
from ...base.folders import with_tilde
from ...base.text import counted, printable

_WIDEST = 100
_LABEL_WIDTH = 9
_LONGEST_FIELD = 20_000
_LONGEST_ITEM = 500
_MOST_ITEMS = 200
_DANGER = "bold red underline"
_ROW_STYLES = {"loss": "red", "alternative": "green"}
_PATH_ROWS = ("target", "also", "cwd")

# Only for measuring and wrapping.
_console = Console(file=io.StringIO(), width=_WIDEST)


class CardView(NamedTuple):
    """The state of a card that is being answered in a terminal."""

    height: int
    selected: str | None = None
    armed: bool = True
    typed_at: bool = False
    waiting: int = 1
    page: int = 0


def render_card(card: Card, width: int) -> RenderableType:
    """The whole card, as tall as it needs to be, with each choice under the name that `stopline approve` takes."""
    inner = max(1, min(width, _WIDEST) - 4)
    details = [line for field in _fields(card, inner, os.path.expanduser("~")) for line in field]
    return _frame(card, [*details, Text(), *_choices(card, inner, None, named=True)], inner, 1)


def card_lines(card: Card, width: int, view: CardView, colour: bool = True) -> tuple[list[str], int]:
    """A card that fits the screen, centred, as lines with escape sequences; and the page that it shows."""
    framed = width >= 40 and view.height >= len(card.choices) + 8
    inner = min(width, _WIDEST) - 4 * framed
    choices = _choices(card, inner, view.selected, named=False)
    if view.height < len(choices) + 4:
        choices = [choices[card.choices.index(view.selected) if view.selected else 0]]
    gap = [Text()] * (view.height >= len(choices) + 14)
    room = max(1, view.height - len(choices) - 1 - 2 * len(gap) - 2 * framed)

    fields = _fields(card, inner, os.path.expanduser("~"))
    whole = [line for field in fields for line in field]
    pages = -(-len(whole) // room) if len(whole) > room else 0
    page = min(view.page, pages)
    details = whole[(page - 1) * room : page * room] if page else _summary(fields, room, inner)
    lines = [*details, *gap, *choices, *gap, _hint(view, page, pages, inner)]

    console = Console(
        file=io.StringIO(),
        width=width,
        height=view.height,
        force_terminal=colour,
        color_system="standard" if colour else None,
    )
    with console.capture() as capture:
        console.print(_frame(card, lines, inner, view.waiting) if framed else Group(*lines), no_wrap=True)
    margin = " " * max(0, (width - _WIDEST) // 2)
    return [margin + line for line in capture.get().splitlines()[: view.height]], page


def _frame(card: Card, lines: list[Text], inner: int, count: int) -> Panel:
    colour = "red" if card.kind in card_text.GRAVE_KINDS else "yellow"
    title = Text.assemble(("Stopline", "bold"), ": ", printable(card_text.title(card)))
    if count > 1:
        title.append(f" (1 of {count})", "bold")
    return Panel(Group(*lines), box.ROUNDED, title=title, title_align="left", border_style=colour, width=inner + 4)


@lru_cache(maxsize=2)
def _fields(card: Card, width: int, home: str) -> list[list[Text]]:
    """The wrapped lines of each field. They are kept, since each key draws the card again."""
    command = _text(card.command)
    if words := [re.escape(printable(word)) for word in card.highlight[:_MOST_ITEMS] if word]:
        # Whole words only. A newline before one has been spelled out by now.
        command.highlight_regex(rf"(?:(?<!\w)|(?<=\\[nt]))(?:{'|'.join(sorted(words, reverse=True))})(?!\w)", _DANGER)
    fields = []
    for field, name, values in card_text.rows(card):
        shown = [with_tilde(value, home) if field in _PATH_ROWS else value for value in values]
        style = _ROW_STYLES.get(field, "")
        if field in ("target", "command") and values == (card.command,):
            texts = [command]
        else:
            texts = _items(shown, style) if field in ("also", "loss") else [_text(shown[0], style)]
        if field == "target":
            texts[0].stylize_before("bold")
        fields.append(_field(printable(name), texts, width))
    return fields


def _field(label: str, texts: list[Text], width: int) -> list[Text]:
    if width < 4 * _LABEL_WIDTH or len(label) >= _LABEL_WIDTH:
        texts, indent = [Text.assemble((f"{label} ", "cyan"), texts[0]), *texts[1:]], 0
    else:
        indent = _LABEL_WIDTH
    lines = [line for text in texts for line in text.wrap(_console, width - indent, overflow="fold")]
    if not indent:
        return lines
    return [Text.assemble((("" if row else label).ljust(indent), "cyan"), line) for row, line in enumerate(lines)]


def _text(text: str, style: str = "", longest: int = _LONGEST_FIELD) -> Text:
    if len(text) > longest:
        half = longest // 2
        text = f"{text[:half]} [{counted(len(text) - 2 * half, 'character')} not shown] {text[-half:]}"
    return Text.assemble((printable(text), style))


def _items(items: list[str], style: str = "") -> list[Text]:
    texts = [_text(item, style, _LONGEST_ITEM) for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        texts.append(Text(f"and {len(items) - _MOST_ITEMS:,} more"))
    return texts


def _summary(fields: list[list[Text]], room: int, width: int) -> list[Text]:
    """Share the lines out evenly, so that no field can push another off the card."""
    shares = [0] * len(fields)
    for _ in range(room):
        if hungry := [index for index, field in enumerate(fields) if shares[index] < len(field)]:
            # The target comes first, and gets three lines before the others get any.
            shares[min(hungry, key=lambda index: shares[index] - 2 * (index == 0))] += 1
    return [line for field, share in zip(fields, shares, strict=True) for line in _excerpt(field, share, width)]


def _excerpt(lines: list[Text], share: int, width: int) -> list[Text]:
    """The first line, those with dangerous words, and the last. An ellipsis ends each line before a gap."""

    def rank(row: int) -> tuple[bool, bool, bool]:
        return row != 0, all(span.style != _DANGER for span in lines[row].spans), row != len(lines) - 1

    rows = sorted(sorted(range(len(lines)), key=rank)[:share])
    kept = []
    for row, following in zip(rows, [*rows[1:], len(lines)], strict=False):
        line = lines[row].copy()
        if following > row + 1:
            line.truncate(max(0, width - 2), overflow="crop")
            line.append(" …", "bold yellow")
        kept.append(line)
    return kept


def _choices(card: Card, width: int, selected: str | None, named: bool) -> list[Text]:
    place = printable(with_tilde(card.place, os.path.expanduser("~")))
    labels = {choice: printable(card_text.button(card, choice)) for choice in card.choices}
    if named:
        labels = {choice: f"{printable(choice):<{_LABEL_WIDTH}}{label}" for choice, label in labels.items()}
    label_width = max(map(len, labels.values()), default=0)
    lines = []
    for choice, label in labels.items():
        spare = max(12, width - label_width - 6 - len(card_text.covers(card, choice, "?")) + 1)
        covers = card_text.covers(card, choice, place if len(place) <= spare else f"…{place[1 - spare :]}")
        is_selected = choice == selected
        marker = "" if named else "> " if is_selected else "  "
        line = Text.assemble((f"{marker}{label:<{label_width}} ", "bold reverse" if is_selected else ""))
        line.append(f"  {covers}", "" if is_selected else "dim")
        line.truncate(width, overflow="ellipsis")
        lines.append(line)
    return lines


def _hint(view: CardView, page: int, pages: int, width: int) -> Text:
    if not view.armed:
        parts = ["Waiting for a pause in typing…" if view.typed_at else "One moment…"]
    elif view.selected:
        parts = ["Enter confirms", "↑↓ choose"]
    else:
        parts = ["Choose with ↓, then Enter", *(["Typing does not answer"] * view.typed_at)]
    if pages:
        parts.insert(1, f"←→ page {page} of {pages}" if page else "→ shows all")
    parts.append("Ctrl-C denies and interrupts")
    while len(parts) > 1 and len(" · ".join(parts)) > width:
        parts.pop()
    hint = Text.assemble((parts[0], "bold"), *((f" · {part}", "dim") for part in parts[1:]))
    hint.truncate(width, overflow="ellipsis")
    return hint
