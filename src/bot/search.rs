//! For `check` without a database: finds the issues and pull requests that name the same failures,
//! with as few searches as GitHub allows without a token.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexSet;

use super::StageVerdict;
use super::gather::{Thread, Trouble};
use crate::github::model::Issue;
use crate::github::{self, Search};
use crate::model::{Failure, Identity, Kind};
use crate::scope::Scope;
use crate::text::{file_name, head, same_login};
use crate::verdict::FailureVerdict;

/// At most three searches for each and one for reverts stay within ten a minute.
pub const FAILURES: usize = 3;
const ISSUES: usize = 50;
const CANDIDATES: usize = 20;
/// Reading one takes three to six of the sixty calls of an hour.
const THREADS: usize = 5;
/// With fewer calls left no further thread is read, so that the verdict itself can be finished.
const SPARE_CALLS: u32 = 10;
/// GitHub refuses a query of more than 256 characters.
const PHRASE_BYTES: usize = 120;

/// What the searches left out.
#[derive(Default)]
pub struct Shortfall {
    /// Failures beyond [`FAILURES`].
    pub unsearched: usize,
    /// What ended the searches early.
    pub error: Option<github::Error>,
}

/// Stores the issues and the other pull requests that name the failures of `cases`.
pub async fn learn(
    scope: &mut Scope<'_>,
    thread: &Thread,
    cases: &[StageVerdict],
) -> Result<Shortfall> {
    let judged = cases.iter().rev().flat_map(|case| &case.judged);
    let mut rulings: Vec<_> = judged.flat_map(|judged| &judged.failures).collect();
    rulings.sort_by_key(|ruling| Reverse(ruling.verdict));
    let mut known = BTreeSet::new();
    let wanted: Vec<_> = (rulings.into_iter())
        .filter_map(|ruling| Some((phrase(&ruling.failure)?, ruling)))
        .filter(|(phrase, _)| known.insert(phrase.clone()))
        .collect();
    let (searched, rest) = wanted.split_at(wanted.len().min(FAILURES));
    let error =
        search(scope, thread, searched).await.err().map(anyhow::Error::downcast).transpose()?;
    Ok(Shortfall { unsearched: rest.len(), error })
}

async fn search(
    scope: &mut Scope<'_>,
    thread: &Thread,
    wanted: &[(String, &FailureVerdict)],
) -> Result<()> {
    let families =
        BTreeSet::from_iter(wanted.iter().filter_map(|(_, ruling)| family_phrase(&ruling.failure)));
    for phrase in wanted.iter().map(|(phrase, _)| phrase).chain(&families) {
        let issues = scope.github().search(Search::Issues(phrase), ISSUES).await?;
        scope.record_listed(&issues, None).await?;
    }
    let mut found = Vec::new();
    // No witness can change a verdict that rests on the diff alone.
    for (phrase, _) in wanted.iter().filter(|(_, ruling)| !ruling.is_out_of_reach()) {
        found.push(scope.github().search(Search::PullComments(phrase), CANDIDATES).await?);
    }
    let witnesses = choose(found, &thread.pull.issue);
    if !witnesses.is_empty() {
        // Before their reports are read: a reverted pull request must never pass for a witness.
        let reverts = scope.github().search(Search::MergedNaming(&witnesses), ISSUES).await?;
        scope.record_listed(&reverts, None).await?;
    }
    for number in witnesses {
        if let Some(quota) = scope.client.quota().filter(|quota| quota.remaining < SPARE_CALLS) {
            return Err(
                github::Error::RateLimited { retry_after: None, reset: Some(quota.reset) }.into()
            );
        }
        Thread::read(scope, number, Trouble::IsAGap).await?;
    }
    scope.vet_issues().await
}

/// The pull requests most likely to be witnesses: of each search in turn, other authors' and older
/// ones first.
fn choose(found: Vec<Vec<Issue>>, ours: &Issue) -> Vec<u64> {
    let mut ranked = Vec::new();
    for mut pulls in found {
        pulls.retain(|pull| pull.number != ours.number);
        pulls.sort_by_key(|pull| {
            let after_our_merge =
                ours.closed_at.is_some_and(|closed| pull.created_at > Some(closed));
            (after_our_merge, same_login(&pull.user.login, &ours.user.login))
        });
        ranked.extend(pulls.into_iter().map(|pull| pull.number).enumerate());
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let numbers = IndexSet::<u64>::from_iter(ranked.into_iter().map(|(_, number)| number));
    numbers.into_iter().take(THREADS).collect()
}

/// A flaky link error hits another target and symbol each time, so its issue shares only the
/// linker's words with it.
fn family_phrase(failure: &Failure) -> Option<String> {
    let family = failure.symptom.as_ref().filter(|_| failure.kind != Kind::Test)?.family()?;
    Some(family.replacen(": ", ": error: ", 1))
}

/// The words that both CI and people use for a failure.
fn phrase(failure: &Failure) -> Option<String> {
    let symptom = failure.symptom.as_ref();
    let phrase = match (&failure.identity, &failure.case) {
        (Identity::Test { .. }, Some(case)) => {
            case.split('/').rfind(|part| part.parse::<u64>().is_err())?
        }
        // A missing symbol fails whichever target links first.
        _ if failure.kind == Kind::Link && !failure.symbols.is_empty() => {
            failure.symbols.first()?
        }
        (
            Identity::Test { path, .. } | Identity::Shard { path, .. } | Identity::Target(path),
            _,
        ) => file_name(path),
        (Identity::Step, _) => &symptom.filter(|symptom| symptom.distinctive)?.line,
    };
    let cut = head(phrase, PHRASE_BYTES);
    // Half a word matches nothing.
    let whole =
        if cut.len() < phrase.len() { cut.trim_end_matches(char::is_alphanumeric) } else { cut };
    whole.contains(char::is_alphanumeric).then(|| whole.to_owned())
}
