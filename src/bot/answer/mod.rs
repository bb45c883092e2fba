//! Answers one event from inside a workflow: a check from a cold start, and then the App's own
//! publishing.
//!
//! Nothing is kept between two runs. What the App has in its database is read from the thread:
//! our replies by their marker, author and seal, and corrections and mutes from people's commands.

mod event;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use tokio::sync::Mutex;

use super::check::{self, Wanted};
use super::gather::Thread;
use super::writer::Writer;
use super::{Options, StageVerdict};
use crate::clock::{hours, seconds};
use crate::command::Command;
use crate::github::event::{Action, Happening};
use crate::github::model::{Comment, Pull};
use crate::queue::Queue;
use crate::reply::{Marker, Stage, seal};
use crate::scope::Scope;
use crate::settings::Mode;
use crate::store::{Job, Lane, Lease, Notified, Opening, Priority, Request, Task};
use crate::text::same_login;

/// The login of every workflow's token.
const LOGIN: &str = "github-actions[bot]";
/// All calls for one event, of the 1,000 that a repository's workflows have in an hour.
const CALLS: u32 = 100;
/// The part of them that is kept for the reply, the answers and the label.
const FOR_PUBLISHING: u32 = 15;
/// GitHub keeps one run waiting in a concurrency group, and cancels the others. So a question up to
/// this age is answered by whichever run finds it unanswered.
const UNANSWERED: SignedDuration = hours(1);
const ANSWERS_AT_ONCE: usize = 3;
const ANSWERS_AN_HOUR: usize = 20;
/// Longer than any job of Actions. Nobody else has this store.
const LEASE: Duration = Duration::from_secs(24 * 3600);

pub struct Answered {
    pub number: u64,
    /// The stage before the merge first.
    pub cases: [StageVerdict; 2],
}

/// `None` if the event needs no answer.
pub async fn answer(
    scope: &mut Scope<'_>,
    event: &Happening,
    mode: Mode,
) -> Result<Option<Answered>> {
    scope.client.limit_calls(CALLS - FOR_PUBLISHING);
    let Some(number) = event::pull_to_answer(scope, event).await? else { return Ok(None) };
    let (lease, wanted) = (lease(scope, number).await?, Wanted::Pull(number));
    let options = Options {
        mode,
        public_url: None,
        write_interval: seconds(1),
        poll: None,
        backfill: SignedDuration::ZERO,
        retention: SignedDuration::ZERO,
        lease: LEASE,
    };
    let queue = Queue::new(scope.store().clone(), scope.sources.clock.clone(), LEASE);
    let filing = Mutex::default();

    let mut thread = check::read_thread(scope, &wanted).await?;
    // Or a reply that still holds would be withdrawn.
    let is_blind = thread.known.pull.checks.are_unavailable && thread.known.alarms().is_empty();
    ensure!(!is_blind, "GitHub did not give the jobs of pull request {number}");
    let requests = read_comments(scope, &mut thread, event).await?;
    check::read_logs(scope, &mut thread, &wanted).await?;
    let writer = Writer { options: &options, queue: &queue, filing: &filing, scope, lease: &lease };
    writer.restore_standing(&mut thread).await?;
    writer.recall(&mut thread, &requests).await?;
    let research = check::research(scope, &mut thread, &wanted, None).await?;

    scope.client.limit_calls(CALLS);
    let writer = Writer { options: &options, queue: &queue, filing: &filing, scope, lease: &lease };
    let mut orders = Vec::new();
    for request in to_answer(scope, &thread, requests, event) {
        orders.push(writer.accept_recalled(&mut thread, request, &orders).await?);
    }
    let cases = check::judge(scope, &thread.known, &wanted, None, &research).await?;
    let stood = thread.ours.len();
    writer.respond(&mut thread, &cases, &orders).await?;
    writer.give_way(number, &thread.ours[stood..]).await?;
    Ok(Some(Answered { number, cases }))
}

/// Every write is made under the lease of its pull request's job.
async fn lease(scope: &Scope<'_>, number: u64) -> Result<Lease> {
    // The pace of writes is kept by installation, and a workflow's token has none.
    scope.store().add_installation(0, 0).await?;
    let job = Job::new(Task::Pull { repo: scope.repo.id, number }, Priority::Reply, scope.now());
    scope.store().enqueue(&[job]).await?;
    let opening = Opening { lane: Lane::Pulls, except: BTreeSet::new() };
    let lease = scope.store().claim(&opening, LEASE).await?;
    lease.context("cannot lease the job")
}

/// The marker of a comment that the Action wrote on this thread.
fn own_marker(scope: &Scope<'_>, number: u64, comment: &Comment) -> Option<Marker> {
    let is_ours = same_login(&comment.user.login, LOGIN)
        && seal::is_sealed(scope.repo.id, number, &comment.body);
    Marker::of(&comment.body).filter(|_| is_ours)
}

