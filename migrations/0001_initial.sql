-- One schema for SQLite and PostgreSQL: BIGINT and TEXT only. Times are milliseconds since the epoch, flags are 0 or 1,
-- and a column that is marked as JSON holds the type of that name in `src/store`. Large columns come last.

CREATE TABLE installations (
    id            BIGINT NOT NULL PRIMARY KEY,
    app           BIGINT NOT NULL,
    suspended     BIGINT NOT NULL DEFAULT 0,
    can_rerun     BIGINT NOT NULL DEFAULT 1,
    paused_until  BIGINT NOT NULL DEFAULT 0,
    next_write_at BIGINT NOT NULL DEFAULT 0,
    calls_left    BIGINT
);

-- The writes to GitHub of the last hour.
CREATE TABLE writes (
    installation BIGINT NOT NULL REFERENCES installations ON DELETE CASCADE,
    at           BIGINT NOT NULL
);
CREATE INDEX writes_by_time ON writes (installation, at);

CREATE TABLE repos (
    id             BIGINT NOT NULL PRIMARY KEY,
    installation   BIGINT REFERENCES installations ON DELETE CASCADE, -- NULL: read with a personal token
    name           TEXT NOT NULL,
    public         BIGINT NOT NULL,
    settings       TEXT, -- the last good file; empty if there is none; NULL before the first good reading
    settings_error TEXT
);

CREATE TABLE cursors (
    repo BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    name TEXT NOT NULL,
    at   BIGINT NOT NULL,
    PRIMARY KEY (repo, name)
);

CREATE TABLE jobs (
    name        TEXT NOT NULL PRIMARY KEY,
    repo        BIGINT NOT NULL, -- 0: of no repository
    lane        BIGINT NOT NULL,
    priority    BIGINT NOT NULL,
    run_at      BIGINT, -- NULL: parked
    asked_at    BIGINT NOT NULL, -- system time in microseconds, to keep the order of arrival
    holds_from  BIGINT, -- from then on the repository's pull requests wait for this job
    attempts    BIGINT NOT NULL DEFAULT 0,
    wakes       BIGINT NOT NULL DEFAULT 0, -- grows when the job is asked for again
    owner       BIGINT,
    lease_until BIGINT NOT NULL DEFAULT 0, -- system time
    delivery    TEXT,
    error       TEXT,
    task        TEXT NOT NULL -- JSON: Task
);
CREATE INDEX jobs_in_order ON jobs (lane, priority, run_at, asked_at);
CREATE INDEX jobs_that_hold ON jobs (repo, holds_from);

CREATE TABLE pulls (
    repo        BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    open        BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL, -- GitHub's
    head        TEXT,
    pushed_at   BIGINT,
    corrections TEXT, -- JSON: Vec<Correction>
    standing    TEXT, -- JSON: Standing
    about       TEXT NOT NULL, -- JSON: Pull, without files
    PRIMARY KEY (repo, number)
);

CREATE TABLE reverts (
    repo BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    pull BIGINT NOT NULL,
    at   BIGINT NOT NULL,
    PRIMARY KEY (repo, pull)
);

-- Every version of every CI comment.
CREATE TABLE reports (
    id              BIGINT NOT NULL PRIMARY KEY, -- a hash of repository, comment, time and text
    repo            BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    pull            BIGINT NOT NULL,
    comment         BIGINT NOT NULL,
    at              BIGINT NOT NULL,
    stored_at       BIGINT NOT NULL,
    failed          BIGINT NOT NULL,
    live            BIGINT NOT NULL, -- it asks for a reply
    standing        BIGINT NOT NULL, -- it is what the comment says now
    passed_on_rerun BIGINT NOT NULL DEFAULT 0,
    rules           BIGINT NOT NULL, -- the version of the rules that made its failures and keys
    source          TEXT NOT NULL, -- JSON: Source
    tested          TEXT, -- JSON: Tested; NULL until the pull request is read
    patches         TEXT, -- JSON: patch by file name
    followed        TEXT, -- JSON: Followed
    body            TEXT NOT NULL
);
CREATE INDEX reports_by_pull ON reports (repo, pull);
CREATE INDEX reports_by_time ON reports (repo, at, id);
CREATE INDEX reports_by_rules ON reports (rules);
CREATE INDEX reports_by_age ON reports (stored_at);

