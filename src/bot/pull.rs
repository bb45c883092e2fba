//! The job of one pull request, and so the only writer of its replies: gather, obey commands, judge, publish.

use anyhow::Result;

use super::commands::Order;
use super::gather::Thread;
use super::writer::Writer;
use super::{Bot, Case, Later, review};
use crate::github;
use crate::reply::{self, Marker, Stage};
use crate::settings::Mode;
use crate::store::{Lease, Outcome, Priority, Said};
use crate::text::fingerprint;
use crate::verdict::Verdict;

impl Bot {
    pub(super) async fn look_at_pull(&self, repo: u64, number: u64, lease: &Lease) -> Result<Outcome> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(Outcome::Done) };
        // Before the thread is read, so that it holds all that the writer of a command could see.
        let requests = scope.store().open_requests(repo, number).await?;
        scope.read_settings().await?;
        let Some(mut thread) = Thread::read(&mut scope, number).await? else { return Ok(Outcome::Done) };
        let writer = Writer { bot: self, scope: &scope, lease };
        let mut orders = Vec::new();
        for request in requests {
            orders.push(writer.accept(&mut thread, request, &orders).await?);
        }
        thread.is_asked = !orders.is_empty();
        let cases = thread.judge(&scope, scope.store()).await?;
        let due: Vec<_> = cases.iter().filter(|case| is_due(&thread, case.stage)).collect();
        review::note_doubts(&scope, &thread.dossier, &due).await?;

        let ripe: Vec<_> = due.iter().copied().filter(|case| !is_premature(&thread, case)).collect();
        writer.publish(&mut thread, &cases, &ripe, &orders).await?;
        // News that came while we judged found no doubts of ours to stir.
        for case in &due {
            let again = thread.dossier.case(scope.store(), case.stage, &scope.settings.profile, self.now()).await?;
            if again.verdict() != case.verdict() {
                thread.next_look = Some(self.after_burst());
            }
        }
        let follow_up = thread.next_look.filter(|_| !due.is_empty());
        Ok(follow_up.map_or(Outcome::Done, |at| Outcome::Again {
            at,
            priority: Some(Priority::Label),
            holds_from: None,
        }))
    }
}

fn must_wait(error: &anyhow::Error) -> bool {
    error.is::<Later>() || matches!(error.downcast_ref(), Some(github::Error::RateLimited { .. }))
}

/// Whether a stage has a reply, or a report that asks for one. Those that a back-fill read ask for none.
fn is_due(thread: &Thread, stage: Stage) -> bool {
    thread.own(&Marker::Verdict(stage)).is_some()
        || thread
            .dossier
            .reports
            .iter()
            .any(|report| report.live && report.failed() && Stage::of(&report.report.source) == stage)
}

/// One platform's failures do not clear a pull request while another's report is due.
fn is_premature(thread: &Thread, case: &Case) -> bool {
    thread.awaits_report && case.stage == Stage::Premerge && case.verdict() == Some(Verdict::Unrelated)
}

impl Writer<'_> {
    /// Writes the replies of the `due` cases, the answers and the label, in the order of their urgency.
    async fn publish(&self, thread: &mut Thread, cases: &[Case; 2], due: &[&Case], orders: &[Order]) -> Result<()> {
        let publishes = self.is_live() && !thread.dossier.pull.standing.muted;
        if self.is_live() {
            self.remove_doubles(thread).await?;
        }
        for case in due.iter().rev() {
            let text = self.record_verdict(thread, case).await?;
            if publishes {
                self.reply(thread, case, &text, orders.iter().any(Order::asks_for_reply)).await?;
            }
        }
        // A command that fails is tried again, and meanwhile holds up neither the next one nor the label.
        let mut obeyed = Ok(());
        for order in orders {
            match self.fulfil(thread, cases, order).await {
                Err(error) if !must_wait(&error) => obeyed = Err(error),
                other => other?,
            }
        }
        if publishes {
            // After the merge the label follows the second reply.
            self.label(thread, due.iter().rev().find_map(|case| case.verdict())).await?;
        }
        obeyed
    }

    pub fn is_live(&self) -> bool {
        self.bot.options.mode == Mode::Live && self.scope.settings.mode == Mode::Live
    }

    /// Stores a case's verdict, and returns the text of its reply.
    async fn record_verdict(&self, thread: &Thread, case: &Case) -> Result<String> {
        let text = match case.verdict() {
            Some(_) => reply::verdict(&case.judged, &self.scope.sources.wording(&self.scope.repo)),
            None => reply::withdrawn(thread.dossier.withdrawal(case.stage)),
        };
        let said = Said { merged: case.stage == Stage::Merged, verdict: case.verdict(), digest: fingerprint(&[&text]) };
        self.scope.store().save_said(self.scope.repo.id, thread.dossier.number, &said).await?;
        Ok(text)
    }
}
