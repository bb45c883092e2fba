//! The job of one pull request, and so the only writer of its replies: gather, obey commands,
//! judge, publish.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};

use super::commands::Order;
use super::gather::{Thread, Trouble};
use super::record::LIVE;
use super::writer::Writer;
use super::{Bot, StageVerdict};
use crate::github;
use crate::queue::Later;
use crate::reply::{self, Marker, Stage, Withdrawal};
use crate::scope::Scope;
use crate::settings::{Mode, Unreported};
use crate::store::{Job, JobEnd, Lease, Priority, StoredVerdict, Task};
use crate::text::fingerprint;
use crate::verdict::{Gap, Verdict};

/// How long a reply waits for the logs of its runs. After that it says that they are being read.
const PATIENCE: Duration = Duration::from_secs(5);
/// After this many tries at the changed files, the reply goes out without them.
const TRIES_AT_FILES: u32 = 5;

impl Bot {
    pub(super) async fn look_at_pull(
        &self,
        repo: u64,
        number: u64,
        lease: &Lease,
    ) -> Result<JobEnd> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        // Before the thread is read, so that it holds all that the writer of a command could see.
        let requests = scope.store().open_requests(repo, number).await?;
        let has_replied = !scope.store().said(repo, number).await?.is_empty();
        let trouble = if lease.attempts <= TRIES_AT_FILES && !has_replied {
            Trouble::Fails
        } else {
            Trouble::IsAGap
        };
        let Some(mut thread) = Thread::read(&mut scope, number, trouble).await? else {
            return Ok(scope.pull_is_missing(number).await?.map_or(JobEnd::Done, JobEnd::again_at));
        };
        self.wait_for_logs(&scope, &thread).await?;
        thread.find_bases(&scope).await?;
        let writer = self.writer(&scope, lease);
        let mut orders = Vec::new();
        for request in requests {
            orders.push(writer.accept(&mut thread, request, &orders).await?);
        }
        let cases = thread.known.cases(scope.context()).await?;
        let has_news = writer.respond(&mut thread, &cases, &orders).await?;

        let mut jobs = Vec::new();
        if cases.iter().any(|case| case.verdict().is_some()) {
            // News may have come while we judged, and found no verdict of ours to review.
            jobs.push(Job::new(Task::Review { repo, number }, Priority::Label, self.now()));
        }
        if cases.iter().flat_map(|case| &case.judged).any(|judged| judged.watching) {
            scope
                .store()
                .ensure(Job::new(Task::Watch { repo }, Priority::Label, self.now()))
                .await?;
        }
        scope.store().enqueue(&jobs).await?;
        let follow_up = thread.next_look.filter(|_| has_news);
        Ok(follow_up.map_or(JobEnd::Done, |at| JobEnd::Again {
            at,
            priority: Some(Priority::Label),
            holds_from: None,
        }))
    }

    /// Logs are read by jobs of their own, so that a slow one holds up nothing.
    async fn wait_for_logs(&self, scope: &Scope<'_>, thread: &Thread) -> Result<()> {
        let (unread, repo) = (thread.unread_logs(), scope.repo.id);
        if unread.is_empty() {
            return Ok(());
        }
        let jobs = unread
            .iter()
            .map(|run| Job::new(Task::Log { repo, run: run.0 }, Priority::Reply, self.now()));
        scope.store().enqueue(&Vec::from_iter(jobs)).await?;
        self.wake();
        let began = Instant::now();
        while began.elapsed() < PATIENCE && scope.store().is_reading_logs(&unread).await? {
            // The pause grows, so that many replies that wait for slow logs do not keep the
            // database busy.
            sleep(Duration::from_millis(5) + began.elapsed() / 10).await;
        }
        Ok(())
    }
}

fn must_wait(error: &anyhow::Error) -> bool {
    error.is::<Later>() || matches!(error.downcast_ref(), Some(github::Error::RateLimited { .. }))
}

/// Whether a stage has a reply, or a failure that could get one. Those that a back-fill read get
/// none.
fn is_news(scope: &Scope<'_>, thread: &Thread, case: &StageVerdict) -> bool {
    let has_live_report = thread
        .known
        .failing_reports()
        .any(|(report, reported)| report.live && Stage::of(&reported.run) == case.stage);
    let has_live_job = case
        .alarms
        .iter()
        .any(|raised| raised.report.is_none() && raised.alarm.at > scope.now() - LIVE);
    let is_untold_culprit = case.stage == Stage::Merged && !thread.known.broke.is_empty();
    thread.own(&Marker::Verdict(case.stage)).is_some()
        || has_live_report
        || has_live_job
        || is_untold_culprit
}

