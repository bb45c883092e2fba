//! Says what changed: each write notes the keys that it bears on, in its own transaction, and asks for the job that
//! reads them. What follows from the news is that job's to decide.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::jobs::enqueue;
use super::runs::{IS_GREEN, builder_key};
use super::{Columns, Job, Priority, Store, Task, Tx, id, ms};
use crate::clock::days;
use crate::incident::keys::Key;
use crate::model::RunId;
use crate::verdict::Verdict;

/// What a write was about.
pub(super) enum Topic<'a> {
    Run(RunId),
    /// A builder's runs of main that began in this span. They bear on the red runs since its last green one.
    Builder {
        builder: &'a str,
        from: Timestamp,
        to: Timestamp,
    },
    /// Commits that landed in this span. They bear on the failures of main around it.
    Commits {
        from: Timestamp,
        to: Timestamp,
    },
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
        let mut statement = self.statement();
        let of_repo = statement.number(id(repo));
        let of_runs =
            |runs: &str| format!("run IN (SELECT id FROM runs WHERE repo = {of_repo} AND {runs})");
        let condition = match topic {
            Topic::Run(run) => format!("run = {}", statement.number(run.0)),
            Topic::NewWitness(pull) | Topic::Pull(pull) => {
                of_runs(&format!("pull = {}", statement.number(id(pull))))
            }
            Topic::Commits { from, to } => {
                let [from, to] =
                    [from - days(1), to + days(1)].map(|time| statement.number(ms(time)));
                of_runs(&format!("result = 2 AND watched = 1 AND ended_at BETWEEN {from} AND {to}"))
            }
            Topic::Builder { builder, from, to } => {
                let [builder, from, to] =
                    [builder_key(builder), ms(from), ms(to)].map(|it| statement.number(it));
                let watched = format!("builder = {builder} AND watched = 1");
                let last_green = format!(
                    "SELECT started_at FROM runs WHERE repo = {of_repo} AND {watched} AND {IS_GREEN}
                     AND started_at < {from} ORDER BY started_at DESC LIMIT 1"
                );
                of_runs(&format!(
                    "{watched} AND result = 2 AND started_at BETWEEN COALESCE(({last_green}), 0) AND {to}"
                ))
            }
            Topic::Issue(keys) if keys.is_empty() => return Ok(()),
            Topic::Issue(keys) => {
                format!(
                    "repo = {of_repo} AND key {}",
                    statement.in_numbers(keys.iter().map(|key| key.0))?
                )
            }
        };
        let is_only_runs = !matches!(topic, Topic::Pull(_) | Topic::Issue(_));
        let (column, table) =
            if is_only_runs { ("cause", "occurrences") } else { ("key", "occurrence_keys") };
        let only_runs = statement.number(is_only_runs.into());
        let query = statement.into_query(format!(
            "INSERT INTO news (repo, key, only_runs)
             SELECT DISTINCT {of_repo}, {column}, {only_runs} FROM {table} WHERE {condition}
             ON CONFLICT (repo, key) DO UPDATE SET only_runs = news.only_runs * {only_runs}, version = news.version + 1"
        ));
        if query.execute(&mut **tx).await?.rows_affected() > 0 {
            enqueue(
                tx,
                &Job::new(Task::Incidents { repo }, Priority::Correction, self.clock.now()),
            )
            .await?;
        }
        Ok(())
    }

    pub async fn news(&self, repo: u64, limit: u32) -> Result<Vec<News>> {
        let query = sqlx::query("SELECT * FROM news WHERE repo = $1 ORDER BY key LIMIT $2");
        let rows = query.bind(id(repo)).bind(i64::from(limit)).fetch_all(&self.reader).await?;
        let news = |row: &sqlx::any::AnyRow| {
            Ok(News {
                key: Key(row.try_get("key")?),
                is_only_runs: row.flag("only_runs")?,
                version: row.try_get("version")?,
            })
        };
        rows.iter().map(news).collect()
    }

    /// Forgets news that has been dealt with. What came meanwhile stays.
    pub async fn close_news(&self, repo: u64, news: &[News]) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        for News { key, version, .. } in news {
            let query =
                sqlx::query("DELETE FROM news WHERE repo = $1 AND key = $2 AND version = $3");
            query.bind(id(repo)).bind(key.0).bind(version).execute(&mut *tx).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The pull requests that have had a failure under these keys since then, each with a verdict that stands on it.
    pub async fn verdicts_under(
        &self,
        repo: u64,
        keys: &BTreeSet<Key>,
        since: Timestamp,
    ) -> Result<BTreeSet<(u64, Verdict)>> {
        let mut statement = self.statement();
        let [repo, since] = [id(repo), ms(since)].map(|it| statement.number(it));
        let in_keys = statement.in_numbers(keys.iter().map(|key| key.0))?;
        let in_runs = statement.in_query(&format!(
            "SELECT run FROM occurrence_keys WHERE repo = {repo} AND key {in_keys} AND at >= {since}"
        ));
        let in_pulls = statement.in_query(&format!(
            "SELECT pull FROM runs WHERE id {in_runs} UNION SELECT pull FROM culprits WHERE run {in_runs}"
        ));
        let query = statement.into_query(format!(
            "SELECT pull, verdict FROM verdicts WHERE repo = {repo} AND verdict IS NOT NULL AND pull {in_pulls}"
        ));
        let mut found = BTreeSet::new();
        for row in query.fetch_all(&self.reader).await? {
            let pull = row.id("pull")?;
            found.extend(row.json::<Option<Verdict>>("verdict")?.map(|verdict| (pull, verdict)));
        }
        Ok(found)
    }
}
