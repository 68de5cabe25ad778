"""Matches and Elo ratings, in SQLite."""

import sqlite3
from pathlib import Path

START_RATING = 1000.0
MOST_CHANGE = 32.0

SCHEMA = """
CREATE TABLE IF NOT EXISTS ratings (
    account TEXT PRIMARY KEY,
    rating REAL NOT NULL,
    matches INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS matches (
    room TEXT PRIMARY KEY,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    result TEXT
);
"""


class Ladder:
    def __init__(self, path: Path) -> None:
        self.database = sqlite3.connect(path)
        self.database.executescript(SCHEMA)

    def open_match(self, room: str, accounts: tuple[str, str]) -> None:
        """Notes who has seats 0 and 1 of a room."""
        with self.database:
            self.database.execute("INSERT INTO matches VALUES (?, ?, ?, NULL)", (room, *accounts))
            self.database.executemany(
                "INSERT OR IGNORE INTO ratings (account, rating) VALUES (?, ?)",
                [(account, START_RATING) for account in accounts],
            )

    def close_match(self, room: str, result: str, score: float | None) -> None:
        """Keeps a room's first result, and rates it if seat 0 has a score: 1, 0.5 or 0.

        A repeat or a rematch finds the match closed. It is all one transaction, so a crash can
        neither lose a rating nor count one twice.
        """
        with self.database:
            accounts = self.database.execute(
                "UPDATE matches SET result = ? WHERE room = ? AND result IS NULL"
                " RETURNING first, second",
                (result, room),
            ).fetchone()
            if accounts is None or score is None:
                return
            first, second = accounts
            expected = 1 / (1 + 10 ** ((self.rating(second) - self.rating(first)) / 400))
            change = MOST_CHANGE * (score - expected)
            self.database.executemany(
                "UPDATE ratings SET rating = rating + ?, matches = matches + 1 WHERE account = ?",
                [(change, first), (-change, second)],
            )

    def rating(self, account: str) -> float:
        query = "SELECT rating FROM ratings WHERE account = ?"
        return float(self.database.execute(query, (account,)).fetchone()[0])

    def standings(self) -> list[tuple[str, float, int]]:
        """The best hundred, each with their rating and their number of matches."""
        query = "SELECT account, rating, matches FROM ratings ORDER BY rating DESC LIMIT 100"
        return self.database.execute(query).fetchall()
