-- A run may have thousands of failures, and an incident looks for one of them.
CREATE INDEX occurrences_by_cause ON occurrences (run, cause);
