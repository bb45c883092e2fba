//! Turns a report of the first format into a run. That format kept the comment's text, and beside
//! it what had been learned. The types here describe it, and must never change.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::Row;

use crate::model::{
    self, Alarm, BuildLink, Correction, Failure, JobLink, LogState, Occurrence, Pull, Run, RunId,
    RunResult, Source, Steps, TICK, Tree, subject,
};
use crate::parse::{Report, ReportedResult};
use crate::prose::titles;
use crate::store::Store;
use crate::store::heads::ChangedFiles;
use crate::store::reports::digest;
use crate::store::run_row::stored_run;
use crate::store::sql::{Columns, Tx, json};
use crate::store::statement::Database;
use crate::text::{fingerprint, or_default};

/// The columns that migration 4 took out of a report's row.
#[derive(Default, Deserialize)]
pub struct Learned {
    passed_on_rerun: bool,
    #[serde(deserialize_with = "or_default")]
    tested: Tested,
    #[serde(deserialize_with = "or_default")]
    patches: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    followed: Followed,
    /// As the parser of the time read them.
    failures: Vec<Failure>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tested {
    head: Option<String>,
    base_at: Option<Timestamp>,
    files: Vec<String>,
    changed_files: Option<usize>,
    stacked: bool,
    parents: Vec<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Followed {
    log: Option<Log>,
    later_builds: Vec<LaterBuild>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Log {
    Read { failures: Vec<Failure>, cut: bool },
    Unavailable,
    Gone,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LaterBuild {
    number: u64,
    at: Option<Timestamp>,
    result: RunResult,
    failures: Vec<Failure>,
    passed_steps: Option<Vec<String>>,
    /// Those since the build before it. Absent when they were not all known.
    commits: Option<Vec<Commit>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Commit {
    message: String,
    author: String,
    files: Vec<String>,
}

impl Store {
    pub(super) async fn upgrade_report(
        &self,
        repo: u64,
        report_id: RunId,
        learned: Learned,
    ) -> Result<()> {
        let sql = "SELECT * FROM reports WHERE id = $1";
        let Some(row) = self.reader.rows(sql, &[&report_id]).await?.pop() else { return Ok(()) };
        let (pull, body) = (row.id("pull")?, row.try_get::<String, _>("body")?);
        let report = Report::parse(&body);
        let mut run = report.run(report_id, Some(pull), Some(row.id("comment")?), row.time("at")?);
        let Tested { head, base_at, files, changed_files, stacked, parents } = learned.tested;
        if let Some(head) = &head {
            let patches = learned.patches;
            let files = ChangedFiles {
                files,
                changed_files,
                stacked,
                parents,
                patches,
                ..Default::default()
            };
            self.save_files(repo, pull, head, &files).await?;
        }
        if !run.is_on_main() {
            run.tree = Tree::Pull { head, base: None, base_at };
        }
        let logged;
        (run.log, logged) = match learned.followed.log {
            Some(Log::Read { failures, cut: true }) => (LogState::Cut, failures),
            Some(Log::Read { failures, cut: false }) => (LogState::Read, failures),
            Some(Log::Gone) => (LogState::Gone, Vec::new()),
            Some(Log::Unavailable) if run.is_on_main() => (LogState::Unavailable, Vec::new()),
            // A job's log is looked for again with the job.
            Some(Log::Unavailable) | None => (LogState::NotAsked, Vec::new()),
        };
        self.add_later_builds(repo, &run, learned.followed.later_builds).await?;

        let mut tx = self.begin().await?;
        if learned.passed_on_rerun {
            // The run of Actions was not kept, so the two attempts get one of their own.
            run.job = Some(JobLink { workflow_run: 0, attempt: 1, id: 0 });
            let rerun = Run {
                id: RunId(fingerprint(&["rerun", &run.id.0.to_string()])),
                job: Some(JobLink { workflow_run: 0, attempt: 2, id: 1 }),
                ended_at: run.ended_at + TICK,
                reported: None,
                result: RunResult::Passed,
                log: LogState::NotAsked,
                ..run.clone()
            };
            self.put_run(&mut tx, repo, &rerun, None).await?;
        }
        let has_failed = report.outcome == ReportedResult::Failed;
        if has_failed {
            let shown = Alarm::new(run.clone(), run.ended_at, &report.failures, &logged).failures;
            let now =
                Vec::from_iter(shown.into_iter().map(|it| Occurrence::new(run.id, it.failure)));
            self.put_run(&mut tx, repo, &run, Some(&now)).await?;
            rename_subjects(&mut tx, repo, pull, &learned.failures, &now).await?;
        }
        let update = "UPDATE reports SET source = $2, failed = $3, digest = $4 WHERE id = $1";
        tx.run(update, &[&run.id, &json(&report.source)?, &has_failed, &digest(&body)]).await?;
        let age = "UPDATE runs SET stored_at = $2 WHERE id = $1";
        tx.run(age, &[&run.id, &row.time("stored_at")?]).await?;
        Ok(tx.commit().await?)
    }

    /// Their commits had no hashes, and get made-up names.
    async fn add_later_builds(
        &self,
        repo: u64,
        reported: &Run,
        builds: Vec<LaterBuild>,
    ) -> Result<()> {
        let Source::Buildbot { builder, build: Some(link) } = &reported.source else {
            return Ok(());
        };
        let first = model::Commit::name_for(reported);
        let (mut tip, mut at, mut count) = (first.clone(), reported.ended_at, 0);
        for build in builds {
            // A commit without files stands for those that were not known.
            for commit in build.commits.unwrap_or_else(|| vec![Commit::default()]) {
                let sha = format!("{first}/{}/{count}", reported.id.0);
                (at, count) = (at + TICK, count + 1);
                let (title, body) =
                    commit.message.split_once('\n').unwrap_or((&commit.message, ""));
                let change = Pull {
                    number: titles::pull_number(title),
                    title: title.to_owned(),
                    body: body.to_owned(),
                    author: commit.author,
                    files: commit.files,
                    ..Pull::default()
                };
                let parent = Some(std::mem::replace(&mut tip, sha.clone()));
                self.add_commits(repo, &[model::Commit { sha, parent, line: None, at, change }])
                    .await?;
            }
            at = (at + TICK).max(build.at.unwrap_or(at));
            let link = BuildLink { number: build.number, ..link.clone() };
            let run = Run {
                id: RunId::of_build(repo, link.builder_id, link.number),
                source: Source::Buildbot { builder: builder.clone(), build: Some(link) },
                tree: Tree::Main { commit: Some(tip.clone()) },
                started_at: at,
                ended_at: at,
                result: build.result,
                steps: Steps { passed: build.passed_steps, ..Steps::default() },
                ..Run::default()
            };
            let failed = build.failures.into_iter().map(|failure| Occurrence::new(run.id, failure));
            let mut tx = self.begin().await?;
            if stored_run(&mut tx, run.id).await?.is_none() {
                self.put_run(&mut tx, repo, &run, Some(&Vec::from_iter(failed))).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}

/// Today's parser may find another symptom in the same text. Corrections and filed issues follow
/// their failure to it.
async fn rename_subjects(
    tx: &mut Tx,
    repo: u64,
    pull: u64,
    old: &[Failure],
    now: &[Occurrence],
) -> Result<()> {
    let select = "SELECT corrections FROM pulls WHERE repo = $1 AND number = $2";
    let copy = "INSERT INTO intents (repo, pull, what, at, digest, created)
                SELECT repo, pull, $3, at, digest, created FROM intents
                WHERE repo = $1 AND pull = 0 AND what = $2 ON CONFLICT DO NOTHING";
    let corrections = tx.first(select, &[&repo, &pull], |row| row.json("corrections")).await?;
    let mut corrections: Vec<Correction> = corrections.unwrap_or_default();
    for old in old {
        for new in now.iter().filter(|new| new.failure.label() == old.label()) {
            let (old, new) = (subject(old), subject(&new.failure));
            let [old_key, new_key] = [&old, &new].map(|it| fingerprint(&[it]).to_string());
            tx.run(copy, &[&repo, &old_key, &new_key]).await?;
            for covers in corrections.iter_mut().filter_map(|it| it.covers.as_mut()) {
                if covers.contains(&old) && !covers.contains(&new) {
                    covers.push(new.clone());
                }
            }
        }
    }
    let save = "UPDATE pulls SET corrections = $3
                WHERE repo = $1 AND number = $2 AND corrections IS NOT NULL";
    tx.run(save, &[&repo, &pull, &json(&corrections)?]).await
}