CREATE TABLE failures (
    report   BIGINT NOT NULL REFERENCES reports ON DELETE CASCADE,
    position BIGINT NOT NULL,
    label    TEXT NOT NULL, -- one spelling of its name
    failure  TEXT NOT NULL, -- JSON: Failure
    PRIMARY KEY (report, position)
);

CREATE TABLE failure_keys (
    repo     BIGINT NOT NULL,
    key      BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    report   BIGINT NOT NULL REFERENCES reports ON DELETE CASCADE,
    position BIGINT NOT NULL,
    PRIMARY KEY (repo, key, at, report, position)
);
CREATE INDEX failure_keys_by_report ON failure_keys (report);

CREATE TABLE issues (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    number    BIGINT NOT NULL,
    closed_at BIGINT,
    rules     BIGINT NOT NULL,
    unvetted  TEXT, -- whoever wrote its pin, until their rights are known
    issue     TEXT, -- JSON: Issue; NULL once it is deleted, so that a late event cannot bring it back
    PRIMARY KEY (repo, number)
);
CREATE INDEX issues_by_rules ON issues (rules);
CREATE INDEX issues_unvetted ON issues (repo, number) WHERE unvetted IS NOT NULL;

CREATE TABLE issue_keys (
    repo   BIGINT NOT NULL,
    key    BIGINT NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (repo, key, number),
    FOREIGN KEY (repo, number) REFERENCES issues ON DELETE CASCADE
);
CREATE INDEX issue_keys_by_issue ON issue_keys (repo, number);

-- The verdict that stands on each stage of a pull request.
CREATE TABLE verdicts (
    repo      BIGINT NOT NULL,
    pull      BIGINT NOT NULL,
    merged    BIGINT NOT NULL,
    verdict   TEXT, -- JSON: Verdict; NULL when it is withdrawn
    digest    BIGINT NOT NULL, -- a hash of the reply's text
    waited_ms BIGINT, -- from storing the report to posting the first reply
    PRIMARY KEY (repo, pull, merged),
    FOREIGN KEY (repo, pull) REFERENCES pulls ON DELETE CASCADE
);

-- The keys under which news could change a pull request's verdict.
CREATE TABLE doubts (
    repo    BIGINT NOT NULL,
    key     BIGINT NOT NULL,
    pull    BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    decided BIGINT NOT NULL,
    PRIMARY KEY (repo, key, pull),
    FOREIGN KEY (repo, pull) REFERENCES pulls ON DELETE CASCADE
);
CREATE INDEX doubts_by_pull ON doubts (repo, pull);

CREATE TABLE commands (
    repo     BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    comment  BIGINT NOT NULL,
    pull     BIGINT NOT NULL,
    author   TEXT NOT NULL,
    at       BIGINT NOT NULL,
    done_at  BIGINT,
    answered BIGINT NOT NULL DEFAULT 0,
    commands TEXT NOT NULL, -- JSON: Vec<Command>
    PRIMARY KEY (repo, comment)
);
CREATE INDEX commands_by_time ON commands (repo, done_at);

-- Each comment and issue that we are about to create, or have.
CREATE TABLE intents (
    repo    BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    pull    BIGINT NOT NULL, -- 0 for an issue
    what    TEXT NOT NULL,
    at      BIGINT NOT NULL,
    digest  BIGINT NOT NULL,
    created BIGINT, -- the comment's id or the issue's number
    PRIMARY KEY (repo, pull, what)
);
