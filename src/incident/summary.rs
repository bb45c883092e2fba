//! An incident as it is stored and shown: what people ask of it, without the runs that it was made
//! of.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::likeness::outline;
use super::outage::known_trouble;
use super::tracker::Trackers;
use super::{
    Cause, Cure, End, Episode, Hit, Incident, IncidentId, IncidentKind, Index, is_same_commit,
};
use crate::clock::days;
use crate::impact::Site;
use crate::model::windows::{GAPS_UNTIL_QUIET, LONGEST_UNSEEN_BREAK, MEMORY, OUTAGE_GAP};
use crate::model::{ChangedPackage, Commit, Failure, JobLink, Run, RunResult, Source};

/// How many of its failures' names an incident keeps.
const NAMES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: IncidentId,
    pub kind: IncidentKind,
    /// The names of the tests, targets or steps that failed.
    pub failures: BTreeSet<String>,
    /// One of those failures, without its output, and the latest run that had it.
    pub example: Failure,
    pub latest: RunRef,
    /// The profile's words for what is wrong with the machine, such as "the disk was full".
    pub trouble: Option<String>,
    pub builders: BTreeSet<String>,
    pub workers: BTreeSet<String>,
    /// The pull requests that were shown it.
    pub pulls: BTreeSet<u64>,
    pub runs_on_main: usize,
    /// A builder that is watched has not passed it since.
    #[serde(default)]
    pub is_still_red: bool,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// When it counts as quiet, unless it is seen again.
    pub quiet_at: Timestamp,
    pub fixed: Option<Fixed>,
    pub culprit: Option<CommitRef>,
    /// No commit began it.
    #[serde(default)]
    pub is_outside: bool,
    /// The packages in the failure whose versions changed when it began.
    #[serde(default)]
    pub packages: Vec<ChangedPackage>,
    pub range: Option<Range>,
    /// A flake's rate on the builder where it is highest.
    pub rate: Option<Rate>,
    pub issue: Option<u64>,
}

/// Ordered with what needs attention first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Active,
    Quiet,
    Fixed,
}

/// Enough of a run to link to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRef {
    pub source: Source,
    pub job: Option<JobLink>,
    /// Its branch, unless that is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitRef {
    /// Absent if only a comment told of the commit.
    pub sha: Option<String>,
    pub pull_request: Option<u64>,
    pub title: String,
}

/// The commits in which a break began: those after `good` up to `bad`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub good: String,
    pub bad: String,
    pub commits: usize,
}

/// How a break or an outage ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixed {
    /// The first run that passed again, on the builder that was the last to.
    pub green: RunRef,
    /// The revert, or the one commit that all builders turned green with.
    pub by: Option<CommitRef>,
    pub is_revert: bool,
}

/// So many of a builder's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub builder: String,
    pub failed: usize,
    pub runs: usize,
}

impl RunRef {
    pub fn of(run: &Run) -> Self {
        Self { source: run.source.clone(), job: run.job, line: run.line.clone(), at: run.ended_at }
    }
}

impl CommitRef {
    pub fn of(commit: &Commit) -> Self {
        let (sha, change) = (commit.hash().map(str::to_owned), &commit.change);
        Self { sha, pull_request: change.number, title: change.title.clone() }
    }
}

impl Range {
    pub fn of(episode: &Episode) -> Option<Self> {
        let range = episode.range()?;
        let (good, bad) = (range.first()?.parent.clone()?, range.last()?.hash()?.to_owned());
        Some(Self { good, bad, commits: range.len() })
    }
}

impl Rate {
    /// Of the builder's runs that were counted. `failed` are the runs of main that had the failure.
    pub fn on<'a>(
        index: &Index,
        builder: &str,
        failed: impl Iterator<Item = &'a Run>,
    ) -> Option<Self> {
        let count = index.history.run_counts.get(builder)?;
        let was_counted = |run: &&Run| count.includes(run) && run.source.builder() == builder;
        let (failed, runs) = (failed.filter(was_counted).count(), count.runs);
        (failed > 0 && runs > failed).then(|| Self { builder: builder.to_owned(), failed, runs })
    }

    pub fn share(&self) -> f64 {
        self.failed as f64 / self.runs as f64
    }
}

