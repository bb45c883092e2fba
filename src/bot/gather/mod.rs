//! Brings the store up to date on one pull request: its comments, its jobs and its files. It writes
//! nothing to GitHub.

mod files;
mod jobs;

use std::collections::BTreeMap;

use anyhow::Result;
use futures_util::future::OptionFuture;
use jiff::{SignedDuration, Timestamp};

use super::KnownPull;
use super::record::LIVE;
use crate::ci::HeadState;
use crate::clock::{hours, minutes};
use crate::github::model::{self, Comment, State};
use crate::github::{self, Optional};
use crate::model::{LogState, RunId};
use crate::parse::Report;
use crate::queue;
use crate::reply::{Marker, Stage};
use crate::scope::Scope;
use crate::store::{ChangedFiles, Job, Priority, Subject, Task};

/// How many of a pull request's earlier commits have their files read at one look.
const EARLIER_HEADS: usize = 10;

/// A pull request as it is on GitHub now.
pub struct Thread {
    pub pull: model::Pull,
    pub known: KnownPull,
    /// Our own comments, oldest first. Anyone can paste a marker, so the author counts too.
    pub ours: Vec<(Marker, Comment)>,
    /// Just before its comments were listed.
    pub read_at: Timestamp,
    /// When something that we wait for should be looked at again.
    pub next_look: Option<Timestamp>,
}

/// What to do when GitHub gives no usable answer for the changed files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// Fail, since another try follows within seconds.
    Fails,
    /// Go on without them.
    IsAGap,
}

impl Thread {
    /// Reads the settings, the pull request and its comments, and then its jobs and files, each
    /// group side by side. `None` if GitHub does not show the pull request.
    pub async fn read(
        scope: &mut Scope<'_>,
        number: u64,
        trouble: Trouble,
    ) -> Result<Option<Self>> {
        let read_at = scope.now();
        // Our comments show under another login once the App is renamed.
        let posted = scope.store().posted(scope.repo.id, number).await?;
        let may_matter = |it: &Comment| {
            scope.is_us(&it.user.login) || posted.contains(&it.id) || Report::opens(&it.body)
        };
        let github = scope.github();
        // The command line has no login of its own, and reads the settings once.
        let settings = OptionFuture::from(scope.login.map(|_| scope.fetch_settings()));
        let (settings, pull, comments) =
            tokio::join!(settings, github.pull(number), github.comments(number, may_matter));
        let Some(pull) = pull.optional()? else { return Ok(None) };
        // First, since all of this may be of another repository that has taken our name.
        if let Some(repository) = &pull.base.repo {
            scope.rename(repository).await?;
        }
        if let Some(settings) = settings {
            scope.adopt_settings(settings).await?;
        }
        let mut thread = Self::open(scope, pull, number, read_at).await?;
        thread.take_comments(scope, comments?, &posted).await?;
        // The first of LLVM's reports brings LLVM's profile.
        scope.reload().await?;
        thread.read_runs(scope, trouble).await?;
        Ok(Some(thread))
    }

    /// Learns what a replay needs of failures that are stored already, with as few calls as
    /// possible.
    pub async fn read_past(scope: &Scope<'_>, number: u64) -> Result<()> {
        let Some(pull) = scope.github().pull(number).await.optional()? else {
            // The pull request's own job asks again.
            let job =
                |at| Job::new(Task::Pull { repo: scope.repo.id, number }, Priority::Hindsight, at);
            return scope
                .store()
                .enqueue(scope.pull_is_missing(number).await?.map(job).as_slice())
                .await;
        };
        let mut thread = Self::open(scope, pull, number, scope.now()).await?;
        // Nothing comes back to it later, so its files get a second try now.
        match thread.read_runs(scope, Trouble::Fails).await {
            Err(error) if error.downcast_ref().is_some_and(github::Error::is_trouble) => {
                thread.read_runs(scope, Trouble::IsAGap).await?;
            }
            other => other?,
        }
        thread.find_bases(scope).await
    }

    /// Reads what a failure needs, if one has been stored since the thread was read.
    pub async fn reread_if_failed(&mut self, scope: &Scope<'_>) -> Result<()> {
        self.reload(scope).await?;
        if self.known.alarms().iter().any(|alarm| alarm.is_current) {
            self.read_runs(scope, Trouble::Fails).await?;
        }
        Ok(())
    }

    /// The runs whose logs have not been tried yet: those of standing alarms, and green jobs of the
    /// head that may hide a failure.
    pub fn unread_logs(&self) -> Vec<RunId> {
        let current = self.known.alarms().into_iter().filter(|raised| raised.is_current);
        let of_alarms = current
            .filter(|raised| raised.alarm.run.log == LogState::Pending)
            .map(|raised| raised.log_of);
        let of_head = self
            .known
            .jobs()
            .map(|job| &job.run)
            .filter(|run| run.head() == Some(&self.pull.head.sha));
        let green = of_head.filter(|run| !run.failed() && run.log == LogState::Pending);
        of_alarms.chain(green.map(|run| run.id)).collect()
    }

