-- What a run means: its branch, its workflow and its steps. Conventions are as in the first migration.

-- The branches beside the default one that pull requests target and CI tests.
CREATE TABLE lines (
    repo   BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    branch TEXT NOT NULL,
    PRIMARY KEY (repo, branch)
);
-- NULL for the default branch.
ALTER TABLE runs ADD COLUMN line TEXT;
ALTER TABLE commits ADD COLUMN line TEXT;
-- JSON: the names of the steps that a job skipped.
ALTER TABLE runs ADD COLUMN skipped TEXT;

CREATE TABLE workflows (
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    id        BIGINT NOT NULL,
    name      TEXT NOT NULL,
    label     TEXT NOT NULL, -- what its jobs are stored under: its name, unless it has a namesake
    is_listed BIGINT NOT NULL, -- GitHub's last list of workflows had it
    PRIMARY KEY (repo, id)
);
-- NULL for a run that is stored under its own name, which may be a title, until it is listed again.
ALTER TABLE workflow_runs ADD COLUMN workflow BIGINT;
-- Progress, in its order.
ALTER TABLE workflow_runs ADD COLUMN progress BIGINT NOT NULL DEFAULT 0;
ALTER TABLE workflow_runs ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX workflow_runs_to_follow ON workflow_runs (repo, created_at) WHERE progress <> 0;
CREATE INDEX runs_by_workflow_run ON runs (repo, workflow_run) WHERE workflow_run IS NOT NULL;

-- The runs of Actions are listed again, which gives each its workflow. Their jobs are not read again.
DELETE FROM cursors WHERE name IN ('workflow runs since', 'backfill since');

-- Step 4: a repository keeps LLVM's profile only if a stored comment really is LLVM's.
INSERT INTO upgrades (step, repo, id) SELECT 4, id, id FROM repos WHERE has_llvm_reports = 1;
