//! Reads the log of a run and stores what failed in it. A download takes as long as it takes.

use std::collections::BTreeSet;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use super::SYSTEMS;
use crate::buildbot;
use crate::clock::{days, hours};
use crate::github;
use crate::model::{Failure, Kind, LogState, Occurrence, Role, Run, RunId};
use crate::parse::Scan;
use crate::queue::{self, Later};
use crate::scope::{Pace, Phase, Scope, Urgency};
use crate::store::{Job, Priority, StoredRun, Task};

/// A log that is not found this soon after its run may not have been stored yet.
const UNTIL_EXPIRY: SignedDuration = days(1);
const AT_ONCE: u32 = 8;

impl Scope<'_> {
    /// Reads the logs and commits that are due. Returns when the next log is.
    pub async fn read_backlog(&self, pace: &mut Pace<'_>) -> Result<Option<Timestamp>> {
        loop {
            let (due, next) = self.store().logs_to_read(self.repo.id, AT_ONCE).await?;
            let has_more_commits = self.read_commit_files().await?;
            if due.is_empty() && !has_more_commits {
                return Ok(next);
            }
            pace.mind_the_rate_limit(self)?;
            try_join_all(due.into_iter().map(|run| self.read_log(run, Urgency::Background)))
                .await?;
            pace.step(self, Phase::Logs, 0.0, true)?;
        }
    }

    /// A log that cannot be read now is no error: it is marked so, and tried again later.
    pub async fn read_log(&self, run: RunId, urgency: Urgency) -> Result<()> {
        let _turn = self.sources.downloads.turn(run).await;
        let Some(stored) =
            self.store().run(run).await?.filter(|stored| stored.run.log.is_awaited())
        else {
            return Ok(());
        };
        // The backlog may come to a new report's log first, and the reply then waits for this
        // reading.
        let is_first_try = stored.run.log == LogState::Pending;
        let is_for_a_reply = is_first_try
            && stored.run.reported.is_some()
            && self.store().is_live_report(run).await?;
        let urgency = if is_for_a_reply { Urgency::Live } else { urgency };
        let read =
            match SYSTEMS.iter().find_map(|system| system.read_log(self, &stored.run, urgency)) {
                Some(reading) => reading.await,
                None => self.set_log(&stored.run, LogState::NotAsked).await,
            };
        if let Err(error) = read {
            self.note_failed_reading(&stored, error, urgency).await?;
        }
        match stored.run.pull {
            Some(number) if !self.store().said(self.repo.id, number).await?.is_empty() => {
                // If the log names no base, only the pull request's own job can find one.
                let (repo, now) = (self.repo.id, self.store().run(run).await?.map(|it| it.run));
                let review = match now.is_some_and(|run| run.lacks_a_base()) {
                    true => Task::Pull { repo, number },
                    false => Task::Review { repo, number },
                };
                self.enqueue(review, Priority::Reply, self.now()).await
            }
            _ => Ok(()),
        }
    }

    async fn note_failed_reading(
        &self,
        stored: &StoredRun,
        error: anyhow::Error,
        urgency: Urgency,
    ) -> Result<()> {
        let (run, may_have_expired) =
            (&stored.run, stored.run.ended_at < self.now() - UNTIL_EXPIRY);
        let is_gone = match (error.downcast_ref(), error.downcast_ref()) {
            (Some(&buildbot::Error::NotBefore(at)), _) if urgency == Urgency::Background => {
                return Err(Later::at(at));
            }
            (Some(buildbot::Error::Deleted), _) => true,
            (Some(buildbot::Error::Missing), _) => may_have_expired,
            (_, Some(github::Error::Missing(_, status))) => {
                may_have_expired || *status == http::StatusCode::GONE
            }
            // GitHub gives logs to nobody who is not signed in, and to no App without the
            // permission.
            (_, Some(refusal @ github::Error::Refused { .. })) => {
                self.login.is_none() || refusal.is_forbidden()
            }
            (Some(_), _) | (_, Some(github::Error::Unclear { .. })) => false,
            _ => return Err(error),
        };
        if is_gone {
            // Only its log can show that a job is a gate.
            let role = if run.role == Role::Gate { Role::Check } else { run.role };
            return self.set_log(&Run { role, ..run.clone() }, LogState::Gone).await;
        }
        let error = format!("{error:#}");
        tracing::warn!(builder = run.source.builder(), error, "cannot read a log");
        let again = queue::follow_up(stored.stored_at, self.now(), hours(4));
        self.store().postpone_log(run.id, again).await?;
        let backlog =
            again.map(|at| Job::new(Task::Backlog { repo: self.repo.id }, Priority::Label, at));
        self.store().enqueue(backlog.as_slice()).await
    }

    pub async fn set_log(&self, run: &Run, log: LogState) -> Result<()> {
        self.store().save_run(self.repo.id, &Run { log, ..run.clone() }, None).await
    }

    pub async fn save_scan(&self, mut run: Run, scan: Scan) -> Result<()> {
        let in_steps = |wanted: fn(&&Failure) -> bool| {
            BTreeSet::from_iter(scan.failures.iter().filter(wanted).flat_map(|it| it.steps.clone()))
        };
        let (with_tests, with_others) =
            (in_steps(|it| it.kind == Kind::Test), in_steps(|it| it.kind != Kind::Test));
        // A job's later steps, and a tool that stops at its first failure, leave tests unrun. lit
        // runs them all.
        if run.source.is_buildbot() && !scan.cut {
            run.steps.only_tests_failed = with_tests.difference(&with_others).cloned().collect();
        }
        run.log = if scan.cut { LogState::Cut } else { LogState::Read };
        let failed = scan.failures.into_iter().map(|failure| Occurrence::new(run.id, failure));
        let retried = scan.retried.into_iter().map(|failure| Occurrence {
            passed_on_retry: true,
            ..Occurrence::new(run.id, failure)
        });
        self.store()
            .save_run(self.repo.id, &run, Some(&Vec::from_iter(failed.chain(retried))))
            .await
    }

    pub async fn wake_backlog(&self) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let has_logs = !store.logs_to_read(repo, 1).await?.0.is_empty();
        if has_logs || !store.commits_without_files(repo, 1).await?.is_empty() {
            store.enqueue(&[Job::new(Task::Backlog { repo }, Priority::Label, self.now())]).await?;
        }
        Ok(())
    }
}
