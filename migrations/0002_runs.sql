-- Runs, their failures and the incidents that those make. Conventions are as in the first migration.
-- Reports of the first version become runs when the program starts, since that takes the parser.

DROP TABLE doubts;
DROP TABLE failure_keys;

-- A worker passes over the jobs that it may not take without reading their rows, which hold whole webhooks.
DROP INDEX jobs_in_order;
CREATE INDEX jobs_in_order ON jobs (lane, priority, run_at, asked_at, repo, lease_until);

ALTER TABLE repos ADD COLUMN default_branch TEXT;
-- It was known to the first version, which commented only where CI had.
ALTER TABLE repos ADD COLUMN is_from_first_version BIGINT NOT NULL DEFAULT 0;
UPDATE repos SET is_from_first_version = 1;
ALTER TABLE repos ADD COLUMN has_llvm_reports BIGINT NOT NULL DEFAULT 0;
UPDATE repos SET has_llvm_reports = 1 WHERE EXISTS (SELECT 1 FROM reports WHERE reports.repo = repos.id);

ALTER TABLE reports ADD COLUMN digest BIGINT NOT NULL DEFAULT 0; -- a hash of the text

ALTER TABLE pulls ADD COLUMN read_at BIGINT; -- when its files and jobs were last read
ALTER TABLE pulls ADD COLUMN checks TEXT; -- JSON: Checks

-- Each commit that has been a pull request's head, with the files that it changes.
CREATE TABLE heads (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    pull      BIGINT NOT NULL,
    sha       TEXT NOT NULL,
    pushed_at BIGINT, -- the earliest time that it is known to have been the head
    files     TEXT, -- JSON: ChangedFiles; NULL until they are read
    patches   TEXT, -- JSON: patch by file name
    PRIMARY KEY (repo, pull, sha)
);
CREATE INDEX heads_by_sha ON heads (repo, sha);

-- The default branch.
CREATE TABLE commits (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    sha       TEXT NOT NULL,
    parent    TEXT,
    at        BIGINT NOT NULL, -- later than its parent's
    pull      BIGINT,
    title_key BIGINT,
    author    TEXT NOT NULL,
    title     TEXT NOT NULL,
    files     TEXT, -- JSON: Vec<String>; NULL until they are read
    body      TEXT NOT NULL,
    PRIMARY KEY (repo, sha)
);
CREATE INDEX commits_by_time ON commits (repo, at);
CREATE INDEX commits_by_pull ON commits (repo, pull);
CREATE INDEX commits_by_title ON commits (repo, title_key);
CREATE INDEX commits_without_files ON commits (repo, at) WHERE files IS NULL;

-- A run that a comment told of has the id of that report. One that a CI system told of has a row of its own.
CREATE TABLE runs (
    id           BIGINT NOT NULL PRIMARY KEY,
    repo         BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    builder      BIGINT NOT NULL, -- a hash of its name
    on_main      BIGINT NOT NULL,
    watched      BIGINT NOT NULL, -- it is on main, and the CI system told of it
    pull         BIGINT,
    workflow_run BIGINT,
    started_at   BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL,
    stored_at    BIGINT NOT NULL,
    result       BIGINT NOT NULL, -- 0 void, 1 passed, 2 failed
    log          BIGINT NOT NULL, -- LogState, in its order
    read_log_at  BIGINT, -- when the background tries its log next
    main_commit  TEXT, -- what it built, or built on
    head         TEXT,
    detail       TEXT NOT NULL -- JSON: Detail
);
CREATE INDEX runs_of_main ON runs (repo, builder, started_at, result, log, ended_at) WHERE watched = 1;
CREATE INDEX runs_by_pull ON runs (repo, pull) WHERE pull IS NOT NULL;
CREATE INDEX runs_that_failed ON runs (repo, ended_at) WHERE result = 2;
CREATE INDEX alarms_by_time ON runs (repo, ended_at) WHERE result = 2 AND watched = 0;
CREATE INDEX alarms_by_builder ON runs (repo, builder, ended_at) WHERE result = 2 AND watched = 0;
CREATE INDEX runs_to_read ON runs (repo, ended_at) WHERE read_log_at IS NOT NULL;
CREATE INDEX runs_by_age ON runs (stored_at);

CREATE TABLE occurrences (
    run      BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    cause    BIGINT NOT NULL, -- the key of those that incidents are made of together
    retried  BIGINT NOT NULL,
    rules    BIGINT NOT NULL, -- the version of the rules that made its keys
    failure  TEXT NOT NULL, -- JSON: Failure
    PRIMARY KEY (run, position)
);
CREATE INDEX occurrences_by_rules ON occurrences (rules);

-- What occurrences look like when they are compared. A failure recurs to the letter, so many share one row.
CREATE TABLE outlines (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id        BIGINT NOT NULL, -- a hash of the next three
    cause     BIGINT NOT NULL,
    retried   BIGINT NOT NULL,
    outline   TEXT NOT NULL, -- JSON: Failure, as much as comparing it takes
    stored_at BIGINT NOT NULL, -- of its latest occurrence
    PRIMARY KEY (repo, id)
);

