//! From the store alone: the incidents that an issue tracks, the issues of an incident, and whether
//! a failure is back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use crate::bot::record::LIVE;
use crate::impact::Site;
use crate::incident::comments::with_comments;
use crate::incident::keys::{self, Key};
use crate::incident::summary::{RunRef, Summary};
use crate::incident::tracker::{Candidate, Flaw, Trackers, keys_of_issue};
use crate::incident::{IncidentKind, Likeness, pin};
use crate::model::windows::MEMORY;
use crate::model::{Failure, Issue, Run};
use crate::reply::{Miss, short_name};
use crate::scope::Scope;
use crate::store::{Coverage, Followed, HistoryQuery};

/// How many causes that merely share a key with an issue are compared with it.
const COMPARED: usize = 100;
/// One pull request can have brought a failure back by itself.
const PULLS_TO_COME_BACK: usize = 2;

pub struct Matches {
    pub incidents: Vec<Summary>,
    /// The nearest that it came to a match.
    pub miss: Miss,
    /// The causes whose very error it has, each with what it shows of an incident.
    exact: Vec<(Key, Failure, Summary)>,
}

/// Whether the issue is about this failure, open or not.
fn is_about(candidate: &Candidate) -> bool {
    candidate.tracks(Timestamp::MIN)
}

