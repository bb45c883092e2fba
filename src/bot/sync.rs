//! Polling. GitHub does not resend a missed webhook, and an App with no public address gets none at all.
//!
//! While a repository's poll is overdue its replies wait, so that they never rest on an index with a gap.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::backfill::{self};
use super::feeds::Walk;
use super::record::LIVE;
use super::{Bot, Options};
use crate::clock::{hours, minutes, seconds};
use crate::github::Feed;
use crate::github::model::{Comment, Issue};
use crate::scope::Pace;
use crate::scope::Scope;
use crate::store::{Cursor, Job, JobEnd, Priority, Task};

/// A command that we come across by ourselves is run up to this age.
const LIVE_COMMAND: SignedDuration = hours(1);
/// Each poll reads this much again, since GitHub's lists lag behind its writes.
const OVERLAP: SignedDuration = minutes(2);
/// A poll that is this late means that we were down.
const GAP: SignedDuration = minutes(2);
/// A repository that has never had a failure is polled this many times less often.
const QUIET: i32 = 10;
/// After a gap this many pull requests are rechecked at once, and the rest this far apart. Each takes about five
/// calls, so thousands at once would use up the rate limit, whose pause would be the next gap.
const RECHECKS_AT_ONCE: i32 = 20;
const RECHECK_SPACING: SignedDuration = seconds(15);

fn rechecks(repo: u64, pulls: Vec<u64>, now: Timestamp) -> Vec<Job> {
    let at = |place: i32| now + RECHECK_SPACING * (place - RECHECKS_AT_ONCE).max(0);
    let job = |(number, place)| Job::new(Task::Pull { repo, number }, Priority::Label, at(place));
    pulls.into_iter().zip(1..).map(job).collect()
}

/// Absent when polling is off.
pub(super) async fn poll_interval(
    scope: &Scope<'_>,
    options: &Options,
) -> Result<Option<SignedDuration>> {
    let is_quiet = !scope.store().has_alarms(scope.repo.id, None).await?;
    Ok(options.poll.map(|interval| if is_quiet { interval * QUIET } else { interval }))
}

impl Bot {
    pub(super) async fn sync(&self, repo: u64) -> Result<JobEnd> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        let store = scope.store();
        scope.read_settings().await?;
        if !self.options.backfill.is_zero()
            && store.cursor(repo, Cursor::BackfillSince).await?.is_none()
        {
            store
                .ensure(Job::new(Task::Backfill { repo }, Priority::Hindsight, self.now()))
                .await?;
        }
        backfill::fill(&scope, &mut Pace::slice(false)).await?;
        let Some(interval) = self.options.poll else { return Ok(JobEnd::Done) };
        store.ensure(Job::new(Task::Watch { repo }, Priority::Label, self.now())).await?;
        let last = store.cursor(repo, Cursor::Polled).await?.unwrap_or_default();
        let after_gap = self.now() > last + interval + GAP;
        self.poll(&scope, after_gap).await?;
        let interval = poll_interval(&scope, &self.options).await?.unwrap_or(interval);
        let at = self.now() + interval;
        Ok(JobEnd::Again { at, priority: None, holds_from: Some(at + GAP) })
    }

    pub(super) async fn backfill(&self, repo: u64) -> Result<()> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(()) };
        backfill::run(&mut scope, self.now() - self.options.backfill, &mut Pace::slice(true)).await
    }

    async fn poll(&self, scope: &Scope<'_>, after_gap: bool) -> Result<()> {
        let (store, repo, began) = (scope.store(), scope.repo.id, self.now());
        let from =
            async |cursor| anyhow::Ok(store.cursor(repo, cursor).await?.unwrap_or(began) - OVERLAP);
        let mut issues = Walk::new(scope, Feed::Issues, from(Cursor::Issues).await?);
        while let Some(listed) = issues.page::<Issue>(scope).await? {
            scope.record_listed(&listed, Some(self.after_burst())).await?;
        }
        scope.read_commits(began - LIVE).await?;
        let mut comments = Walk::new(scope, Feed::Comments, from(Cursor::Comments).await?);
        while let Some(page) = comments.page::<Comment>(scope).await? {
            self.record_comments(scope, &page).await?;
        }
        if after_gap {
            store.enqueue(&rechecks(repo, store.open_and_judged(repo).await?, began)).await?;
        }
        // Never past what GitHub has shown, whatever our own clock says.
        let reached =
            |walk: &Walk| -> Timestamp { (walk.since + OVERLAP).min(began).max(walk.since) };
        let cursors = [(Cursor::Issues, reached(&issues)), (Cursor::Comments, reached(&comments))];
        store.move_cursors(repo, &[&cursors[..], &[(Cursor::Polled, began)]].concat()).await
    }

    async fn record_comments(&self, scope: &Scope<'_>, comments: &[Comment]) -> Result<()> {
        let (store, repo, now) = (scope.store(), scope.repo.id, self.now());
        let mut reports = Vec::new();
        for (number, comment) in
            comments.iter().filter_map(|comment| Some((comment.thread()?, comment)))
        {
            let look =
                |priority| Job::new(Task::Pull { repo, number }, priority, self.after_burst());
            if scope.is_report(comment) {
                let live = comment.updated_at >= now - LIVE;
                let job = look(if live { Priority::Reply } else { Priority::Label });
                reports.push(scope.new_report(number, comment, live, Some(job)));
            } else if comment.updated_at == comment.created_at
                && comment.created_at >= now - LIVE_COMMAND
                && let Some(request) = scope.request(number, comment)
            {
                let mut job = look(Priority::Command);
                if store.issue(repo, number).await?.is_some() {
                    job.task = Task::Issue { repo, number };
                }
                store.save_request(repo, &request, &job).await?;
            }
        }
        store.save_reports(repo, &reports).await
    }
}