-- The keys of the failures and of the issues that can match an occurrence.
CREATE TABLE occurrence_keys (
    repo    BIGINT NOT NULL,
    key     BIGINT NOT NULL,
    outline BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    run     BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (repo, key, outline, at, run)
);
CREATE INDEX occurrence_keys_by_run ON occurrence_keys (run);

-- The keys under which something has changed, until incidents and verdicts have been brought up to date.
CREATE TABLE news (
    repo       BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    key        BIGINT NOT NULL,
    only_runs  BIGINT NOT NULL, -- it is a cause, and nothing but new runs has come under it
    version    BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repo, key)
);

-- What each cause shows of an incident. All of it can be rebuilt from the runs.
CREATE TABLE incidents (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id        BIGINT NOT NULL,
    cause     BIGINT NOT NULL,
    last_seen BIGINT NOT NULL,
    issue     BIGINT,
    is_shared BIGINT NOT NULL, -- it concerns more than one pull request's author
    words     TEXT NOT NULL, -- what a search looks through
    summary   TEXT NOT NULL, -- JSON: Summary
    PRIMARY KEY (repo, id, cause)
);
CREATE INDEX incidents_by_cause ON incidents (repo, cause, last_seen);
CREATE INDEX incidents_by_issue ON incidents (repo, issue) WHERE issue IS NOT NULL;
CREATE INDEX incidents_by_time ON incidents (repo, last_seen, is_shared, id);

-- An incident that turned out to be another, so that links to it keep working.
CREATE TABLE moved_incidents (
    repo     BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id       BIGINT NOT NULL,
    moved_to BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);

-- Builds that were listed before they had ended.
CREATE TABLE running_builds (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id        BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);

-- The attempts at runs of Actions whose jobs have been taken in.
CREATE TABLE workflow_runs (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id        BIGINT NOT NULL,
    attempt   BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);

-- What all replicas together have asked of Buildbot. It has one row.
CREATE TABLE buildbot_load (
    next_request_at BIGINT NOT NULL,
    hour_began_at   BIGINT NOT NULL,
    bytes           BIGINT NOT NULL
);
INSERT INTO buildbot_load VALUES (0, 0, 0);

-- Whether an issue about CI has changed since its comments were read.
ALTER TABLE issues ADD COLUMN has_unread_comments BIGINT NOT NULL DEFAULT 0;
CREATE INDEX issues_with_unread_comments ON issues (repo) WHERE has_unread_comments = 1;

-- The issues that we filed, or on which someone asked what they match.
CREATE TABLE followed_issues (
    repo       BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    is_ours    BIGINT NOT NULL DEFAULT 0,
    incident   BIGINT, -- the one that it was filed for
    unasked_at BIGINT, -- when it was filed, if nobody had asked for it
    is_asked   BIGINT NOT NULL DEFAULT 0,
    shown_at   BIGINT, -- when its summary and our answer were last written
    digest     BIGINT NOT NULL DEFAULT 0, -- a hash of their text
    PRIMARY KEY (repo, number),
    FOREIGN KEY (repo, number) REFERENCES issues ON DELETE CASCADE
);

-- What each of our issues was filed for.
CREATE TABLE filed_causes (
    repo    BIGINT NOT NULL,
    cause   BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    builder TEXT, -- NULL: on any
    PRIMARY KEY (repo, cause, number),
    FOREIGN KEY (repo, number) REFERENCES issues ON DELETE CASCADE
);
CREATE INDEX filed_causes_by_issue ON filed_causes (repo, number);

-- The runs of main that a pull request is proved to have turned red, where CI did not tell it.
CREATE TABLE culprits (
    repo  BIGINT NOT NULL,
    pull  BIGINT NOT NULL,
    run   BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    cause BIGINT NOT NULL,
    PRIMARY KEY (repo, pull, run, cause)
);
CREATE INDEX culprits_by_run ON culprits (run);

CREATE INDEX verdicts_by_kind ON verdicts (repo, verdict);

-- How long first replies took. It outlasts their verdicts, so that a histogram of it never falls.
CREATE TABLE reply_waits (
    repo           BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    within_seconds BIGINT NOT NULL, -- none of these replies took longer
    replies        BIGINT NOT NULL,
    waited_ms      BIGINT NOT NULL, -- all of them together
    PRIMARY KEY (repo, within_seconds)
);
INSERT INTO reply_waits
SELECT repo, (waited_ms + 999) / 1000, COUNT(*), SUM(CASE WHEN waited_ms > 0 THEN waited_ms ELSE 0 END)
FROM verdicts WHERE waited_ms IS NOT NULL GROUP BY repo, (waited_ms + 999) / 1000;
