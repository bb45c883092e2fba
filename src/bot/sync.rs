//! Polling. GitHub does not resend a missed webhook, and an App with no public address gets none at
//! all.
//!
//! While a repository's poll is overdue its replies wait, so that they never rest on an index with
//! a gap.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::feeds::Walk;
use super::record::LIVE;
use super::{Bot, backfill};
use crate::clock::{hours, minutes, seconds};
use crate::github::Feed;
use crate::github::model::{Comment, Issue};
use crate::scope::{Pace, Scope};
use crate::store::{Cursor, Job, JobEnd, Priority, Task};

/// A command that we come across by ourselves is run up to this age.
const LIVE_COMMAND: SignedDuration = hours(1);
/// Each poll reads this much again, since GitHub's lists lag behind its writes.
const OVERLAP: SignedDuration = minutes(2);
/// A poll that is this late means that we were down.
const GAP: SignedDuration = minutes(2);
/// A poll reads the settings when a commit has landed, and otherwise after this long. Where there
/// is no file, GitHub counts each reading against the rate limit.
const SETTINGS_LAST: SignedDuration = hours(1);
/// After a gap this many pull requests are rechecked at once, and the rest this far apart. Each
/// takes about five calls, so thousands at once would use up the rate limit, whose pause would be
/// the next gap.
const RECHECKS_AT_ONCE: i32 = 20;
const RECHECK_SPACING: SignedDuration = seconds(15);

fn rechecks(repo: u64, pulls: Vec<u64>, now: Timestamp) -> Vec<Job> {
    let at = |place: i32| now + RECHECK_SPACING * (place - RECHECKS_AT_ONCE).max(0);
    let job = |(number, place)| Job::new(Task::Pull { repo, number }, Priority::Label, at(place));
    pulls.into_iter().zip(1..).map(job).collect()
}

/// Plans the next poll. If that is late, replies wait for it.
async fn poll_again(scope: &Scope<'_>, at: Timestamp) -> Result<JobEnd> {
    scope.store().move_cursors(scope.repo.id, &[(Cursor::NextPoll, at)]).await?;
    Ok(JobEnd::Again { at, priority: None, holds_from: Some(at + GAP) })
}

async fn read_settings_if_due(scope: &mut Scope<'_>) -> Result<()> {
    let (store, repo) = (scope.store(), scope.repo.id);
    let newest_commit = store.newest_commit_time(repo).await?;
    let has_new_commit = store.cursor(repo, Cursor::SettingsCommit).await? != Some(newest_commit);
    if has_new_commit || !scope.is_within(Cursor::SettingsRead, SETTINGS_LAST).await? {
        scope.read_settings().await?;
        let read = [(Cursor::SettingsRead, scope.now()), (Cursor::SettingsCommit, newest_commit)];
        store.move_cursors(repo, &read).await?;
    }
    Ok(())
}

impl Bot {
    pub(super) async fn sync(&self, repo: u64) -> Result<JobEnd> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        let store = scope.store();
        let planned = store.cursor(repo, Cursor::NextPoll).await?;
        let is_on_time = planned.is_some_and(|planned| self.now() <= planned + GAP);
        if let Some(reset) = scope.is_on_reserve_until().filter(|_| is_on_time) {
            return poll_again(&scope, reset).await;
        }
        scope.refresh().await?;
        if !is_on_time {
            scope.read_settings().await?;
        }
        if !self.options.backfill.is_zero()
            && store.cursor(repo, Cursor::BackfillSince).await?.is_none()
        {
            store
                .ensure(Job::new(Task::Backfill { repo }, Priority::Hindsight, self.now()))
                .await?;
        }
        let has_polled = store.cursor(repo, Cursor::Polled).await?.is_some();
        backfill::fill(&scope, &mut Pace::slice(false)).await?;
        let Some(usual) = self.options.poll else { return Ok(JobEnd::Done) };
        let watch = Job::new(Task::Watch { repo }, Priority::Label, self.now());
        store.ensure(watch.clone()).await?;
        let was_idle = scope.is_idle().await?;
        self.poll(&mut scope, has_polled && !is_on_time).await?;
        if was_idle && !scope.is_idle().await? {
            store.enqueue(&[watch]).await?;
        }
        let interval = scope.poll_interval(Cursor::ThreadWebhook, usual).await?;
        poll_again(&scope, self.now() + interval).await
    }

    pub(super) async fn backfill(&self, repo: u64) -> Result<()> {
        let Some(mut scope) = self.refreshed(repo).await? else { return Ok(()) };
        backfill::run(&mut scope, self.now() - self.options.backfill, &mut Pace::slice(true)).await
    }

    /// While nothing changes, each poll asks for the same routes, and GitHub does not count them.
    async fn poll(&self, scope: &mut Scope<'_>, after_gap: bool) -> Result<()> {
        let (store, repo, began) = (scope.store(), scope.repo.id, self.now());
        let read = async |cursor| anyhow::Ok(store.cursor(repo, cursor).await?.unwrap_or(began));
        let (issues_from, comments_from) =
            (read(Cursor::Issues).await?, read(Cursor::Comments).await?);
        let mut issues = Walk::new(scope, Feed::Issues, issues_from - OVERLAP);
        while let Some(listed) = issues.page::<Issue>(scope).await? {
            scope.record_listed(&listed, Some(self.after_burst())).await?;
        }
        scope.read_commits(began - LIVE).await?;
        read_settings_if_due(scope).await?;
        let mut comments = Walk::new(scope, Feed::Comments, comments_from - OVERLAP);
        while let Some(page) = comments.page::<Comment>(scope).await? {
            self.record_comments(scope, &page).await?;
        }
        if after_gap {
            store.enqueue(&rechecks(repo, store.open_and_judged(repo).await?, began)).await?;
        }
        // A cursor never passes what GitHub has shown, whatever our own clock says. Nor does it
        // pass the poll before this one, so an item that one list leaves out is in the next.
        let last_poll = read(Cursor::Polled).await?;
        let reached = |walk: &Walk, from| (walk.since + OVERLAP).min(last_poll).max(from);
        let cursors = [
            (Cursor::Issues, reached(&issues, issues_from)),
            (Cursor::Comments, reached(&comments, comments_from)),
            (Cursor::Polled, began),
        ];
        store.move_cursors(repo, &cursors).await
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
