import shutil
import sqlite3
from contextlib import closing

import pytest

from workbench.store.reader import Reader
from workbench.tui.stock import Stock

CHANGES = {
    "a fold ends": "UPDATE run SET folds_done = 2 WHERE rowid = 1",
    "a run ends": "UPDATE run SET status = 'done', finished_at = '2999' WHERE rowid = 1",
    "a finished run goes": "DELETE FROM run WHERE rowid = 2",
    "an unfinished run is replaced": "UPDATE run SET run_id = 'new' WHERE rowid = 1",
    "a finished one is": "UPDATE run SET run_id = 'new', finished_at = '2999' WHERE rowid = 2",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_it_holds_what_a_fresh_reading_does(finished, tmp_path, change):
    path = shutil.copy(finished.database, tmp_path / "copy.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as db, closing(Reader(path)) as store:
        db.execute("UPDATE run SET status = 'running' WHERE rowid = 1")
        stock = Stock(store)
        before = stock.runs()
        db.execute(change)
        after = stock.runs()
        assert before != after == store.runs()
        # Only a run that comes or goes makes it read the finished ones again.
        assert (after[-1] is before[-1]) == ("DELETE" not in change and "'new'" not in change)
