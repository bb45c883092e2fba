//! `/alibi related` and `/alibi unrelated`. A correction never covers a failure that came after it
//! was written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::select::{Selection, select};
use super::{Asker, Step};
use crate::bot::KnownPull;
use crate::bot::alarms::PullAlarm;
use crate::bot::gather::Thread;
use crate::bot::record::Edit;
use crate::bot::writer::Writer;
use crate::command;
use crate::github::Optional;
use crate::github::model::Role;
use crate::model::{Correction, subject};
use crate::reply::{self, Answer};
use crate::store::Request;
use crate::verdict::Verdict;

/// A pull request keeps this many of its latest corrections.
const KEPT: usize = 50;

impl Writer<'_> {
    /// `words` are what follows the command and its issue: perhaps a builder or a test, and then
    /// the reason.
    pub(super) async fn overrule(
        &self,
        thread: &mut Thread,
        request: &Request,
        asker: Asker,
        related: bool,
        issue: Option<u64>,
        words: &str,
    ) -> Result<Step> {
        let alarms = shown_when_written(&thread.known, request);
        let shown = || {
            alarms.iter().flat_map(|raised| {
                raised.alarm.failures.iter().map(move |shown| (&raised.alarm.run.source, shown))
            })
        };
        if shown().next().is_none() {
            return Ok(Step::Say(Answer::NothingToCorrect));
        }
        let (named, reason) =
            match select(words, shown().map(|(source, shown)| (source, &shown.failure))) {
                Selection::Nearly { word, meant } => {
                    return Ok(Step::Say(Answer::NoSuchFailure { word, meant }));
                }
                Selection::Named { name, rest } => (Some(name), rest),
                Selection::All => (None, words),
            };
        let (issue, reason) = match issue {
            None if named.is_some() && !related => command::issue_and_reason(reason),
            _ => (issue, reason.to_owned()),
        };
        if let Some(number) = issue {
            let found = self.scope.github().issue(number).await.optional()?;
            match found.filter(|it| it.pull_request.is_none()) {
                Some(issue) => self.scope.record_issue(&issue, Edit::default()).await?,
                None => return Ok(Step::Say(Answer::NoSuchIssue(number))),
            }
        }
        let covered: Vec<_> = shown()
            .filter(|(source, shown)| {
                named.as_ref().is_none_or(|it| it.means(source, &shown.failure))
            })
            .collect();
        let builders = covered
            .iter()
            .map(|(source, _)| source.builder())
            .filter(|_| named.as_ref().is_some_and(|it| it.is_a_builder));
        let subjects = BTreeSet::from_iter(covered.iter().map(|(_, it)| subject(&it.failure)));
        let correction = Correction {
            by: request.author.clone(),
            at: Some(request.at),
            related,
            triager: asker.role >= Role::Triager,
            issue,
            reason,
            comment_id: Some(request.comment),
            covers: Some(subjects.into_iter().collect()),
            occurrences: covered.iter().map(|(_, shown)| shown.id).collect(),
            builders: BTreeSet::from_iter(builders).into_iter().collect(),
        };

        // An earlier run of this job may have stored it already.
        thread.known.pull.corrections.retain(|known| known.comment_id != Some(request.comment));
        let clears_all = named.is_none() && !related && correction.triager;
        let step = match () {
            () if !correction.decides() => Step::Say(Answer::Claimed),
            () if clears_all && covered.len() > 1 => self.account_for(thread, &correction).await?,
            () => Step::Acknowledge,
        };
        let corrections = &mut thread.known.pull.corrections;
        corrections.push(correction);
        corrections.sort_by_key(|correction| correction.comment_id);
        corrections.drain(..corrections.len().saturating_sub(KEPT));
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        store.save_corrections(self.lease, repo, request.pull, corrections).await?;
        thread.wake_reports(self.scope).await?;
        Ok(step)
    }

    /// Whoever clears everything may have had only one failure in mind, so those that looked
    /// related are named.
    async fn account_for(&self, thread: &Thread, correction: &Correction) -> Result<Step> {
        let mut covered = Vec::new();
        for judged in
            thread.known.cases(self.scope.context()).await?.into_iter().flat_map(|case| case.judged)
        {
            let rulings = judged.failures.iter().filter(|it| {
                correction.applies_to(it.id, &it.failure, &judged.run.source, judged.at)
            });
            covered.extend(rulings.map(|it| reply::Covered {
                failure: reply::short_name(&it.failure).into_owned(),
                source: judged.run.source.clone(),
                was_related: it.verdict == Verdict::Related,
            }));
        }
        covered.sort_by_key(|it| !it.was_related);
        Ok(if covered.iter().any(|it| it.was_related) {
            Step::Say(Answer::ClearedAll(covered))
        } else {
            Step::Acknowledge
        })
    }
}

/// The alarms that the pull request showed when the request was written: before the merge, each
/// job's latest.
fn shown_when_written(known: &KnownPull, request: &Request) -> Vec<PullAlarm> {
    let was_earlier =
        |at, comment| at < request.at || at == request.at && comment < request.comment;
    let mut shown = BTreeMap::new();
    for raised in known.alarms().into_iter().chain(known.untold()) {
        let (run, report) = (&raised.alarm.run, raised.report.as_ref());
        let told = report.map_or((raised.alarm.at, 0), |report| {
            (report.at.max(raised.alarm.at), report.comment)
        });
        let had_passed = known.reports.iter().any(|later| {
            !later.failed
                && later.source == run.source
                && later.at > told.0
                && was_earlier(later.at, later.comment)
        });
        if was_earlier(told.0, told.1) && !had_passed {
            shown.insert(
                (run.source.builder(), report.filter(|_| run.is_on_main()).map(|it| it.comment)),
                raised,
            );
        }
    }
    shown.into_values().collect()
}
