"""`stopline run` in a real terminal."""

import json
import time

import psutil
import pytest

ASK = "cat ~/other/one.txt > got"
RECORD_KEYS = f"stty raw -echo; (pause; {ASK}) & echo started; cat > typed"
EVERY_MODE = r"\e[?25l\e[?1h\e=\e[?1002h\e[?1006h\e[?2004h\e[>1u\e[>4;2m\e[?7l\e[4h\e[3;20r\e[9;9H\e[1;31;44m"


def supervisor(pane):
    return psutil.Process(int(pane.value("pane_pid"))).children()[0]


def without_cursor(modes):
    return {name: value for name, value in modes.items() if name not in ("cursor_x", "cursor_y")}


def test_the_session_has_a_terminal_of_its_own(pane):
    pane.run("tty > name; stty size > size; stty -a > settings; echo done; exit 7", before="stty erase ^H;")
    pane.expect("done")
    assert pane.status() == 7
    assert pane.file("name").decode().strip() not in ("not a tty", pane.value("pane_tty"))
    assert pane.file("size") == b"30 100\n"
    assert b"erase = ^H" in pane.file("settings")


def test_a_card_says_what_is_asked_and_a_yes_lets_the_call_go_on(pane):
    pane.run("echo before; cat ~/other/one.txt")
    pane.expect("Choose with")
    assert all(text in pane.screen() for text in ("Read", "~/other/one.txt", "cat", "outside the workspace"))
    assert pane.value("window_bell_flag") == "1"
    pane.answer()
    pane.expect("before\noutside-one")
    assert pane.status() == 0


def test_escape_and_enter_deny(pane):
    pane.run(ASK)
    pane.answer("Escape")
    pane.expect("Permission denied")
    assert pane.status() == 1
    assert pane.file("got") == b""


def test_cards_queue(pane):
    pane.run(f"{ASK} & cat ~/other/two.txt > got2; wait")
    pane.expect("(1 of 2)")
    pane.answer()
    pane.until(lambda: pane.file("got") or pane.file("got2"))
    pane.answer("Escape")
    assert pane.status() == 0
    assert bool(pane.file("got")) != bool(pane.file("got2"))


def test_a_card_answered_elsewhere_closes(pane):
    pane.run(f"echo before; {ASK}; pause")
    pane.expect("Choose with")
    (card,) = json.loads(pane.box.setup("stopline inbox --json"))
    pane.box.setup(f"stopline approve {card['id']}")
    pane.expect("before")
    assert pane.until(lambda: pane.file("got")) == b"outside-one\n"


def test_typing_goes_on_to_the_engine_and_never_answers(pane):
    pane.run(RECORD_KEYS)
    pane.expect("started")
    pane.go()
    pane.until(lambda: pane.keys("ya1o ", "Enter") or "other/one.txt" in pane.screen())
    for key in ("y", "Enter", "1", "Enter", "o", "Enter"):
        pane.expect("Choose with")
        pane.keys(key)
        pane.expect("Waiting for a pause")
    assert pane.file("got") == b""
    assert pane.file("typed").startswith(b"ya1o \r")


def test_neither_a_paste_nor_the_answer_reaches_the_engine(pane):
    pane.run(RECORD_KEYS)
    pane.go()
    pane.expect("Choose with")
    pane.paste("\x1b[B\ny\n")
    pane.expect("Typing does not answer")
    assert pane.file("got") == b""
    pane.answer()
    pane.until(lambda: pane.file("got"))
    pane.keys("z")
    assert pane.until(lambda: pane.file("typed")) == b"z"


@pytest.mark.parametrize("screen", ["", r"\e[?1049h"], ids=["main", "alternate"])
def test_the_screen_and_modes_come_back_without_the_programs_help(pane, screen):
    pane.run(
        rf"stty -echo; printf '{screen}top\e[32m green\e[c{EVERY_MODE}drawn'; pause; {ASK}; pause; printf more; pause"
    )
    pane.expect("drawn")
    before = pane.steady_picture()
    pane.go()
    pane.expect("Choose with")
    assert pane.modes()["mouse_any_flag"] == "0"
    pane.answer()
    pane.until(lambda: pane.picture() == before)
    pane.go()
    pane.until(lambda: "drawnmore" in pane.screen("-e"))  # with no change of colour in between


