//! Turns the reports that the first version stored into runs. It kept their text, and beside it what it had learned.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::heads::ChangedFiles;
use super::reports::digest;
use super::{Columns, Store, id, json, migrations};
use crate::context::{self, LaterBuild, Log};
use crate::incident::keys;
use crate::model::{
    Alarm, Correction, Failure, JobLink, LogState, Occurrence, Run, RunId, RunResult, TICK, Tree,
    subject,
};
use crate::parse::{Outcome, Report};
use crate::text::fingerprint;

/// The keys' version of the first release.
const FIRST_VERSION: i64 = 2;

/// `reports.tested`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tested {
    head: Option<String>,
    base_at: Option<Timestamp>,
    #[serde(flatten)]
    files: ChangedFiles,
}

/// `reports.followed`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Followed {
    log: Option<Log>,
    later_builds: Vec<LaterBuild>,
}

impl Store {
    /// Whether the database holds anything that [`Store::open`] would have to bring up to date.
    pub async fn is_outdated(&self) -> bool {
        let last_migration = sqlx::query("SELECT version FROM _sqlx_migrations WHERE version = $1");
        let last_migration =
            last_migration.bind(migrations::LAST).fetch_optional(&self.reader).await;
        let old_report =
            sqlx::query("SELECT id FROM reports WHERE rules <= $1 LIMIT 1").bind(FIRST_VERSION);
        !matches!(
            (last_migration, old_report.fetch_optional(&self.reader).await),
            (Ok(Some(_)), Ok(None))
        )
    }

    /// Each step can be repeated, and a report is marked last, so an upgrade that is cut short goes on at the next start.
    pub(super) async fn upgrade_reports(&self) -> Result<()> {
        loop {
            let query = sqlx::query("SELECT * FROM reports WHERE rules <= $1 LIMIT 200")
                .bind(FIRST_VERSION);
            let rows = query.fetch_all(&self.reader).await?;
            if rows.is_empty() {
                return Ok(());
            }
            for row in &rows {
                self.upgrade_report(row).await?;
            }
        }
    }

    async fn upgrade_report(&self, row: &AnyRow) -> Result<()> {
        let (repo, pull, body) =
            (row.id("repo")?, row.id("pull")?, row.try_get::<String, _>("body")?);
        let (tested, followed): (Tested, Followed) = (row.json("tested")?, row.json("followed")?);
        let report = Report::parse(&body);
        let mut run = report.run(
            RunId(row.try_get("id")?),
            Some(pull),
            Some(row.id("comment")?),
            row.time("at")?,
        );
        if let Some(head) = &tested.head {
            self.save_files(
                repo,
                pull,
                head,
                &ChangedFiles { patches: row.json("patches")?, ..tested.files },
            )
            .await?;
        }
        if !run.is_on_main() {
            run.tree = Tree::Pull { head: tested.head, base: None, base_at: tested.base_at };
        }
        let (log, logged) = Log::split(followed.log);
        // A job's log is looked for again with the job.
        run.log = if log.is_awaited() && !run.is_on_main() { LogState::NotAsked } else { log };
        let link = run.source.build().map_or(0, |build| build.builder_id);
        let later = context::later_builds(&run, &followed.later_builds, |_, number| {
            RunId::of_build(repo, link, number)
        });
        self.add_commits(repo, &Vec::from_iter(later.commits.into_values())).await?;

        let mut tx = self.begin().await?;
        for build in later.runs.values() {
            let known = sqlx::query("SELECT id FROM runs WHERE id = $1")
                .bind(build.id.0)
                .fetch_optional(&mut *tx)
                .await?;
            let failed =
                Vec::from_iter(later.occurrences.iter().filter(|it| it.run == build.id).cloned());
            if known.is_none() {
                self.put_run(&mut tx, repo, build, Some(&failed)).await?;
            }
        }
        if row.flag("passed_on_rerun")? {
            // The first version did not keep the run of Actions, so the two attempts get one of their own.
            run.job = Some(JobLink { workflow_run: 0, attempt: 1, id: 0 });
            let (id, ended_at) =
                (RunId(fingerprint(&["rerun", &run.id.0.to_string()])), run.ended_at + TICK);
            let job = Some(JobLink { workflow_run: 0, attempt: 2, id: 1 });
            let rerun = Run {
                id,
                job,
                ended_at,
                reported: None,
                result: RunResult::Passed,
                log: LogState::NotAsked,
                ..run.clone()
            };
            self.put_run(&mut tx, repo, &rerun, None).await?;
        }
        if report.outcome == Outcome::Failed {
            let failures =
                Alarm::new(run.clone(), run.ended_at, &report.failures, &logged).failures;
            let occurrences = Vec::from_iter(
                failures.into_iter().map(|shown| Occurrence::new(run.id, shown.failure)),
            );
            self.put_run(&mut tx, repo, &run, Some(&occurrences)).await?;
            rename_subjects(&mut tx, repo, pull, run.id, &occurrences).await?;
        }
        let mark = sqlx::query(
            "UPDATE reports SET rules = $2, source = $3, failed = $4, digest = $5, tested = NULL, patches = NULL, followed = NULL
             WHERE id = $1",
        );
        let mark = mark.bind(run.id.0).bind(keys::VERSION).bind(json(&report.source)?);
        mark.bind(i64::from(report.outcome == Outcome::Failed))
            .bind(digest(&body))
            .execute(&mut *tx)
            .await?;
        let age = sqlx::query("UPDATE runs SET stored_at = $2 WHERE id = $1");
        age.bind(run.id.0).bind(row.try_get::<i64, _>("stored_at")?).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }
}

