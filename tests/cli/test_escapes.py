"""No control character from data reaches a terminal, whichever way the text is printed."""

import json
import logging
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from urqa import UrqaError
from urqa.cli.shell import print_json, print_tables, say
from urqa.core.table import Table
from urqa.runtime import logs

# Sets the window's title, clears the screen by a C1 control, reverses the text and overwrites the line.
HOSTILE = "é\x1b]0;x\x07\x9b2J\u202e\u2066\x7f\r\nz"
SHOWN = r"é\x1b]0;x\x07\x9b2J\u202e\u2066\x7f\r\nz"


def is_safe(text):
    return text.replace("\n", "").isprintable()


def test_lines_titles_headers_and_cells(capsys):
    say(HOSTILE)
    print_tables([Table(HOSTILE, [HOSTILE], [[HOSTILE]])])
    assert capsys.readouterr().out.count(SHOWN) == 4


def test_json_keeps_its_value(capsys):
    print_json({HOSTILE: [HOSTILE]})
    printed = capsys.readouterr().out
    assert is_safe(printed)
    assert json.loads(printed) == {HOSTILE: [HOSTILE]}


def test_a_library_users_own_handler_gets_safe_messages(monkeypatch):
    messages = []
    handler = logging.Handler()
    handler.emit = lambda record: messages.append(handler.format(record))
    monkeypatch.setattr(logs.log, "handlers", [handler])
    logs.log.warning("%s is 100%% odd", HOSTILE)
    logs.log.warning(HOSTILE)
    assert messages == [f"{SHOWN} is 100% odd", SHOWN]


def test_an_error_keeps_only_its_line_breaks():
    assert str(UrqaError(HOSTILE)) == SHOWN.replace(r"\n", "\n")


def test_a_progress_bar(monkeypatch, capsys, caplog):
    caplog.set_level(logging.INFO, "urqa")
    monkeypatch.setattr(logs, "time", SimpleNamespace(monotonic=count(step=10).__next__))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    with logs.progress(HOSTILE, 2) as advance:
        advance(1)
    assert SHOWN in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no control character in a file's name")
def test_whole_commands(cli, tmp_path):
    row = {"_id": HOSTILE, "question": "Who?", "answer": "Ann", "type": HOSTILE, "context": [[HOSTILE, ["Ann."]]]}
    path = tmp_path / f"{HOSTILE}.json"
    path.write_text(json.dumps([row | {"supporting_facts": [[HOSTILE, 7]]}]))
    for status, *arguments in (
        (0, "audit-bias", path),
        (0, "audit-bias", path, "--json"),
        (0, "build", path, "--out", tmp_path / HOSTILE, "--seed", 1),
        (1, "build", tmp_path / f"no{HOSTILE}.json", "--out", tmp_path / "none"),
        (1, "build", "sample", "--out", path / "in a file"),
    ):
        done = cli("urqa-data", *arguments, status=status)
        printed = (done.stdout + done.stderr).replace("─", "")
        assert is_safe(printed)
        assert "]0;x" in printed