@pytest.mark.parametrize("program", ["vim -u NONE -i NONE -n -c 'set number' long.txt", "less long.txt"])
def test_a_card_over_a_real_program(pane, program):
    (pane.box.project / "long.txt").write_text("".join(f"line {number} é漢\n" for number in range(200)))
    pane.run(f"(pause; {ASK}) & LESSHISTFILE=- {program}")
    pane.expect("line 20")
    pane.keys("C-f", "j", "j")
    pane.expect("line 50")
    before = pane.steady_picture()
    pane.go()
    pane.answer()
    pane.until(lambda: pane.file("got") and pane.picture() == before)


@pytest.mark.parametrize(
    "trick", [r"\e]0;", r"\eP", r"\e[8m", r"\e(0", r"\e[?2026h", r"\e[1;2r\e[?6h", r"\ePtmux;\e\e[m", r"\e[3"]
)
def test_output_cannot_hide_a_card(pane, trick):
    pane.run(f"printf '{trick}'; {ASK}")
    pane.expect("Choose with")
    assert "~/other/one.txt" in pane.screen()
    assert not any(hiding in pane.screen("-e") for hiding in ("[8m", ";8m", "\x0e"))


def test_an_open_card_stalls_nobody_and_loses_no_output(pane):
    pane.run(rf"printf 'caf\303'; {ASK} & pause; printf '\251\n'; printf '\r%.0s' $(seq 200000); touch printed; wait")
    pane.expect("Choose with")
    pane.go()
    pane.until((pane.box.project / "printed").exists)
    assert "caf" not in pane.screen()
    pane.answer()
    pane.expect("café")


def test_resize_reaches_the_engine_and_the_card(pane):
    pane.run(f"echo started; pause; {ASK}; stty size")
    pane.expect("started")
    pane.go()
    pane.expect("Choose with")
    pane.tmux("resize-window", "-x", "50", "-y", "14")
    pane.expect("╰" + "─" * 48 + "╯")
    pane.answer()
    pane.expect("14 50")


@pytest.mark.parametrize("before,after", [("", ""), ("echo |", ""), ("set -o pipefail;", "| cat")])
@pytest.mark.parametrize("script,sign", [("echo started; exec sleep 100", "started"), (f"exec {ASK}", "Choose with")])
def test_ctrl_c(pane, before, after, script, sign):
    pane.run(script, before, after)
    pane.expect(sign)
    pane.keys("C-c")
    pane.until(lambda: pane.screen().rstrip().endswith("ready$"))
    assert pane.file("got") == b""
    assert pane.status() in ((130,) if sign == "started" else (130, 1))


def test_ctrl_c_frees_a_waiting_program_that_handles_it(pane):
    source = "import signal, sys; signal.signal(signal.SIGINT, lambda *_: print(6 * 7, end=chr(33))); open(sys.argv[1])"
    pane.run(f"exec python3 -c '{source}' ~/other/one.txt")
    pane.expect("Choose with")
    pane.keys("C-c")
    pane.expect("42!")
    assert pane.status() == 1


def test_ctrl_z_puts_a_card_aside(pane):
    pane.run(f"{ASK}; echo finished")
    pane.expect("Choose with")
    pane.keys("C-z")
    pane.expect("Stopped")
    pane.enter("fg")
    pane.answer()
    pane.expect("finished")
    assert pane.file("got") == b"outside-one\n"


def test_ctrl_z_and_fg(pane):
    shell = without_cursor(pane.modes())
    pane.run(rf"printf '\e[?1049h{EVERY_MODE}drawn'; stty -echo; read -r line; echo $line $(stty size) > got")
    pane.expect("drawn")
    before = pane.steady_picture()
    pane.keys("C-z")
    pane.expect("Stopped")
    assert without_cursor(pane.modes()) == shell
    pane.enter("fg")
    pane.until(lambda: pane.picture() == before)
    pane.keys("C-z")
    pane.until(lambda: pane.screen().count("Stopped") == 2)
    pane.tmux("resize-window", "-x", "90", "-y", "25")
    pane.enter("fg")
    pane.expect("drawn")
    pane.enter("hello")
    assert pane.until(lambda: pane.file("got")) == b"hello 25 90\n"


