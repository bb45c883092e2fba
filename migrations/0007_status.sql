-- What the operator is told. Conventions are as in the first migration.

-- What does not work at present. A row is deleted when that part works again.
CREATE TABLE faults (
    part    TEXT NOT NULL PRIMARY KEY, -- JSON: Part
    repo    BIGINT REFERENCES repos ON DELETE CASCADE, -- NULL: of the whole server
    since   BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    cause   TEXT NOT NULL
);

-- The permissions and events that each installation had when it was last listed.
CREATE TABLE grants (
    installation BIGINT NOT NULL PRIMARY KEY REFERENCES installations ON DELETE CASCADE,
    grants       TEXT NOT NULL -- JSON: Grants
);

-- One row, which a health check rewrites to see that the database takes writes.
CREATE TABLE write_check (
    id     BIGINT NOT NULL PRIMARY KEY,
    checks BIGINT NOT NULL
);
