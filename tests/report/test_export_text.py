"""An export is exact in a file or a pipe, and cannot control a terminal."""

import csv
import io
import os
import pty
import subprocess
import sys
import tty
from contextlib import suppress
from pathlib import Path

from tests.running_support import REFUND, SIGN_OFF, in_turn, lab_fixture  # noqa: F401

SAID = "Done é\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\rover."


def on_a_terminal(lab, *options):
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    command = [Path(sys.executable).with_name("beacon"), "export", lab.path, *options]
    shown = b""
    with subprocess.Popen(command, stdout=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux's way to say that the terminal has closed.
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    return shown.decode()


def test_escape_sequences_are_text_on_a_terminal_and_exact_elsewhere(lab):
    report = ("report", {"status": "refunded", "message": SAID})
    lab.server.respond = in_turn(SIGN_OFF, REFUND, report)
    lab.run()
    for format in ("csv", "jsonl"):
        shown = on_a_terminal(lab, "--format", format)
        assert "]0;owned" in shown
        assert shown.replace("\n", "").isprintable()
    lab.beacon("export", lab.path, "--format=csv", "--output=a.csv")
    saved = (lab.folder / "a.csv").read_bytes()
    assert next(csv.DictReader(io.StringIO(saved.decode(), newline="")))["message"] == SAID
    command = [Path(sys.executable).with_name("beacon"), "export", lab.path, "--format=csv"]
    piped = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert piped == saved
