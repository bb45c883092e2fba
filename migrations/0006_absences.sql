-- What keeps one wrong answer of GitHub, or one wrong reading of the clock, from deleting anything.
-- Conventions are as in the first migration.

-- The repositories, pull requests and issues that GitHub has stopped showing.
CREATE TABLE absences (
    repo       BIGINT NOT NULL REFERENCES repos ON DELETE CASCADE,
    number     BIGINT NOT NULL, -- 0 for the repository itself
    since      BIGINT NOT NULL,
    days       BIGINT NOT NULL, -- on how many later days GitHub has said so again
    counted_at BIGINT NOT NULL, -- when the last of those was counted
    PRIMARY KEY (repo, number)
);

-- Earlier readings of the clock.
CREATE TABLE clock (
    name TEXT NOT NULL PRIMARY KEY,
    at   BIGINT NOT NULL
);

-- GitHub has listed these repositories at some time.
INSERT INTO cursors (repo, name, at) SELECT id, 'confirmed', 0 FROM repos;
