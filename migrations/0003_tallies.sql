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
    repo      BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    cause     BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    blips     TEXT NOT NULL, -- JSON: Vec<Blip>
    PRIMARY KEY (repo, cause)
);
