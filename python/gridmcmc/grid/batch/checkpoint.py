"""The solutions so far, in SQLite: safe from a kill, and out of memory."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gridmcmc.errors import InputError, located
from gridmcmc.files.storage import envelope, opened
from gridmcmc.grid.batch.solving import Solution
from gridmcmc.grid.models.accuracy import NEGLIGIBLE

_KIND = "checkpoint"
_VERSION = 1
# An MCMC solution is stored under its key and this. One without it is from a sampler that could
# call a wrong answer converged, and is solved again.
_SAMPLER = "/2"


class Checkpoint:
    """Solutions last. Claims and failures belong to one run, so the next tries those again."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._sql = database.execute
        self._path = path
        # The exclusive lock keeps a second run out, and lets the log work on network drives.
        self._sql("PRAGMA locking_mode = EXCLUSIVE")
        self._sql("BEGIN EXCLUSIVE")
        if not self._sql("SELECT 1 FROM sqlite_master").fetchone():
            self._sql("CREATE TABLE envelope (format TEXT, version INTEGER)")
            self._sql("INSERT INTO envelope VALUES (:format, :version)", envelope(_KIND, _VERSION))
            self._sql("CREATE TABLE solutions (key TEXT PRIMARY KEY, solution TEXT)")
        self._sql("COMMIT")
        found = self._sql("SELECT format, version FROM envelope").fetchone() or ()
        self._envelope = dict(zip(["format", "version"], found, strict=False))
        with located(path), opened(self._envelope, _KIND, _VERSION):
            self._sql("PRAGMA journal_mode = WAL")
        self._sql("PRAGMA synchronous = NORMAL")
        self._sql("CREATE TEMP TABLE claims (key TEXT PRIMARY KEY, failure TEXT) WITHOUT ROWID")
        for schema in ("main", "temp"):
            self._sql(f"PRAGMA {schema}.cache_size = -256")  # KiB

    def is_empty(self) -> bool:
        return not self._sql("SELECT 1 FROM solutions").fetchone()

    def claim(self, key: str) -> bool:
        """Whether this is the first time that this run meets the key."""
        return self._sql("INSERT OR IGNORE INTO claims VALUES (?, NULL)", [key]).rowcount == 1

    def save(self, key: str, outcome: Solution | str) -> None:
        if isinstance(outcome, str):
            self._sql("UPDATE claims SET failure = ? WHERE key = ?", [outcome, key])
        else:
            key += _SAMPLER if outcome.method == "mcmc" else ""
            self._sql("INSERT OR REPLACE INTO solutions VALUES (?, ?)", [key, json.dumps(outcome)])

    def solution(self, key: str) -> Solution | None:
        query = "SELECT key, solution FROM solutions WHERE key IN (?, ?) ORDER BY key DESC"
        found = self._sql(query, [key, key + _SAMPLER]).fetchone()
        if found is None:
            return None
        with located(self._path), opened(self._envelope, _KIND, _VERSION):
            method, converged, evidence, error, concepts = json.loads(found[1])
            listed = tuple((text, mass) for text, mass in concepts)
        if method == "mcmc" and found[0] == key:
            return None
        # Version 0.2 called a sum exact however much it had left out.
        if method == "exact" and (error or 0) >= NEGLIGIBLE:
            return None
        return Solution(method, converged, evidence, error, listed)

    def failure(self, key: str) -> str | None:
        found = self._sql("SELECT failure FROM claims WHERE key = ?", [key]).fetchone()
        return found[0] if found else None


@contextmanager
def open_checkpoint(path: Path) -> Iterator[Checkpoint]:
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            yield Checkpoint(database, path)
    # Damaged text raises without an error name, or spoils the text of SQLite's own message.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            fix = "Another batch is using it. Wait for that one, or choose another --out."
        elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            fix = "Check the disk's space and permissions, then run again to resume."
        else:
            fix = "It is damaged or not a checkpoint. Move it away, or choose another --out."
        raise InputError(f"{path} cannot be used ({error}). {fix}") from None