/// Whether a case that has no reply yet gets one unasked.
fn earns_a_reply(scope: &Scope<'_>, case: &StageVerdict) -> bool {
    // The end of the run brings another look, and perhaps a report.
    if case.judged.iter().any(|judged| judged.gaps.contains(&Gap::JobsRunning))
        && case.alarms.iter().all(|it| it.report.is_none())
    {
        return false;
    }
    // An author sees a red cross anyway, so without a comment from CI only the news that it is not
    // theirs is worth a mail.
    case.alarms.iter().any(|raised| match scope.settings.runs_without_report {
        _ if raised.report.is_some() => true,
        _ if raised.stage() == Stage::Merged => {
            scope.settings.tell_culprits && case.verdict() == Some(Verdict::Related)
        }
        Unreported::Always => true,
        Unreported::Unrelated => case.verdict() == Some(Verdict::Unrelated),
        Unreported::Never => false,
    })
}

impl Writer<'_> {
    /// Says what is due. Returns whether any stage has a reply, or could get one.
    pub async fn respond(
        &self,
        thread: &mut Thread,
        cases: &[StageVerdict; 2],
        orders: &[Order],
    ) -> Result<bool> {
        let is_asked =
            orders.iter().any(Order::asks_for_reply) || !thread.known.pull.corrections.is_empty();
        let of_interest: Vec<_> = cases
            .iter()
            .filter(|case| is_asked && !case.alarms.is_empty() || is_news(self.scope, thread, case))
            .collect();
        self.publish(thread, cases, &of_interest, orders, is_asked).await?;
        Ok(!of_interest.is_empty())
    }

    /// Writes the replies, the answers and the label, in the order of their urgency.
    async fn publish(
        &self,
        thread: &mut Thread,
        cases: &[StageVerdict; 2],
        of_interest: &[&StageVerdict],
        orders: &[Order],
        is_asked: bool,
    ) -> Result<()> {
        let publishes = self.is_live() && !thread.known.pull.standing.muted;
        if self.is_live() {
            self.remove_doubles(thread).await?;
        }
        let is_news = of_interest.iter().any(|case| case.stage == Stage::Premerge);
        let awaits_rerun = self.seek_evidence(thread, &cases[0], is_news).await?;
        let mut label = None;
        // After the merge the label follows the second reply.
        for case in of_interest.iter().rev() {
            let text = self.record_verdict(thread, case).await?;
            if is_asked
                || thread.own(&Marker::Verdict(case.stage)).is_some()
                || earns_a_reply(self.scope, case) && !awaits_rerun
            {
                label = label.or(case.verdict());
                if publishes {
                    self.reply(thread, case, &text, orders.iter().any(Order::asks_for_reply))
                        .await?;
                }
            }
        }
        // A command that fails is tried again, and meanwhile holds up neither the next one nor the
        // label.
        let mut obeyed = Ok(());
        for order in orders {
            match self.fulfil(thread, cases, order).await {
                Err(error) if !must_wait(&error) => obeyed = Err(error),
                other => other?,
            }
        }
        if publishes {
            self.label(thread, label).await?;
        }
        obeyed
    }

    pub fn is_live(&self) -> bool {
        self.options.mode == Mode::Live && self.scope.settings.mode == Mode::Live
    }

    /// Stores a case's verdict, and returns the text of its reply.
    async fn record_verdict(&self, thread: &Thread, case: &StageVerdict) -> Result<String> {
        let text = match case.verdict() {
            Some(_) => reply::verdict(&case.judged, &self.scope.sources.wording(&self.scope.repo)),
            None => reply::withdrawn(match thread.known.withdrawal(case.stage) {
                // The Action knows nothing of the failures of earlier commits.
                Withdrawal::Deleted if self.is_action() && case.stage == Stage::Premerge => {
                    Withdrawal::NewPush
                }
                why => why,
            }),
        };
        let said = StoredVerdict {
            merged: case.stage == Stage::Merged,
            verdict: case.verdict(),
            digest: fingerprint(&[&text]),
        };
        self.scope.store().save_said(self.scope.repo.id, thread.known.number, &said).await?;
        Ok(text)
    }
}