    pub async fn reload(&mut self, scope: &Scope<'_>) -> Result<()> {
        self.known = KnownPull::load(scope.store(), &scope.repo, self.known.number).await?;
        self.take_head();
        Ok(())
    }

    /// Lets older reports ask for a reply too.
    pub async fn wake_reports(&mut self, scope: &Scope<'_>) -> Result<()> {
        for report in self.known.reports.iter_mut().filter(|report| report.standing && !report.live)
        {
            report.live = true;
            scope.store().update_report(report).await?;
        }
        Ok(())
    }

    /// Our comment with this marker, if it stands on the thread.
    pub fn own(&self, marker: &Marker) -> Option<&Comment> {
        self.ours.iter().find(|(known, _)| known == marker).map(|(_, comment)| comment)
    }

    async fn open(
        scope: &Scope<'_>,
        pull: model::Pull,
        number: u64,
        read_at: Timestamp,
    ) -> Result<Self> {
        let (store, subject) = (scope.store(), Subject::Thread(number));
        if store.is_absent(scope.repo.id, subject).await? {
            store.end_absence(scope.repo.id, subject).await?;
        }
        scope.record_pull(&pull, false).await?;
        let known = KnownPull::load(scope.store(), &scope.repo, number).await?;
        let mut thread = Self { pull, known, ours: Vec::new(), read_at, next_look: None };
        thread.take_head();
        Ok(thread)
    }

    /// What GitHub shows now counts, even if the store has an account with a later date.
    fn take_head(&mut self) {
        let stored = &mut self.known.pull;
        if stored.head.as_ref() != Some(&self.pull.head.sha) {
            (stored.head, stored.pushed_at) = (Some(self.pull.head.sha.clone()), None);
        }
    }

    /// The thread decides which reports stand: events can be missed, and come in any order.
    async fn take_comments(
        &mut self,
        scope: &Scope<'_>,
        mut comments: Vec<Comment>,
        posted: &[u64],
    ) -> Result<()> {
        let keep = |it: &Comment| {
            scope.is_us(&it.user.login) || posted.contains(&it.id) || scope.is_report(it)
        };
        comments.retain(keep);
        // The list can lag behind an event, so a report is given up only when GitHub says so of
        // that very comment.
        for report in self.known.reports.iter().filter(|report| report.standing) {
            let is_up_to_date = |it: &Comment| it.updated_at >= report.at || report.says(&it.body);
            if !comments.iter().any(|it| it.id == report.comment && is_up_to_date(it)) {
                comments.retain(|it| it.id != report.comment);
                comments
                    .extend(scope.github().comment(report.comment).await.optional()?.filter(keep));
            }
        }
        // The same goes for our own comments, or we would forget what they have said.
        for &id in posted {
            if comments.iter().all(|it| it.id != id) {
                let comment = scope.github().comment(id).await.optional()?;
                comments.extend(comment.filter(|it| it.thread() == Some(self.known.number)));
            }
        }
        comments.sort_by_key(|comment| comment.id);
        let (reports, ours): (Vec<_>, Vec<_>) =
            comments.into_iter().partition(|comment| scope.is_report(comment));
        self.ours = ours
            .into_iter()
            .filter_map(|comment| Some((Marker::of(&comment.body)?, comment)))
            .collect();
        let known_before: Vec<_> = self.known.reports.iter().map(|report| report.id).collect();
        let new = |comment| {
            scope.new_report(
                self.known.number,
                comment,
                comment.updated_at >= self.read_at - LIVE,
                None,
            )
        };
        scope.store().save_reports(scope.repo.id, &Vec::from_iter(reports.iter().map(new))).await?;
        let stored = scope.store().reports(scope.repo.id, self.known.number).await?;
        let shown = |comment: &Comment| {
            stored.iter().rfind(|report| report.comment == comment.id && report.says(&comment.body))
        };
        let standing: Vec<_> = reports.iter().filter_map(shown).map(|report| report.id).collect();
        // A report that an event brought while we read is left to the run that this event has asked
        // for.
        for report in stored
            .iter()
            .filter(|report| known_before.contains(&report.id) || standing.contains(&report.id))
        {
            if report.standing != standing.contains(&report.id) {
                let mut report = report.clone();
                report.standing = !report.standing;
                scope.store().update_report(&report).await?;
            }
        }
        self.reload(scope).await
    }

