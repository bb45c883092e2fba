//! Ties a CI comment to the build or job that it tells of, when the second of the two arrives.
//!
//! From then on a history holds one run for both: the build or job, with what only the comment
//! showed. The comment's own row remains for the pull request's reply, which quotes it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Store;
use super::news::Topic;
use super::occurrences::{failures_in, keys_of_run};
use super::run_row::{read_run, stored_run};
use super::sql::{Columns, Tx, json};
use super::statement::Database;
use crate::incident::keys;
use crate::model::{Commented, Occurrence, Run, RunId};

impl Store {
    /// Ties the comments that tell of a build or job, if that is stored and failed.
    pub(super) async fn tie_comments(&self, tx: &mut Tx, repo: u64, run: RunId) -> Result<()> {
        let sql = "SELECT * FROM runs WHERE tells_of = $1 ORDER BY ended_at, id";
        let comments: Vec<_> = tx.all(sql, &[&run], read_run).await?;
        if comments.is_empty() {
            return Ok(());
        }
        let Some(run) = stored_run(tx, run).await?.filter(Run::failed) else { return Ok(()) };
        let built_pull = pull_that_was_built(tx, repo, &run).await?;
        let known_keys = keys_of_run(tx, run.id).await?;
        for comment in comments {
            let is_same_builder = comment.source.is_same_builder(&run.source);
            let built_another_pull = built_pull.is_some() && built_pull != comment.pull;
            if is_same_builder && !built_another_pull {
                self.tie(tx, repo, &comment, &run, &known_keys).await?;
            }
        }
        Ok(())
    }

    async fn tie(
        &self,
        tx: &mut Tx,
        repo: u64,
        comment: &Run,
        run: &Run,
        known_keys: &BTreeSet<keys::Key>,
    ) -> Result<()> {
        tx.run("UPDATE runs SET is_tied = 1 WHERE id = $1", &[&comment.id]).await?;
        let note = "UPDATE runs SET commented = $2 WHERE id = $1 AND commented IS NULL";
        tx.run(note, &[&run.id, &json(&Commented::by(comment))?]).await?;

        let mut failures = failures_in(tx, comment.id).await?;
        failures.retain(|failure| keys::of_matches(failure).is_disjoint(known_keys));
        let only_in_comment = failures.into_iter().map(|failure| Occurrence::new(run.id, failure));
        let at = run.ended_at.min(comment.ended_at);
        self.index_occurrences(tx, repo, run, at, &Vec::from_iter(only_in_comment)).await?;
        self.note_news(tx, repo, Topic::Run(comment.id)).await
    }
}

/// The pull request of the commit that a run of main built, if that is known.
async fn pull_that_was_built(tx: &mut Tx, repo: u64, run: &Run) -> Result<Option<u64>> {
    let Some(sha) = run.main_commit().filter(|_| run.is_on_main()) else { return Ok(None) };
    let sql = "SELECT pull FROM commits WHERE repo = $1 AND sha = $2";
    Ok(tx.first(sql, &[&repo, &sha], |row| row.maybe_id("pull")).await?.flatten())
}
