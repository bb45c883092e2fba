-- Drops the caches and the first format's columns, and ties each CI comment to its build or job.
-- Conventions are as in the first migration.

DROP TABLE blips;
DROP TABLE daily_runs;

-- The part of a migration that takes more than SQL. `src/store/upgrade` does each row's step at
-- start-up, and then deletes the row.
CREATE TABLE upgrades (
    step BIGINT NOT NULL,
    repo BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id   BIGINT NOT NULL, -- of what the step is about
    data TEXT, -- JSON
    PRIMARY KEY (step, repo, id)
);

-- Step 1: a report of the first format becomes a run.
INSERT INTO upgrades (step, repo, id, data)
SELECT 1, repo, id,
       '{"passed_on_rerun":' || CASE WHEN passed_on_rerun = 0 THEN 'false' ELSE 'true' END
       || ',"tested":' || COALESCE(tested, 'null')
       || ',"patches":' || COALESCE(patches, 'null')
       || ',"followed":' || COALESCE(followed, 'null')
       || ',"failures":['
       || COALESCE((SELECT string_agg(failure, ',') FROM failures WHERE report = reports.id), '')
       || ']}'
FROM reports WHERE rules <= 2;

DROP TABLE failures;
DROP INDEX reports_by_rules;
ALTER TABLE reports DROP COLUMN rules;
ALTER TABLE reports DROP COLUMN passed_on_rerun;
ALTER TABLE reports DROP COLUMN tested;
ALTER TABLE reports DROP COLUMN patches;
ALTER TABLE reports DROP COLUMN followed;
ALTER TABLE repos DROP COLUMN is_from_first_version;

-- On a comment's row: the id of the build or job that it tells of, and whether that is stored and
-- agrees. From then on histories hold the build or job, and leave the comment out.
ALTER TABLE runs ADD COLUMN tells_of BIGINT;
ALTER TABLE runs ADD COLUMN is_tied BIGINT NOT NULL DEFAULT 0;
-- On that build's or job's row. JSON: Commented
ALTER TABLE runs ADD COLUMN commented TEXT;
CREATE INDEX comments_by_run ON runs (tells_of) WHERE tells_of IS NOT NULL;

-- Step 2: a stored comment is tied.
INSERT INTO upgrades (step, repo, id)
SELECT 2, reports.repo, reports.id FROM reports JOIN runs ON runs.id = reports.id;

-- Step 3: a pull request's corrections name their failures by id.
INSERT INTO upgrades (step, repo, id) SELECT 3, repo, number FROM pulls WHERE corrections IS NOT NULL;