def test_a_background_session_leaves_the_terminal_alone_until_fg(pane):
    settings = pane.settings()
    pane.run(ASK, after="&")
    pane.expect("a card is waiting")
    assert pane.settings() == settings
    pane.enter("echo $((6*7))")
    pane.expect("42")
    pane.enter("fg")
    pane.answer()
    pane.until(lambda: pane.file("got"))


@pytest.mark.parametrize("ending", ["exit", "killed", "killed with a card open"])
def test_the_shell_gets_its_terminal_back(pane, ending):
    shell = without_cursor(pane.modes())
    script = rf"stty raw; printf '\e[?1049h{EVERY_MODE}drawn'; pause; " + (ASK if "card" in ending else "")
    (pane.box.project / "job.sh").write_text(script.replace("pause", "until test -e go1; do sleep 0.05; done"))
    # Under `sh -c`, since an interactive bash would repair the settings itself.
    pane.enter("sh -c 'stty -g > before; stopline run -- bash job.sh; read line; stty -g > after'")
    pane.expect("drawn")
    if ending != "killed":
        pane.go()
    if "card" in ending:
        pane.expect("Choose with")
    if "killed" in ending:
        supervisor(pane).children()[0].kill()
    pane.until(lambda: without_cursor(pane.modes()) == shell and pane.settings() == pane.file("before"))
    pane.keys("Enter")
    assert pane.until(lambda: pane.file("after")) == pane.file("before")


def test_closing_the_terminal_denies_and_ends_the_session(pane):
    pane.run(f"{ASK}; sleep 100")
    pane.expect("Choose with")
    control = supervisor(pane)
    processes = [control, *control.children(recursive=True)]
    pane.tmux("kill-server")

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    pane.until(lambda: all(map(is_gone, processes)))
    assert pane.file("got") == b""


def test_pipes_pass_bytes_unchanged_around_a_card(pane):
    data = bytes(range(256)) * 1000
    (pane.box.project / "data").write_bytes(data)
    pane.run(f"{ASK}; cat", before="cat data |", after="| cat > copy")
    pane.answer()
    assert pane.status() == 0
    assert pane.file("copy") == data


def test_a_pipeline_is_not_staircased_and_reads_lines(pane):
    pane.run("echo one; echo two; read -r line; echo got $line; read -rsn1 key; echo key $key", after="| cat")
    pane.expect("one\ntwo\n")
    cooked = pane.settings()
    pane.enter("hello")
    pane.expect("two\nhello\ngot hello\n")
    pane.until(lambda: pane.settings() != cooked)
    pane.keys("x")
    pane.expect("got hello\nkey x\n")


def test_a_program_with_piped_input_can_ask_on_the_terminal(pane):
    pane.run("cat; read -r line < /dev/tty; echo got $line", before="echo pi''ped |")
    pane.expect("piped")
    pane.enter("hello")
    pane.expect("piped\nhello\ngot hello\n")


def test_a_pager_downstream_keeps_its_keys_except_for_a_card(pane):
    pane.run(f"seq 200; pause; {ASK}; pause", after="| less")
    pane.expect("\n29\n")
    pane.keys("Space")
    pane.expect("\n58\n")
    pane.go()
    pane.answer()
    pane.until(lambda: pane.file("got"))
    pane.expect("\n58\n")
    pane.keys("Space")
    pane.expect("\n87\n")


def test_a_notice_comes_and_goes_over_a_full_screen_program(pane):
    settings = pane.box.home / ".config/stopline/config.yaml"
    settings.write_text("{}")
    pane.run(r"printf '\e[?1049h\e[Htop line\nsecond line'; pause")
    pane.expect("second line")
    before = pane.steady_picture()
    settings.write_text("permission: [")
    pane.expect("last good settings")
    assert "second line" in pane.screen()
    pane.until(lambda: pane.picture() == before)
    pane.go()
    pane.expect("last good settings")


def test_an_idle_session_uses_no_cpu(pane):
    pane.run("echo started; exec sleep 100")
    pane.expect("started")
    control = supervisor(pane)

    def is_still():
        before = control.cpu_times()
        time.sleep(0.5)
        return control.cpu_times() == before

    pane.until(is_still)
