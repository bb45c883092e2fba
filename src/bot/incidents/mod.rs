//! Brings incidents up to date with the news, and decides whose verdicts to look at again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::incident_jobs::{Audience, Untold};
use super::record::LIVE;
use super::{Bot, Sources};
use crate::impact::Site;
use crate::incident::comments::with_comments;
use crate::incident::keys::{self, Key};
use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::Summary;
use crate::incident::tracker::Trackers;
use crate::incident::{self, IncidentId, IncidentKind, Index};
use crate::model::windows::{HINDSIGHT, MEMORY, OUTAGE_GAP, RUNS_TO_PROVE};
use crate::model::{Failure, History, Issue, Recurrence, Run, Source};
use crate::profile::Profile;
use crate::store::{
    FiledCause, HistoryQuery, IncidentChange, Job, JobEnd, Priority, Store, StoredRepo, Task,
};
use crate::verdict::Verdict;

/// How many keys one step takes.
const BATCH: u32 = 250;

impl Bot {
    pub(super) async fn update_incidents(&self, repo: u64) -> Result<JobEnd> {
        let Some(repo) = self.sources.store.repo(repo).await? else { return Ok(JobEnd::Done) };
        let has_more = take_news(&self.sources, &repo).await?;
        Ok(if has_more { JobEnd::again_at(self.now()) } else { JobEnd::Done })
    }
}

/// Deals with some of the news. Returns whether more may be left.
pub async fn take_news(sources: &Sources, repo: &StoredRepo) -> Result<bool> {
    let (store, now, settings) = (&sources.store, sources.clock.now(), sources.settings(repo));
    let news = store.news(repo.id, BATCH).await?;
    let mut to_review: BTreeSet<_> =
        news.iter().filter(|it| !it.is_only_runs).map(|it| it.key).collect();
    let mut causes = store.causes_under(repo.id, &to_review, now - MEMORY).await?;
    causes.extend(news.iter().filter(|it| it.is_only_runs).map(|it| it.key));
    let mut updates = Vec::new();
    for (run, failures) in by_latest_run(store, repo.id, causes, now - MEMORY).await? {
        // Only the default branch has stored incidents, which would show what has changed.
        if run.line.is_some() {
            to_review.extend(failures.iter().flat_map(keys::of_failure));
        }
        updates.extend(work_out(store, repo.id, &settings.profile, &run, failures, now).await?);
    }
    let unsettled = updates.iter().filter(|update| update.may_change_a_verdict());
    to_review.extend(unsettled.flat_map(|update| keys::of_failure(&update.failure)));
    // An excuse that no longer holds is the worst thing to leave standing, so the excused go first.
    let mut reviews = BTreeMap::new();
    for (number, verdict) in store.verdicts_under(repo.id, &to_review, now - HINDSIGHT).await? {
        reviews.entry(number).or_insert(if verdict == Verdict::Unrelated {
            Priority::Correction
        } else {
            Priority::Hindsight
        });
    }
    let review =
        |(number, priority)| Job::new(Task::Review { repo: repo.id, number }, priority, now);
    // Once the incidents are saved they no longer show what changed, so the reviews are queued
    // first.
    store.enqueue(&Vec::from_iter(reviews.into_iter().map(review))).await?;
    let changed = updates.iter().filter(|update| update.before != update.parts);
    store
        .save_incidents(repo.id, now - MEMORY, &Vec::from_iter(changed.map(Update::change)))
        .await?;
    let mut jobs = Vec::new();
    for Update { cause, parts, audience, .. } in updates {
        jobs.extend(audience.jobs(store, repo.id, &settings, (cause, &parts), now).await?);
    }
    store.enqueue(&jobs).await?;
    store.close_news(repo.id, &news).await?;
    Ok(news.len() == BATCH as usize)
}

/// What one cause shows of its incidents: as stored, and now.
struct Update {
    cause: Key,
    /// Its latest occurrence.
    failure: Failure,
    before: Vec<Summary>,
    parts: Vec<Summary>,
    audience: Audience,
}

impl Update {
    fn change(&self) -> IncidentChange<'_> {
        IncidentChange {
            cause: self.cause,
            parts: &self.parts,
            moved: moved(&self.before, &self.parts),
        }
    }

    fn may_change_a_verdict(&self) -> bool {
        let is_settled = |part: &Summary| {
            self.before
                .iter()
                .any(|known| known == part && part.fixed.is_some() || is_routine(known, part))
        };
        self.before.len() != self.parts.len() || !self.parts.iter().all(is_settled)
    }
}

/// The latest failure of each cause that has occurred since then. Tests that fail together have one
/// history, so they come together, with their run.
async fn by_latest_run(
    store: &Store,
    repo: u64,
    causes: BTreeSet<Key>,
    since: Timestamp,
) -> Result<Vec<(Run, Vec<Failure>)>> {
    let mut by_run = BTreeMap::new();
    for cause in causes {
        if let Some((run, failure)) =
            store.example_of(repo, cause).await?.filter(|(run, _)| run.ended_at >= since)
        {
            by_run.entry(run.id).or_insert_with(|| (run, Vec::new())).1.push(failure);
        }
    }
    Ok(by_run.into_values().collect())
}