    async fn read_runs(&mut self, scope: &Scope<'_>, trouble: Trouble) -> Result<()> {
        let (store, repo, number, head) =
            (scope.store(), scope.repo.id, self.known.number, self.pull.head.sha.clone());
        let began = scope.now();
        let has_failed =
            self.known.runs.iter().chain(&self.known.broke).any(|stored| stored.run.failed());
        let jobs = async {
            if self.needs_jobs(scope) {
                scope.read_head(number, &head).await
            } else {
                Ok(HeadState::default())
            }
        };
        let files =
            async { if has_failed { self.read_head_files(scope, trouble).await } else { Ok(()) } };
        let (head_runs, ()) = tokio::try_join!(jobs, files)?;
        store.save_checks(repo, number, &head_runs.checks, scope.now()).await?;
        self.reload(scope).await?;
        if self.apply_settings(scope).await? {
            self.reload(scope).await?;
        }
        if self.tie_reports(scope, &head_runs).await? {
            self.reload(scope).await?;
        }
        let alarms = self.known.alarms();
        if !has_failed && !alarms.is_empty() {
            self.read_head_files(scope, trouble).await?;
        }
        self.read_earlier_files(scope).await?;
        self.reload(scope).await?;
        if let Some(files) = self.head_files(scope)
            && self.known.runs.iter().any(|it| !it.run.is_watched() && it.run.line != files.line)
        {
            store.move_to_line(repo, number, files.line.as_deref()).await?;
            self.reload(scope).await?;
        }

        let lacks_files = self.head_files(scope).is_none();
        let stored_at = alarms.iter().map(|raised| raised.stored_at).max().unwrap_or(began);
        let awaits_checks = head_runs.has_pending_checks && self.pull.issue.state == State::Open;
        if head_runs.checks.are_unavailable
            || awaits_checks
            || lacks_files && alarms.iter().any(|raised| raised.is_current)
        {
            self.look_again(scope, stored_at, hours(4));
        }
        // When a new commit fails with the very same text, the comment does not change, and the App
        // may get no event.
        let is_outdated = alarms.iter().any(|it| it.stage() == Stage::Premerge)
            && self.pull.issue.state == State::Open;
        let pushed_at =
            self.known.pull.pushed_at.or(self.pull.issue.updated_at).unwrap_or_default();
        let may_yet_run = head_runs.ended.is_empty()
            && head_runs.running.is_empty()
            && pushed_at > began - hours(1)
            && !alarms.iter().any(|it| it.is_current);
        let running_since = head_runs.running.iter().copied().max();
        if let Some(since) =
            running_since.or(may_yet_run.then_some(pushed_at)).filter(|_| is_outdated)
        {
            self.look_again(scope, since, minutes(15));
        }
        Ok(())
    }

    /// The jobs of a closed pull request that were read once do not change.
    fn needs_jobs(&self, scope: &Scope<'_>) -> bool {
        let is_recent = |stored_at: Timestamp| stored_at > scope.now() - hours(1);
        let mut before_merge = self.known.runs.iter().filter(|stored| !stored.run.is_on_main());
        let is_unsettled =
            before_merge.any(|stored| is_recent(stored.stored_at) || stored.run.head().is_none());
        self.pull.issue.state == State::Open
            || is_unsettled
            || self.known.pull.checks.are_unavailable
            || self.known.pull.checks.are_running
    }

    /// Absent until they are read against the branch that the pull request now targets.
    fn head_files(&self, scope: &Scope<'_>) -> Option<&ChangedFiles> {
        let files = self.known.heads.get(&self.pull.head.sha)?.files.as_ref()?;
        (files.target == scope.line_of(&self.pull.base.name)).then_some(files)
    }

    fn has_files(&self, head: &str) -> bool {
        self.known.heads.get(head).is_some_and(|head| head.files.is_some())
    }

    async fn read_head_files(&self, scope: &Scope<'_>, trouble: Trouble) -> Result<()> {
        let head = &self.pull.head.sha;
        if self.head_files(scope).is_some() {
            return Ok(());
        }
        match scope.head_files(&self.pull).await {
            Ok(Some(files)) => {
                scope.store().save_files(scope.repo.id, self.known.number, head, &files).await
            }
            Ok(None) => Ok(()),
            Err(error)
                if trouble == Trouble::IsAGap
                    && error.downcast_ref().is_some_and(github::Error::is_trouble) =>
            {
                tracing::warn!(
                    pull = self.known.number,
                    error = format!("{error:#}"),
                    "cannot read the changed files"
                );
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// The commits that failed and were replaced before we looked.
    async fn read_earlier_files(&self, scope: &Scope<'_>) -> Result<()> {
        let failed = self.known.jobs().map(|job| &job.run).filter(|run| run.failed());
        let mut heads: BTreeMap<_, _> =
            failed.filter_map(|run| Some((run.head()?, run.main_commit()))).collect();
        heads.retain(|head, _| *head != self.pull.head.sha && !self.has_files(head));
        for (head, base) in heads.into_iter().take(EARLIER_HEADS) {
            if let Some(files) = scope.earlier_files(&self.pull, base, head).await? {
                scope.store().save_files(scope.repo.id, self.known.number, head, &files).await?;
            }
        }
        Ok(())
    }

    /// Asks for another look after a pause that grows with the time since `began`.
    fn look_again(&mut self, scope: &Scope<'_>, began: Timestamp, longest: SignedDuration) {
        self.next_look =
            queue::follow_up(began, scope.now(), longest).into_iter().chain(self.next_look).min();
    }
}
