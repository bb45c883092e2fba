-- The runs that we started again to get more evidence. A row is written before GitHub is asked.
CREATE TABLE reruns (
    repo         BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    workflow_run BIGINT NOT NULL,
    attempt      BIGINT NOT NULL, -- the one before ours
    head         TEXT, -- the pull request's commit; NULL for a run of main
    at           BIGINT NOT NULL,
    is_refused   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repo, workflow_run, attempt)
);
CREATE INDEX reruns_by_time ON reruns (repo, at);