/// Today's parser may find another symptom in the same text. Corrections and filed issues follow their failure to it.
async fn rename_subjects(
    tx: &mut super::Tx,
    repo: u64,
    pull: u64,
    report: RunId,
    now: &[Occurrence],
) -> Result<()> {
    let old =
        sqlx::query("DELETE FROM failures WHERE report = $1 RETURNING failure").bind(report.0);
    let old = old
        .fetch_all(&mut **tx)
        .await?
        .iter()
        .map(|row| row.json("failure"))
        .collect::<Result<Vec<Failure>>>()?;
    let namesakes = old.iter().flat_map(|old| {
        now.iter().filter(|new| new.failure.label() == old.label()).map(move |new| (old, new))
    });
    let renamed: Vec<_> = namesakes
        .map(|(old, new)| (subject(old), subject(&new.failure)))
        .filter(|(old, new)| old != new)
        .collect();
    if renamed.is_empty() {
        return Ok(());
    }
    for (old, new) in &renamed {
        let copy = sqlx::query(
            "INSERT INTO intents (repo, pull, what, at, digest, created)
             SELECT repo, pull, $3, at, digest, created FROM intents WHERE repo = $1 AND pull = 0 AND what = $2
             ON CONFLICT DO NOTHING",
        );
        let [old, new] = [old, new].map(|subject| fingerprint(&[subject]).to_string());
        copy.bind(id(repo)).bind(old).bind(new).execute(&mut **tx).await?;
    }
    let query = sqlx::query("SELECT corrections FROM pulls WHERE repo = $1 AND number = $2")
        .bind(id(repo))
        .bind(id(pull));
    let Some(row) = query.fetch_optional(&mut **tx).await? else { return Ok(()) };
    let mut corrections: Vec<Correction> = row.json("corrections")?;
    for covers in corrections.iter_mut().filter_map(|correction| correction.covers.as_mut()) {
        let added = Vec::from_iter(
            renamed.iter().filter(|(old, _)| covers.contains(old)).map(|(_, new)| new.clone()),
        );
        covers.extend(added);
    }
    let save = sqlx::query("UPDATE pulls SET corrections = $3 WHERE repo = $1 AND number = $2");
    save.bind(id(repo)).bind(id(pull)).bind(json(&corrections)?).execute(&mut **tx).await?;
    Ok(())
}