/// Works out anew the incidents of some causes, given as their failures in one run.
async fn work_out(
    store: &Store,
    repo: u64,
    profile: &Profile,
    run: &Run,
    failures: Vec<Failure>,
    now: Timestamp,
) -> Result<Vec<Update>> {
    let (causes, since) = (BTreeSet::from_iter(failures.iter().map(keys::cause)), now - MEMORY);
    // One sick worker among several is well again only when it has passed itself.
    let may_be_an_outage = failures.iter().any(|failure| nature(failure) == Nature::MayBeMachine);
    let around = HistoryQuery {
        keys: failures.iter().flat_map(keys::of_matches).collect(),
        since,
        until: Timestamp::MAX,
        at: now,
        moments: Vec::from_iter(
            may_be_an_outage.then(|| (profile.twin(&run.source), run.ended_at)),
        ),
        tail: if may_be_an_outage { OUTAGE_GAP } else { SignedDuration::ZERO },
        ..HistoryQuery::default()
    };
    let history = store.history(repo, &around).await?;
    let issues =
        with_comments(&store.issues(repo, &tracker_keys(&history, &causes), Timestamp::MAX).await?);
    let filed = store.filed_for(repo, &causes).await?;
    let mut updates = updates(history, &issues, &filed, profile, run, failures, now);
    for update in &mut updates {
        update.before = store.incidents_of(repo, update.cause, since).await?;
    }
    Ok(updates)
}

fn tracker_keys(history: &History, causes: &BTreeSet<Key>) -> BTreeSet<Key> {
    let mut wanted = BTreeSet::new();
    for Recurrence { failure, runs, .. } in &history.failures {
        if !causes.contains(&keys::cause(failure)) {
            continue;
        }
        let mut sources = Vec::new();
        for source in runs.iter().rev().filter_map(|run| Some(&history.runs.get(run)?.source)) {
            if !sources.iter().any(|known: &&Source| known.is_same_builder(source)) {
                sources.push(source);
            }
        }
        wanted.extend(sources.into_iter().flat_map(|source| keys::of_trackers(source, failure)));
    }
    wanted
}

/// The caller fills in `before`.
fn updates(
    mut history: History,
    issues: &[Issue],
    filed: &[FiledCause],
    profile: &Profile,
    run: &Run,
    failures: Vec<Failure>,
    now: Timestamp,
) -> Vec<Update> {
    history.add_reported_commits();
    let (index, trackers) = (Index::new(&history, profile), Trackers::new(issues));
    let update = |failure: Failure| {
        let cause = keys::cause(&failure);
        let (mut parts, mut audience) =
            summaries(&index, &trackers, &Site::new(profile, &run.source, &failure), now);
        for part in &mut parts {
            let builder = profile.twin(&part.latest.source);
            let ours = || filed.iter().filter(|it| it.covers(cause, &builder)).map(|it| &it.issue);
            let was_open =
                |issue: &&Issue| issue.closed_at.is_none_or(|closed| closed > part.first_seen);
            part.issue
                .take_if(|issue| filed.iter().any(|it| it.rules_out(*issue, cause, &builder)));
            part.issue = part.issue.or(ours().find(was_open).map(|issue| issue.number));
            let alike = trackers.candidates(
                &Site::new(profile, &part.latest.source, &failure),
                part.last_seen,
                true,
            );
            alike
                .iter()
                .map(|it| it.tracker.issue)
                .chain(ours())
                .for_each(|issue| audience.add_issue(issue, part, now));
        }
        Update { cause, failure, before: Vec::new(), parts, audience }
    };
    failures.into_iter().map(update).collect()
}

fn summaries(
    index: &Index,
    trackers: &Trackers,
    site: &Site,
    now: Timestamp,
) -> (Vec<Summary>, Audience) {
    let (mut parts, mut culprits) = (Vec::new(), Vec::new());
    for incident in incident::incidents(index, site, &index.hits(site.failure)) {
        let Some(part) = Summary::of(&incident, index, site, trackers) else { continue };
        let was_told = |pull: u64| incident.on_main().any(|hit| hit.run.shown_to() == Some(pull));
        let is_news = incident.on_main().any(|hit| hit.run.ended_at > now - LIVE);
        let culprit = incident.culprit().and_then(|commit| commit.change.number);
        if let Some(pull) = culprit.filter(|&pull| is_news && !was_told(pull)) {
            culprits
                .push(Untold { pull, runs: incident.streaks().map(|it| it.first().id).collect() });
        }
        parts.push(part);
    }
    parts.sort_by_key(|part| part.id);
    (parts, Audience::of_culprits(culprits))
}

/// One more victim or red build of a break or an outage that is well known changes nobody's
/// verdict.
fn is_routine(before: &Summary, now: &Summary) -> bool {
    let gist = |it: &'_ Summary| {
        (
            it.id,
            it.kind,
            it.issue,
            it.fixed.clone(),
            it.culprit.clone(),
            it.range.clone(),
            it.is_outside,
            it.builders.clone(),
        )
    };
    let is_well_known = matches!(before.kind, IncidentKind::Break | IncidentKind::Outage)
        && before.runs_on_main >= RUNS_TO_PROVE;
    is_well_known && gist(before) == gist(now)
}

/// Each incident that is gone, with the one that now holds its time.
fn moved(before: &[Summary], now: &[Summary]) -> Vec<(IncidentId, IncidentId)> {
    let gone = before.iter().filter(|old| now.iter().all(|new| new.id != old.id));
    let holds = |new: &Summary, old: &Summary| {
        new.first_seen <= old.last_seen && old.last_seen <= new.last_seen
    };
    gone.filter_map(|old| {
        Some((old.id, now.iter().filter(|new| holds(new, old)).max_by_key(|new| new.kind)?.id))
    })
    .collect()
}

#[cfg(test)]
mod tests;
