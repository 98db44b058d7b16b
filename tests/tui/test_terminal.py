"""The installed command, in a real pseudo-terminal."""

import base64
import re

import pytest

from benchmarks.terminal import Terminal
from tests.runner.bench import until
from tests.tui.user import PATIENCE_SECONDS
from workbench.client import Client

SIZE = 80, 24
DOWN = "\x1b[B"


def queue_a_gated_run(terminal, workspace):
    (workspace.home / "gate").touch()
    terminal.expect("[ ] tickets")
    terminal.type(f" \t \t\t{DOWN} \x1b[Ao")
    terminal.expect("Options of softmax")
    terminal.type(" \r")
    terminal.expect("-e softmax:gated=true")
    terminal.type("r")
    terminal.expect("classifying 33%")


def output(terminal):
    return b"".join(chunk for _, chunk in terminal.chunks)


@pytest.mark.parametrize(
    "ending", ["silent drop", "kill", pytest.param("hang-up", marks=pytest.mark.slow)]
)
def test_a_run_outlives_the_app_and_a_new_app_shows_it(empty, ending):
    with Terminal(SIZE, sighup=ending != "silent drop") as terminal:
        queue_a_gated_run(terminal, empty)
        terminal.process.kill() if ending == "kill" else terminal.hang_up()
        terminal.process.wait(PATIENCE_SECONDS)
    with Client(empty) as client:  # it only reads: the first runner must do the work
        [run] = client.store.runs()
        assert run.status == "running"
        (empty.home / "gate").unlink()
        until(lambda: client.store.runs()[0].ended)
        [run] = client.store.runs()
    with Terminal(SIZE) as terminal:
        terminal.expect(f"{100 * run.score:.1f} ±")
        assert re.search(r"✓ done +tickets +hashed", terminal.text)


@pytest.mark.parametrize(
    ("variables", "allowed"),
    [
        ({"NO_COLOR": "1"}, set()),
        ({"TERM": "xterm", "COLORTERM": ""}, {*range(30, 38), *range(40, 48), *range(90, 108)}),
    ],
    ids=["no colour", "sixteen colours"],
)
def test_with_few_colours(finished, variables, allowed):
    with Terminal(SIZE, **variables) as terminal:
        terminal.expect("✓ done")
        for key, shown in (("3", "epoch ─╯"), ("4", "* best"), ("?", "Help ─")):
            terminal.type(key)
            terminal.expect(shown)
    styles = re.findall(rb"\x1b\[([\d;]+)m", output(terminal))
    codes = {int(code) for style in styles for code in style.split(b";")}
    plain = {0, 1, 2, 3, 4, 7, 39, 49}
    assert 7 in codes and codes <= plain | allowed
    assert bool(codes - plain) == bool(allowed)


def test_users_codes_never_reach_the_terminal_and_copying_does(hostile):
    with Terminal((160, 48), **hostile.environment()) as terminal:
        terminal.expect("[/oops] \\x1b[2J")
        for keys, shown in (
            ("4", "majority"),
            ("m", "]0;owned"),
            ("y", "Copy as"),
            ("\r", "Copied"),
        ):
            terminal.type(keys)
            terminal.expect(shown)
        terminal.type("\x03")
        assert terminal.wait(PATIENCE_SECONDS) == 0
    sent = output(terminal)
    assert not any(code in sent for code in (b"\x1b]0;", b"\x1b[2J", "\u202e".encode()))
    [copied] = re.findall(rb"\x1b]52;c;([^\x07]+)", sent)
    assert b"predicted" in base64.b64decode(copied)
