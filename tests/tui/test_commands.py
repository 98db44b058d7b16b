"""`show` and `datasets browse` give a shell what the run screen and the browser show."""

import json

from click.testing import CliRunner

from tests.tui.toys import Tickets
from workbench.cli import main


def call(*words, status=0):
    result = CliRunner().invoke(main, words)
    assert result.exit_code == status, result.output
    return result.stdout if status == 0 else result.stderr


def test_show(finished, sql):
    query = "SELECT run_id, accuracy FROM results WHERE dataset = 'tickets' ORDER BY 2 DESC"
    run, accuracy = sql(finished, query)[0]
    assert f"{accuracy:.1%}" in call("show", run[:8])
    assert len(json.loads(call("show", run, "--format", "json"))["folds"]) == 3
    assert "no run" in call("show", "zzz", status=2)

    texts = Tickets().load().texts
    query = "SELECT document FROM predictions WHERE run_id = ? AND label != predicted"
    mistakes = json.loads(call("show", run, "--mistakes", "--format", "json"))
    assert {each["document"]: each["text"] for each in mistakes} == {
        row: texts[row] for (row,) in sql(finished, query, run)
    }


def test_browse(finished):
    found = call("datasets", "browse", "tickets", "--find", "parcel", "--limit=0", "--format=json")
    texts = [text for text in Tickets().load().texts if "parcel" in text]
    assert [each["text"] for each in json.loads(found)] == texts