impl Scope<'_> {
    pub(super) async fn matches(&self, issue: &Issue) -> Result<Matches> {
        let (store, repo, since) = (self.store(), self.repo.id, self.now() - MEMORY);
        let (filed, issue_keys) =
            (store.causes_filed_in(repo, issue.number).await?, keys_of_issue(issue));
        let alike = store.causes_under(repo, &issue_keys, since).await?;
        let mut causes = store.causes_tracked_in(repo, issue.number).await?;
        causes.extend(filed.iter().map(|it| it.cause).chain(alike.into_iter().take(COMPARED)));

        let accounts = with_comments(std::slice::from_ref(issue));
        let trackers = Trackers::new(&accounts);
        let (mut ids, mut exact, mut near_miss) = (BTreeSet::new(), Vec::new(), None);
        for cause in causes {
            let Some((_, failure)) = store.example_of(repo, cause).await? else { continue };
            for part in store.incidents_of(repo, cause, since).await? {
                let builder = self.settings.profile.twin(&part.latest.source);
                if filed.iter().any(|it| it.rules_out(issue.number, cause, &builder)) {
                    continue;
                }
                let is_filed = filed.iter().any(|it| it.covers(cause, &builder));
                let candidate =
                    self.candidates(&trackers, &failure, &part).into_iter().max_by_key(is_about);
                if is_filed || candidate.as_ref().is_some_and(is_about) {
                    ids.insert(part.id);
                    let is_exact = |it: Candidate| {
                        it.fit.flaw.is_none() && it.fit.likeness >= Likeness::Symptom
                    };
                    if is_filed || candidate.is_some_and(is_exact) {
                        exact.push((cause, failure.clone(), part));
                    }
                } else if let Some(candidate) = candidate {
                    let miss = if candidate.fit.flaw == Some(Flaw::OtherSymptom) {
                        Miss::OtherError
                    } else {
                        Miss::TooLoose
                    };
                    near_miss = near_miss.or(Some(miss(short_name(&failure).into_owned())));
                }
            }
        }
        let mut incidents = Vec::new();
        for id in ids {
            incidents.extend(store.incident(repo, id).await?);
        }
        let miss = match pin::has_pin(&issue.body) {
            true if !issue.trusted => Miss::PinUntrusted,
            false if issue.body.contains("```alibi") => Miss::PinRefused,
            _ => near_miss.unwrap_or(if issue_keys.is_empty() {
                Miss::NamesNothing
            } else {
                Miss::NotSeen
            }),
        };
        Ok(Matches { incidents, miss, exact })
    }

    /// Every issue about what one cause shows of an incident, open or closed, by number.
    pub(super) async fn issues_about(
        &self,
        failure: &Failure,
        part: &Summary,
    ) -> Result<BTreeMap<u64, Issue>> {
        let (store, repo, source, cause) =
            (self.store(), self.repo.id, &part.latest.source, keys::cause(failure));
        let issues = with_comments(
            &store.issues(repo, &keys::of_trackers(source, failure), Timestamp::MAX).await?,
        );
        let (filed, builder) =
            (store.filed_for(repo, &[cause].into()).await?, self.settings.profile.twin(source));
        let trackers = Trackers::new(&issues);
        let by_text = self.candidates(&trackers, failure, part).into_iter().filter(is_about);
        let is_ruled_out = |number| filed.iter().any(|it| it.rules_out(number, cause, &builder));
        let by_text = by_text.map(|it| it.tracker.issue).filter(|it| !is_ruled_out(it.number));
        let by_filing = filed.iter().filter(|it| it.covers(cause, &builder)).map(|it| &it.issue);
        Ok(by_text.chain(by_filing).map(|issue| (issue.number, issue.clone())).collect())
    }

    fn candidates<'t>(
        &self,
        trackers: &'t Trackers<'t>,
        failure: &Failure,
        part: &Summary,
    ) -> Vec<Candidate<'t>> {
        let site = Site::new(&self.settings.profile, &part.latest.source, failure);
        trackers.candidates(&site, part.last_seen, part.first_seen < part.last_seen)
    }

    /// A run of the last day that had a closed issue's failure, on a tree from after the closing.
    /// Of several issues about it, only the last to be closed hears of that, and none while one
    /// is open.
    pub(super) async fn comeback<'m>(
        &self,
        issue: &Issue,
        matches: &'m Matches,
    ) -> Result<Option<(RunRef, &'m Summary)>> {
        let Some(closed) = issue.closed_at else { return Ok(None) };
        let is_news = |at: Timestamp| at > closed.max(self.now() - LIVE);
        for (cause, failure, part) in
            matches.exact.iter().filter(|(.., part)| is_news(part.last_seen))
        {
            let others = self.issues_about(failure, part).await?;
            if others.values().any(|other| other.is_open() || other.closed_at > Some(closed)) {
                continue;
            }
            let around = HistoryQuery {
                keys: [*cause].into(),
                since: closed.max(part.first_seen),
                until: Timestamp::MAX,
                at: self.now(),
                ..HistoryQuery::default()
            };
            let history = self.store().history(self.repo.id, &around).await?;
            let failed = history.failures.iter().flat_map(|it| &it.runs);
            let failed = failed.filter_map(|run| history.runs.get(run));
            let holds_the_fix = |run: &&Run| {
                history.position(run) > closed && part.builders.contains(&run.source.builder())
            };
            let (on_main, on_pulls): (Vec<_>, Vec<_>) =
                failed.filter(holds_the_fix).partition(|run| run.is_on_main());
            let hit_several = BTreeSet::from_iter(on_pulls.iter().map(|run| run.pull)).len()
                >= PULLS_TO_COME_BACK;
            let telling = on_main.into_iter().chain(on_pulls.into_iter().filter(|_| hit_several));
            if let Some(run) = telling
                .filter(|run| is_news(run.ended_at))
                .max_by_key(|run| (run.is_on_main(), run.ended_at))
            {
                return Ok(Some((RunRef::of(run), part)));
            }
        }
        Ok(None)
    }

    /// A break can turn out to hold more tests than were known when it was filed.
    pub(super) async fn extend_coverage(&self, number: u64, followed: &Followed) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let Some(id) = followed.incident else { return Ok(()) };
        let incident = store.incident(repo, id).await?.filter(|it| it.kind == IncidentKind::Break);
        let Some(incident) = incident else { return Ok(()) };
        let causes = store.causes_of(repo, incident.id).await?;
        store.cover(repo, number, &Coverage { causes, builder: None }).await
    }
}
