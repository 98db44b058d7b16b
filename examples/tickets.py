"""A data set from a database: `workbench run -d tickets:database=helpdesk.db -v bow`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.api import Corpus, Dataset, InputError, hookimpl, option


class Tickets(Dataset):
    """Support tickets by queue, from the table `ticket` of a SQLite file."""

    name = "tickets"
    # A `Path` option is watched: the data is read again when the file changes, and only then.
    database: Path = option(help="The SQLite file.")

    def load(self) -> Corpus:
        query = "SELECT body, queue, customer FROM ticket WHERE queue IS NOT NULL ORDER BY rowid"
        try:
            with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as db:
                rows = db.execute(query).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"Cannot read tickets from {self.database}: {error}.") from None
        texts, labels, customers = ([row[at] for row in rows] for at in range(3))
        # A customer's tickets resemble each other, so they stay on one side of every split.
        return Corpus(texts, labels, groups=customers)


@hookimpl
def register_datasets(register):
    register(Tickets)