/// The label of a verdict that the pull request has.
fn label_on(scope: &Scope<'_>, pull: &Pull) -> Option<String> {
    let labels = &scope.settings.labels;
    let is_present = |name: &&String| {
        pull.issue.labels.iter().any(|label| label.name.to_lowercase() == name.to_lowercase())
    };
    labels.unrelated.iter().chain(&labels.related).find(is_present).cloned()
}

/// Finds our comments, and returns people's commands, oldest first.
async fn read_comments(
    scope: &Scope<'_>,
    thread: &mut Thread,
    event: &Happening,
) -> Result<Vec<Request>> {
    let number = thread.known.number;
    let matters = |comment: &Comment| {
        own_marker(scope, number, comment).is_some() || scope.request(number, comment).is_some()
    };
    let mut comments = scope.github().comments(number, matters).await?;
    // GitHub's lists lag behind its events.
    if let Some(new) = new_comment(event).filter(|new| comments.iter().all(|it| it.id != new.id)) {
        comments.push(new.clone());
    }
    for comment in &comments {
        // A later one with the same marker is some workflow's copy of ours.
        let marker = own_marker(scope, number, comment).filter(|it| thread.own(it).is_none());
        thread.ours.extend(marker.map(|marker| (marker, comment.clone())));
    }
    Ok(comments.iter().filter_map(|comment| scope.request(number, comment)).collect())
}

fn new_comment(event: &Happening) -> Option<&Comment> {
    match event {
        Happening::Comment { action: Action::Created, comment, .. } => Some(comment),
        _ => None,
    }
}

/// The event's own request, and recent questions whose run was cancelled.
fn to_answer(
    scope: &Scope<'_>,
    thread: &Thread,
    mut requests: Vec<Request>,
    event: &Happening,
) -> Vec<Request> {
    let since = scope.now() - UNANSWERED;
    let has_reply = thread.ours.iter().any(|(marker, _)| matches!(marker, Marker::Verdict(_)));
    // These would get a reaction, which does not show in the thread's list.
    let may_be_done = |command: &Command| match command {
        Command::Related { .. } | Command::Unrelated { .. } => true,
        Command::Mute | Command::Unmute => true,
        Command::Judge => has_reply,
        _ => false,
    };
    requests.retain(|request| {
        let is_of_event = new_comment(event).is_some_and(|it| it.id == request.comment);
        let is_left_over = request.at > since && !request.commands.iter().any(may_be_done);
        (is_of_event || is_left_over) && thread.own(&Marker::Answer(request.comment)).is_none()
    });
    let answers = thread.ours.iter().filter(|(marker, comment)| {
        matches!(marker, Marker::Answer(_)) && comment.created_at > scope.now() - hours(1)
    });
    let room = ANSWERS_AN_HOUR.saturating_sub(answers.count()).min(ANSWERS_AT_ONCE);
    requests.split_off(requests.len().saturating_sub(room))
}

impl Writer<'_> {
    /// Works out what earlier runs have told the pull request.
    async fn restore_standing(&self, thread: &mut Thread) -> Result<()> {
        let notified =
            |stage| -> Option<Notified> { seal::state(&thread.own(&Marker::Verdict(stage))?.body) };
        let (premerge, merged) = (notified(Stage::Premerge), notified(Stage::Merged));
        let verdict = merged.iter().chain(&premerge).find_map(|it| it.verdict);
        let given = verdict.and_then(|verdict| self.scope.settings.labels.of(verdict));
        let label = label_on(self.scope, &thread.pull).or(given.map(str::to_owned));
        let corrections = thread.ours.iter().filter_map(|(marker, _)| match marker {
            Marker::Correction(count) => Some(*count),
            _ => None,
        });
        let corrections_posted = corrections.max().unwrap_or(0);
        self.save(thread, |standing| {
            standing.premerge = premerge.unwrap_or_default();
            standing.merged = merged.unwrap_or_default();
            standing.label = label;
            standing.corrections_posted = corrections_posted;
        })
        .await
    }

    /// Deletes what we have just posted if another run posted it first. A fork's runs and its
    /// comments cannot share a concurrency group, since those runs name no pull request.
    async fn give_way(&self, number: u64, posted: &[(Marker, Comment)]) -> Result<()> {
        if posted.is_empty() {
            return Ok(());
        }
        let marker_of = |comment: &Comment| own_marker(self.scope, number, comment);
        let all = self.scope.github().comments(number, |it| marker_of(it).is_some()).await?;
        for (marker, ours) in posted {
            if all.iter().any(|it| it.id < ours.id && marker_of(it).as_ref() == Some(marker)) {
                self.turn(Priority::Correction).await?.delete_comment(ours.id).await?;
            }
        }
        Ok(())
    }
}