impl Fixed {
    /// `None` while any of its builders is still red.
    pub fn of_break(index: &Index, episode: &Episode) -> Option<Self> {
        let mut passes = Vec::new();
        for streak in &episode.streaks {
            match streak.end {
                End::Passed { run, .. } => passes.push((streak, run)),
                End::Implied { .. } => {}
                End::Open => return None,
            }
        }
        let green = RunRef::of(passes.iter().map(|&(_, run)| run).max_by_key(|run| run.ended_at)?);
        if let Some((revert, _)) = episode.revert() {
            return Some(Self { green, by: Some(CommitRef::of(revert)), is_revert: true });
        }
        let mut ranges = passes
            .iter()
            .filter_map(|(streak, run)| index.history.commits_between(streak.last(), run));
        let mut common = ranges.next().unwrap_or_default();
        ranges.for_each(|range| {
            common.retain(|commit| range.iter().any(|other| is_same_commit(commit, other)))
        });
        let has_a_cause =
            passes.iter().all(|(streak, _)| !matches!(streak.cure(), Some(Cure::Nothing)));
        let by = if let [only] = common[..] {
            Some(CommitRef::of(only)).filter(|_| has_a_cause)
        } else {
            None
        };
        Some(Self { green, by, is_revert: false })
    }

    /// An outage is over when each machine that it struck has passed again.
    fn of_outage(index: &Index, incident: &Incident) -> Option<Self> {
        let last = incident.hits().map(|hit| hit.run).max_by_key(|run| run.ended_at)?;
        let workers: BTreeSet<_> = incident.on_main().map(|hit| &hit.run.worker).collect();
        let is_one_worker = workers.len() == 1;
        let is_recovery = |run: &&&Run| {
            let is_sick_worker = !is_one_worker || workers.contains(&run.worker);
            run.result == RunResult::Passed && run.started_at > last.started_at && is_sick_worker
        };
        let green = index.runs_of(&index.on_main(&last.source)).iter().find(is_recovery)?;
        Some(Self { green: RunRef::of(green), by: None, is_revert: false })
    }
}

