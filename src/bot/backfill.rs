//! Reads a repository's past: its issues, its CI comments and the pull requests that they are about.
//!
//! It never writes to GitHub. Each page is stored with its cursor, so an interrupted run resumes where it stopped.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::feeds::Walk;
use super::gather::Thread;
use super::record::{self, FRESH};
use super::{Later, Scope};
use crate::clock::{days, minutes, seconds};
use crate::github::Feed;
use crate::github::model::{Comment, Issue};
use crate::store::Cursor;

/// Closed issues are indexed back to this age.
const CLOSED_LATELY: SignedDuration = days(90);
/// The calls that one step takes, unless a pull request is very large.
const STEP_CALLS: u32 = 6;
const BEFORE_GITHUB: Timestamp = Timestamp::constant(1_000_000_000, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Issues,
    Comments,
    Pulls,
}

/// How a back-fill shares the rate limit and its worker.
pub struct Pace<'a> {
    /// After this many steps it makes way for other jobs.
    pub steps: usize,
    /// It leaves a fifth of the hourly allowance to live work.
    pub in_background: bool,
    /// Told of each step: the phase, and how much of it is done, from 0 to 1.
    pub progress: &'a (dyn Fn(Phase, f64) + Sync),
}

impl Pace<'_> {
    /// One slice of a job.
    pub(super) fn slice(in_background: bool) -> Self {
        Self { steps: 20, in_background, progress: &|_, _| () }
    }

    /// Fails with [`Later`] when it is time to stop. `resumable` says whether stopping here keeps what was gained.
    fn step(&mut self, scope: &Scope<'_>, phase: Phase, done: f64, resumable: bool) -> Result<()> {
        (self.progress)(phase, done.clamp(0.0, 1.0));
        let is_low = |limit: u32, left: u32| left < STEP_CALLS + if self.in_background { limit / 5 } else { 0 };
        if let Some(quota) = scope.client.quota().filter(|it| is_low(it.limit, it.remaining) && it.reset > scope.now())
        {
            return Err(Later::at(quota.reset + seconds(1)));
        }
        self.steps = self.steps.saturating_sub(1);
        if self.steps == 0 && resumable { Err(Later::at(scope.now())) } else { Ok(()) }
    }
}

/// Fills the index with all open and lately closed issues, unless that has been done. Returns when it was begun.
pub(super) async fn fill(scope: &Scope<'_>, pace: &mut Pace<'_>) -> Result<Timestamp> {
    let (store, repo) = (scope.store(), scope.repo.id);
    let began = store.cursor(repo, Cursor::FillBegan).await?.unwrap_or(scope.now());
    if store.cursor(repo, Cursor::Polled).await?.is_none() {
        store.move_cursors(repo, &[(Cursor::FillBegan, began)]).await?;
        drain(scope, pace, Feed::OpenIssues, Cursor::FillOpen, BEFORE_GITHUB).await?;
        drain(scope, pace, Feed::Issues, Cursor::FillRecent, began - CLOSED_LATELY).await?;
        let (issues, comments) = (began - minutes(10), began - FRESH);
        let cursors = [
            (Cursor::Polled, began),
            (Cursor::Issues, issues),
            (Cursor::Comments, comments),
            (Cursor::Commits, comments),
        ];
        store.move_cursors(repo, &cursors).await?;
    }
    Ok(began)
}

pub async fn run(scope: &Scope<'_>, since: Timestamp, pace: &mut Pace<'_>) -> Result<()> {
    let (store, repo) = (scope.store(), scope.repo.id);
    // A run that reaches no further back than the last one continues it.
    let since = match store.cursor(repo, Cursor::BackfillSince).await? {
        Some(earlier) if earlier <= since => earlier,
        _ => {
            let issues = if since < scope.now() - CLOSED_LATELY { since } else { scope.now() - minutes(10) };
            let issues = store.cursor(repo, Cursor::Issues).await?.map_or(issues, |polled| polled.min(issues));
            let cursors = [
                (Cursor::BackfillSince, since),
                (Cursor::BackfillIssues, issues),
                (Cursor::BackfillCommits, since),
                (Cursor::BackfillComments, since),
            ];
            store.move_cursors(repo, &cursors).await?;
            since
        }
    };
    fill(scope, pace).await?;
    drain(scope, pace, Feed::Issues, Cursor::BackfillIssues, since).await?;
    // Before the reports: a reverted pull request must never pass for a witness.
    let began = scope.now();
    scope.read_reverts(store.cursor(repo, Cursor::BackfillCommits).await?.unwrap_or(since)).await?;
    store.move_cursors(repo, &[(Cursor::BackfillCommits, began)]).await?;
    drain(scope, pace, Feed::Comments, Cursor::BackfillComments, since).await?;
    let unread = store.failed_pulls(repo, since, true).await?;
    for (done, &(number, _)) in unread.iter().enumerate() {
        if let Some(at) = scope.sources.buildbot.as_ref().map(|it| it.has_room_at()).filter(|at| *at > scope.now()) {
            return Err(Later::at(at + seconds(10)));
        }
        Thread::read_past(scope, number).await?;
        pace.step(scope, Phase::Pulls, (done + 1) as f64 / unread.len() as f64, true)?;
    }
    scope.vet_pins().await
}

/// Reads a feed to its end, from its cursor or else from `start`.
async fn drain(scope: &Scope<'_>, pace: &mut Pace<'_>, feed: Feed, cursor: Cursor, start: Timestamp) -> Result<()> {
    let (store, repo) = (scope.store(), scope.repo.id);
    let mut walk = Walk::new(scope, feed, store.cursor(repo, cursor).await?.unwrap_or(start));
    loop {
        let phase = if feed == Feed::Comments {
            let Some(comments) = walk.page::<Comment>(scope).await? else { return Ok(()) };
            let reports = comments.iter().filter(|comment| scope.is_report(comment));
            let reports: Vec<_> =
                reports.filter_map(|it| Some(record::new_report(it.thread()?, it, false, None))).collect();
            store.save_reports(repo, &reports).await?;
            Phase::Comments
        } else {
            let Some(listed) = walk.page::<Issue>(scope).await? else { return Ok(()) };
            scope.record_listed(&listed, None).await?;
            Phase::Issues
        };
        store.move_cursors(repo, &[(cursor, walk.since)]).await?;
        let share =
            walk.since.duration_since(start).div_duration_f64(scope.now().duration_since(start).max(seconds(1)));
        pace.step(scope, phase, share, walk.advanced)?;
    }
}
