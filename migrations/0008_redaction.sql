-- Step 5: secrets are taken out of the output that earlier versions stored.
INSERT INTO upgrades (step, repo, id) SELECT 5, id, id FROM repos;
