"""The journal's tables, and the migration from those of 0.1.0 and 0.2.0."""

import json
import sqlite3

from orthoserve.analyses.registry import AUTO
from orthoserve.errors import SetupError

SCHEMA_VERSION = 1
SCHEMA = """
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    source BLOB UNIQUE,
    name BLOB UNIQUE,
    sha256 TEXT,
    file_stat TEXT,
    revision INTEGER DEFAULT 0,
    summary TEXT
);
CREATE INDEX images_by_sha256 ON images (sha256, file_stat);
CREATE INDEX images_by_revision ON images (revision);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    image_id INTEGER,
    route TEXT,
    fingerprint TEXT,
    options TEXT,
    rows TEXT,
    result_suffix TEXT
);
CREATE INDEX runs_by_image ON runs (image_id);
CREATE TABLE output_files (path BLOB PRIMARY KEY, run_id INTEGER);
CREATE INDEX output_files_by_run ON output_files (run_id);
CREATE TABLE decisions (path BLOB PRIMARY KEY, file_stat TEXT, name BLOB, summary TEXT);
CREATE INDEX decisions_by_name ON decisions (name);
CREATE TABLE undo_steps (
    image_id INTEGER,
    reader TEXT,
    number INTEGER,
    editor TEXT,
    revision TEXT,
    document BLOB,
    PRIMARY KEY (image_id, reader, number)
)
"""


def upgrade_schema(connection: sqlite3.Connection) -> None:
    """Create the tables, and move an earlier release's rows into them, in one transaction."""
    if _read_version(connection) == SCHEMA_VERSION:
        return
    # Earlier releases used a write-ahead log, which two hosts cannot share on a network drive.
    connection.execute("PRAGMA journal_mode = DELETE")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _read_version(connection) == SCHEMA_VERSION:
            return
        for statement in SCHEMA.split(";"):
            connection.execute(statement)
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'inputs'").fetchone():
            _migrate_version_0(connection)
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _read_version(connection: sqlite3.Connection) -> int:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise SetupError(
            f"The journal has schema version {version}, and this release reads up to "
            f"{SCHEMA_VERSION}. Upgrade Orthoserve."
        )
    return version


def _migrate_version_0(connection: sqlite3.Connection) -> None:
    """Each input becomes an image with one run. 0.1.0 has no `requests`, so its rows name the
    route."""
    execute = connection.execute
    execute("CREATE TABLE IF NOT EXISTS requests (source PRIMARY KEY, sha256, route, options)")
    inputs = execute("""
        SELECT source, name, stamp, rows, sha256, route, options
        FROM inputs LEFT JOIN requests USING (source)
    """)
    for source, name, stamp, rows_json, sha256, route, options in inputs:
        rows = json.loads(rows_json or "[]")
        routes = {row["route"] for row in rows if row.get("route")}
        image_id = execute(
            "INSERT INTO images (source, name, sha256, file_stat) VALUES (?, ?, ?, ?)",
            [source, name, sha256, (stamp or "").rpartition(" ")[0]],
        ).lastrowid
        route = route or (next(iter(routes)) if len(routes) == 1 else AUTO)
        run_id = execute(
            "INSERT INTO runs VALUES (NULL, ?, ?, '', ?, ?, ?)",
            [image_id, route, options, json.dumps(rows), ".json" if routes else None],
        ).lastrowid
        execute(
            "INSERT INTO output_files SELECT path, ? FROM outputs WHERE source = ?",
            [run_id, source],
        )
    execute("INSERT OR IGNORE INTO output_files SELECT path, NULL FROM outputs")
    for table in ("inputs", "requests", "outputs"):
        execute(f"DROP TABLE {table}")
