-- What a verdict would otherwise work out anew from months of runs. All of it can be rebuilt from them.

-- How many runs of main each builder began on each day, void ones aside.
CREATE TABLE daily_runs (
    repo    BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    builder BIGINT NOT NULL,
    day     BIGINT NOT NULL, -- its start, in UTC
    runs    BIGINT NOT NULL,
    PRIMARY KEY (repo, builder, day)
);
INSERT INTO daily_runs
SELECT repo, builder, started_at / 86400000 * 86400000, COUNT(*) FROM runs WHERE watched = 1 AND result <> 0
GROUP BY repo, builder, started_at / 86400000 * 86400000;

-- The times that a flake failed one run of main and went away by itself.
CREATE TABLE blips (
    run       BIGINT NOT NULL PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    repo      BIGINT NOT NULL,
    cause     BIGINT NOT NULL,
    report    BIGINT, -- the run of the CI comment that tells of it too
    position  BIGINT NOT NULL, -- when the commit that it built landed
    passed_at BIGINT NOT NULL -- when the run ended that passed again
);
CREATE INDEX blips_by_cause ON blips (repo, cause, passed_at, run, report, position);
