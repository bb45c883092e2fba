//! Reads a repository's past: its issues, its CI comments, main's runs, the red jobs of its pull
//! requests, and their logs.
//!
//! It never writes to GitHub. Each page is stored with its cursor, so an interrupted run resumes
//! where it stopped.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::feeds::Walk;
use super::gather::Thread;
use super::record::LIVE;
use crate::clock::{days, minutes};
use crate::github::model::{Comment, Issue};
use crate::github::{self, Feed};
use crate::model::windows::LONGEST_QUEUE;
use crate::scope::{Pace, Phase, Scope};
use crate::store::Cursor;

/// Closed issues are indexed back to this age.
const CLOSED_LATELY: SignedDuration = days(90);
/// GitHub lists comments oldest first, and a failure is of use only with its log and its pull
/// request. So all of the last days is read first, and each further round reaches this many times
/// as far back.
const FIRST_ROUND: SignedDuration = days(3);
const ROUND_GROWTH: i32 = 10;
const BEFORE_GITHUB: Timestamp = Timestamp::constant(1_000_000_000, 0);

/// Fills the index with all open and lately closed issues, unless that has been done. Returns when
/// it was begun.
pub(super) async fn fill(scope: &Scope<'_>, pace: &mut Pace<'_>) -> Result<Timestamp> {
    let (store, repo) = (scope.store(), scope.repo.id);
    let began = store.cursor(repo, Cursor::FillBegan).await?.unwrap_or(scope.now());
    if store.cursor(repo, Cursor::Polled).await?.is_none() {
        store.move_cursors(repo, &[(Cursor::FillBegan, began)]).await?;
        drain(scope, pace, Feed::OpenIssues, Cursor::FillOpen, BEFORE_GITHUB).await?;
        drain(scope, pace, Feed::Issues, Cursor::FillRecent, began - CLOSED_LATELY).await?;
        let (issues, comments) = (began - minutes(10), began - LIVE);
        let cursors =
            [(Cursor::Polled, began), (Cursor::Issues, issues), (Cursor::Comments, comments)];
        store.move_cursors(repo, &cursors).await?;
    }
    Ok(began)
}

pub async fn run(scope: &mut Scope<'_>, since: Timestamp, pace: &mut Pace<'_>) -> Result<()> {
    let (store, repo) = (scope.store(), scope.repo.id);
    // A run that reaches no further back than the last one continues it.
    let since = match store.cursor(repo, Cursor::BackfillSince).await? {
        Some(earlier) if earlier <= since => earlier,
        _ => {
            let issues =
                if since < scope.now() - CLOSED_LATELY { since } else { scope.now() - minutes(10) };
            let issues = store.cursor(repo, Cursor::Issues).await?.unwrap_or(issues).min(issues);
            let round = since.max(scope.now() - FIRST_ROUND);
            let cursors = [
                (Cursor::BackfillSince, since),
                (Cursor::BackfillIssues, issues),
                (Cursor::BackfillRound, round),
                (Cursor::BackfillComments, round),
            ];
            store.move_cursors(repo, &cursors).await?;
            since
        }
    };
    fill(scope, pace).await?;
    drain(scope, pace, Feed::Issues, Cursor::BackfillIssues, since).await?;
    let mut round = store.cursor(repo, Cursor::BackfillRound).await?.unwrap_or(since);
    loop {
        let trouble = read_round(scope, round, pace).await?;
        // Only the last round's trouble counts, since it covers all that the earlier ones did.
        if round <= since {
            return trouble.map_or(Ok(()), Err);
        }
        let reach = scope.now().duration_since(round).max(FIRST_ROUND) * ROUND_GROWTH;
        // If only a few days would be left for another round, this one takes them too.
        round = if scope.now() - reach < since + FIRST_ROUND { since } else { scope.now() - reach };
        let cursors = [(Cursor::BackfillRound, round), (Cursor::BackfillComments, round)];
        store.move_cursors(repo, &cursors).await?;
    }
}

/// Reads all of CI since then. Returns the first trouble that held up nothing else.
async fn read_round(
    scope: &mut Scope<'_>,
    since: Timestamp,
    pace: &mut Pace<'_>,
) -> Result<Option<anyhow::Error>> {
    // Before the reports: a reverted pull request must never pass for a witness.
    scope.read_commits(since - LONGEST_QUEUE).await?;
    drain(scope, pace, Feed::Comments, Cursor::BackfillComments, since).await?;
    // LLVM's reports bring LLVM's profile.
    scope.reload().await?;
    let trouble = scope.backfill_ci(since, pace).await?;
    // Before the pull requests: a job's log gives the base that an earlier commit is compared with.
    scope.read_backlog(pace).await?;
    let unreadable = read_pulls(scope, since, pace).await?;
    if !scope.sources.watch.main {
        scope.poll_ci(None).await?;
    }
    scope.read_backlog(pace).await?;
    scope.vet_issues().await?;
    Ok(trouble.or(unreadable))
}

/// Reads the pull requests that have failed, newest first. One that GitHub does not show holds up
/// no other: its error is returned.
async fn read_pulls(
    scope: &Scope<'_>,
    since: Timestamp,
    pace: &mut Pace<'_>,
) -> Result<Option<anyhow::Error>> {
    let (unread, mut unreadable) =
        (scope.store().failed_pulls(scope.repo.id, since, true).await?, None);
    for (done, &(number, _)) in unread.iter().rev().enumerate() {
        match Thread::read_past(scope, number).await {
            Ok(()) => {
                pace.step(scope, Phase::Pulls, (done + 1) as f64 / unread.len() as f64, true)?
            }
            Err(error) if error.downcast_ref().is_some_and(github::Error::is_trouble) => {
                // In an outage this fails too, and we do not press on.
                scope.github().describe().await?;
                unreadable = Some(error);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(unreadable)
}

/// Reads a feed to its end, from its cursor or else from `start`.
async fn drain(
    scope: &Scope<'_>,
    pace: &mut Pace<'_>,
    feed: Feed,
    cursor: Cursor,
    start: Timestamp,
) -> Result<()> {
    let (store, repo) = (scope.store(), scope.repo.id);
    let mut walk = Walk::new(scope, feed, store.cursor(repo, cursor).await?.unwrap_or(start));
    loop {
        let phase = if feed == Feed::Comments {
            let Some(comments) = walk.page::<Comment>(scope).await? else { return Ok(()) };
            let reports = comments.iter().filter(|comment| scope.is_report(comment));
            let reports: Vec<_> = reports
                .filter_map(|it| Some(scope.new_report(it.thread()?, it, false, None)))
                .collect();
            store.save_reports(repo, &reports).await?;
            Phase::Comments
        } else {
            let Some(listed) = walk.page::<Issue>(scope).await? else { return Ok(()) };
            scope.record_listed(&listed, None).await?;
            Phase::Issues
        };
        store.move_cursors(repo, &[(cursor, walk.since)]).await?;
        let share = 1.0 - scope.share_since(start, walk.since);
        pace.step(scope, phase, share, walk.advanced)?;
    }
}
