//! Says what changed: each write notes the keys that it bears on, in its own transaction, and asks
//! for the job that reads them. What follows from the news is that job's to decide.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::jobs::enqueue;
use super::run_row::IS_GREEN;
use super::sql::{Columns, Query, Tx, id, list, ms};
use super::statement::Database;
use super::task::{Job, Priority, Task};
use crate::clock::days;
use crate::incident::keys::Key;
use crate::model::RunId;
use crate::verdict::Verdict;

/// What a write was about.
pub(super) enum Topic<'a> {
    /// What failed in a run.
    Run(RunId),
    /// A builder's runs of main that began in this span. They bear on the red runs since its last
    /// green one.
    Builder {
        /// The key of its series of runs.
        builder: i64,
        from: Timestamp,
        to: Timestamp,
    },
    /// Commits that landed in this span. They bear on the failures of main around it.
    Commits { from: Timestamp, to: Timestamp },
    /// A pull request's files have been read, so its runs can be told from others.
    NewWitness(u64),
    /// It was merged, pushed to, reverted or corrected, or passed on a re-run.
    Pull(u64),
    /// An issue under these keys changed.
    Issue(&'a BTreeSet<Key>),
}

/// A key under which something has changed.
#[derive(Clone, Copy)]
pub struct News {
    pub key: Key,
    /// It is a cause, and nothing but further runs has come under it.
    pub is_only_runs: bool,
    version: i64,
}

impl Store {
    pub(super) async fn note_news(&self, tx: &mut Tx, repo: u64, topic: Topic<'_>) -> Result<()> {
        let of_runs =
            |runs: String| format!("run IN (SELECT id FROM runs WHERE repo = $1 AND {runs})");
        let (condition, numbers) = match topic {
            Topic::Run(run) => ("run = $3".to_owned(), vec![run.0]),
            Topic::NewWitness(pull) | Topic::Pull(pull) => {
                (of_runs("pull = $3".into()), vec![id(pull)])
            }
            Topic::Commits { from, to } => (
                of_runs("result = 2 AND watched = 1 AND ended_at BETWEEN $3 AND $4".into()),
                vec![ms(from - days(1)), ms(to + days(1))],
            ),
            Topic::Builder { builder, from, to } => (
                of_runs(format!(
                    "builder = $3 AND watched = 1 AND result = 2 AND started_at BETWEEN COALESCE((
                         SELECT started_at FROM runs WHERE repo = $1 AND builder = $3
                         AND watched = 1 AND {IS_GREEN} AND started_at < $4
                         ORDER BY started_at DESC LIMIT 1), 0) AND $5"
                )),
                vec![builder, ms(from), ms(to)],
            ),
            Topic::Issue(keys) if keys.is_empty() => return Ok(()),
            Topic::Issue(keys) => (
                format!("repo = $1 AND key IN ({})", list(keys.iter().map(|key| key.0))),
                Vec::new(),
            ),
        };
        let is_only_runs = !matches!(topic, Topic::Pull(_) | Topic::Issue(_));
        let (column, table) =
            if is_only_runs { ("cause", "occurrences") } else { ("key", "occurrence_keys") };
        let query = sqlx::query(sqlx::AssertSqlSafe(format!(
            "INSERT INTO news (repo, key, only_runs)
             SELECT DISTINCT $1, {column}, $2 FROM {table} WHERE {condition}
             ON CONFLICT (repo, key)
             DO UPDATE SET only_runs = news.only_runs * $2, version = news.version + 1"
        )));
        let query = query.persistent(!matches!(topic, Topic::Issue(_)));
        let query = query.bind(id(repo)).bind(i64::from(is_only_runs));
        let query = numbers.into_iter().fold(query, Query::bind);
        if query.execute(&mut **tx).await?.rows_affected() > 0 {
            let job = Job::new(Task::Incidents { repo }, Priority::Correction, self.clock.now());
            enqueue(tx, &job).await?;
        }
        Ok(())
    }

    pub async fn news(&self, repo: u64, limit: u32) -> Result<Vec<News>> {
        let sql = "SELECT * FROM news WHERE repo = $1 ORDER BY key LIMIT $2";
        let read = |row: &AnyRow| {
            let (key, version) = (Key(row.try_get("key")?), row.try_get("version")?);
            Ok(News { key, is_only_runs: row.flag("only_runs")?, version })
        };
        self.reader.all(sql, &[&repo, &limit], read).await
    }

    /// Forgets news that has been dealt with. What came meanwhile stays.
    pub async fn close_news(&self, repo: u64, news: &[News]) -> Result<()> {
        let sql = "DELETE FROM news WHERE repo = $1 AND key = $2 AND version = $3";
        let mut tx = self.begin_in(repo).await?;
        for News { key, version, .. } in news {
            tx.run(sql, &[&repo, key, version]).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The pull requests that have had a failure under these keys since then, each with a verdict
    /// that stands on it.
    pub async fn verdicts_under(
        &self,
        repo: u64,
        keys: &BTreeSet<Key>,
        since: Timestamp,
    ) -> Result<BTreeSet<(u64, Verdict)>> {
        let sql = format!(
            "WITH failed AS (
                 SELECT DISTINCT run FROM occurrence_keys
                 WHERE repo = $1 AND key IN ({}) AND at >= $2
             ), hit AS (
                 SELECT pull FROM failed CROSS JOIN runs WHERE id = run
                 UNION SELECT pull FROM failed CROSS JOIN culprits WHERE culprits.run = failed.run
             )
             SELECT hit.pull, verdict FROM hit CROSS JOIN verdicts
             WHERE repo = $1 AND verdicts.pull = hit.pull",
            list(keys.iter().map(|key| key.0))
        );
        let mut found = BTreeSet::new();
        for row in self.reader.rows(sql, &[&repo, &since]).await? {
            let pull = row.id("pull")?;
            found.extend(row.json::<Option<Verdict>>("verdict")?.map(|verdict| (pull, verdict)));
        }
        Ok(found)
    }
}