impl Summary {
    /// `site` is the place of one of its occurrences.
    pub fn of<'a>(
        incident: &Incident,
        index: &Index,
        site: &Site,
        trackers: &'a Trackers<'a>,
    ) -> Option<Self> {
        let runs = || incident.hits().map(|hit| hit.run);
        let latest = incident.hits().max_by_key(|hit| (hit.run.ended_at, hit.run.id))?;
        let (first_seen, last_seen) = (runs().map(|run| run.ended_at).min()?, latest.run.ended_at);
        let builders: BTreeSet<_> = runs().map(|run| run.source.builder()).collect();
        let rates = builders
            .iter()
            .filter(|_| incident.kind == IncidentKind::Flake)
            .filter_map(|builder| Rate::on(index, builder, incident.on_main().map(|it| it.run)));
        let rate = rates.max_by(|one, other| one.share().total_cmp(&other.share()));
        let episode = incident.episodes.first().filter(|_| incident.kind == IncidentKind::Break);
        let trouble = known_trouble(site);
        let is_outside = matches!(incident.cause, Some(Cause::Outside));
        let packages = incident.hits().map(|hit| &hit.failure.packages);
        let first_with_packages =
            packages.filter(|_| incident.kind == IncidentKind::Break).find(|it| !it.is_empty());
        let site = Site::new(index.profile, &latest.run.source, site.failure);
        let candidates = trackers.candidates(&site, last_seen, runs().count() > 1);
        Some(Self {
            id: incident.id,
            kind: incident.kind,
            failures: names(incident, index, site.failure),
            example: outline(latest.failure),
            latest: RunRef::of(latest.run),
            trouble,
            workers: runs().filter_map(|run| run.worker.clone()).collect(),
            pulls: runs().filter_map(Run::shown_to).collect(),
            runs_on_main: incident.on_main().count(),
            is_still_red: incident
                .streaks()
                .any(|it| matches!(it.end, End::Open) && it.last().reported.is_none()),
            first_seen,
            last_seen,
            quiet_at: quiet_at(incident, first_seen, last_seen),
            fixed: match incident.kind {
                IncidentKind::Outage => Fixed::of_outage(index, incident),
                _ => episode.and_then(|episode| Fixed::of_break(index, episode)),
            },
            culprit: incident.culprit().map(CommitRef::of),
            is_outside,
            packages: first_with_packages.cloned().unwrap_or_default(),
            range: episode.filter(|_| !is_outside).and_then(Range::of),
            rate,
            issue: candidates
                .iter()
                .find(|it| it.tracks(first_seen))
                .map(|it| it.tracker.issue.number),
            builders,
        })
    }

    pub fn state(&self, now: Timestamp) -> State {
        match self.fixed {
            Some(_) => State::Fixed,
            None if now >= self.quiet_at => State::Quiet,
            None => State::Active,
        }
    }

    /// Whether it is a break or an outage, or is red on main and too new to tell.
    pub fn keeps_a_builder_red(&self) -> bool {
        match self.kind {
            IncidentKind::Break | IncidentKind::Outage => self.fixed.is_none(),
            IncidentKind::Unknown => self.is_still_red,
            IncidentKind::Flake => false,
        }
    }

    /// Whether it concerns more people than one pull request's author, whose own mistake it may
    /// well be.
    pub fn is_shared(&self) -> bool {
        self.kind != IncidentKind::Unknown || self.runs_on_main > 0 || self.pulls.len() > 1
    }

    /// The example's decisive line, or else its last words.
    pub fn error(&self) -> &str {
        self.example.symptom.as_ref().map_or(&self.example.output, |symptom| &symptom.line)
    }

    /// What people may look for it by, in lower case.
    pub fn words(&self) -> String {
        let names = self
            .failures
            .iter()
            .chain(&self.example.case)
            .chain(&self.builders)
            .chain(&self.workers);
        let words = names.chain(&self.trouble).map(String::as_str).chain([self.error()]);
        Vec::from_iter(words).join("\n").to_lowercase()
    }

    /// Joins what another failure shows of the same incident.
    pub fn merge(&mut self, other: Self) {
        let room = NAMES.saturating_sub(self.failures.len());
        self.failures.extend(other.failures.into_iter().take(room));
        self.builders.extend(other.builders);
        self.workers.extend(other.workers);
        self.pulls.extend(other.pulls);
        self.runs_on_main = self.runs_on_main.max(other.runs_on_main);
        self.is_still_red |= other.is_still_red;
        self.first_seen = self.first_seen.min(other.first_seen);
        self.quiet_at = self.quiet_at.max(other.quiet_at);
        if other.last_seen > self.last_seen {
            (self.last_seen, self.latest, self.example) =
                (other.last_seen, other.latest, other.example);
        }
        // It is fixed when the last of its failures is.
        let both = self.fixed.take().zip(other.fixed);
        self.fixed =
            both.map(|(ours, theirs)| if theirs.green.at > ours.green.at { theirs } else { ours });
        self.is_outside |= other.is_outside;
        self.culprit = self.culprit.take().or(other.culprit).filter(|_| !self.is_outside);
        if self.packages.is_empty() {
            self.packages = other.packages;
        }
        self.issue = self.issue.or(other.issue);
    }
}

/// Each failure once, as its earliest run spells it. Main's runs come first, and they have lit's
/// spelling.
fn names(incident: &Incident, index: &Index, failure: &Failure) -> BTreeSet<String> {
    let runs: HashSet<_> = incident.hits().map(|hit| hit.run.id).collect();
    let order = |hit: &Hit| (!hit.run.is_on_main(), hit.run.ended_at, hit.run.id);
    let is_ours = |hit: &Hit| hit.likeness().is_some() && runs.contains(&hit.run.id);
    let firsts = index.matches(failure).filter_map(|hits| hits.filter(is_ours).min_by_key(order));
    let mut hits: Vec<_> = firsts.collect();
    hits.sort_by_key(order);
    let mut labels = BTreeSet::new();
    let failures = hits.iter().map(|hit| hit.failure);
    failures
        .filter(|failure| labels.insert(failure.label()))
        .map(|failure| failure.name.clone())
        .take(NAMES)
        .collect()
}

fn quiet_at(incident: &Incident, first_seen: Timestamp, last_seen: Timestamp) -> Timestamp {
    let gaps = i32::try_from(incident.hits().count()).unwrap_or(i32::MAX).saturating_sub(1).max(1);
    let usual_gap = last_seen.duration_since(first_seen) / gaps;
    last_seen
        + match incident.kind {
            IncidentKind::Flake => (usual_gap * GAPS_UNTIL_QUIET).clamp(days(7), MEMORY),
            IncidentKind::Outage => OUTAGE_GAP,
            IncidentKind::Break | IncidentKind::Unknown => LONGEST_UNSEEN_BREAK,
        }
}
