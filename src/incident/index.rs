//! A history, sorted once for all the failures that are looked up in it.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::keys::{self, Key};
use super::likeness::{Likeness, Match, compare, is_variant, vary};
use crate::clock::days;
use crate::impact::{self, Change, Site};
use crate::model::windows::NOISY_SHARE;
use crate::model::{Commit, Failure, History, Identity, Noise, Recurrence, Run, RunId, Source};
use crate::profile::Profile;

pub struct Index<'a> {
    pub history: &'a History,
    pub profile: &'a Profile,
    groups: Vec<Group<'a>>,
    /// Places in `groups`.
    by_key: HashMap<Key, Vec<usize>>,
    /// Each builder's runs of main, in the order in which they began.
    builders: HashMap<String, Vec<&'a Run>>,
    of_commits: HashMap<&'a str, OnceCell<Change<'a>>>,
    of_pulls: HashMap<RunId, OnceCell<Change<'a>>>,
}

/// The occurrences that share one failure, which is then compared once for all of them.
struct Group<'a> {
    failure: &'a Failure,
    passed_on_retry: bool,
    runs: Vec<&'a Run>,
}

/// A run that has a failure, or one like it.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub run: &'a Run,
    pub failure: &'a Failure,
    /// The test passed when the same run tried it again.
    pub passed_on_retry: bool,
    pub found: Match,
}

impl Hit<'_> {
    /// `None` unless it is the same failure.
    pub fn likeness(&self) -> Option<Likeness> {
        if let Match::Same(likeness) = self.found { Some(likeness) } else { None }
    }
}

impl<'a> Index<'a> {
    pub fn new(history: &'a History, profile: &'a Profile) -> Self {
        let groups = groups(history);
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for (place, group) in groups.iter().enumerate() {
            keys::of_matches(group.failure)
                .into_iter()
                .for_each(|key| by_key.entry(key).or_default().push(place));
        }
        let mut builders: HashMap<_, Vec<_>> = HashMap::new();
        for run in history.runs.values().filter(|run| run.is_on_main()) {
            builders.entry(run.source.builder()).or_default().push(run);
        }
        for runs in builders.values_mut() {
            // Runs of commits that land together can begin in the same second.
            runs.sort_by_cached_key(|run| {
                let number = run.source.build().map(|build| build.number);
                (run.started_at, number, history.position(run), run.job.map(|job| job.id), run.id)
            });
        }
        let of_commits =
            history.commits.keys().map(|sha| (sha.as_str(), OnceCell::new())).collect();
        let of_pulls = history.pulls.keys().map(|&run| (run, OnceCell::new())).collect();
        Self { history, profile, groups, by_key, builders, of_commits, of_pulls }
    }

    /// The best match in each run, the earliest run first.
    pub fn hits(&self, failure: &Failure) -> Vec<Hit<'a>> {
        let mut hits: Vec<_> = self.matches(failure).flatten().collect();
        // The test's own failures on main show whether its message varies.
        let differs_in_values =
            |hit: &Hit| hit.found == Match::OtherSymptom && is_variant(failure, hit.failure);
        let on_main = hits.iter().filter(|hit| hit.run.is_watched() && differs_in_values(hit));
        if vary(on_main.map(|hit| hit.failure)) {
            for hit in hits.iter_mut().filter(|hit| differs_in_values(hit)) {
                hit.found = Match::Same(Likeness::NameAndSymptom);
            }
        }
        hits.sort_by_key(|hit| (hit.run.ended_at, hit.run.id, Reverse(hit.found)));
        hits.dedup_by_key(|hit| hit.run.id);
        hits
    }

    /// For each failure that matches, the runs that had it.
    pub fn matches(
        &self,
        failure: &Failure,
    ) -> impl Iterator<Item = impl Iterator<Item = Hit<'a>>> {
        let keys = keys::of_matches(failure);
        let sharing_a_key: BTreeSet<_> =
            keys.iter().filter_map(|key| self.by_key.get(key)).flatten().collect();
        let groups = sharing_a_key.into_iter().map(|&place| &self.groups[place]);
        let matching = groups.filter_map(|group| Some((group, compare(failure, group.failure)?)));
        matching.map(|(&Group { failure, passed_on_retry, ref runs }, found)| {
            runs.iter().map(move |&run| Hit { run, failure, passed_on_retry, found })
        })
    }

    pub fn runs_of(&self, builder: &str) -> &[&'a Run] {
        self.builders.get(builder).map_or(&[], Vec::as_slice)
    }

    /// The builder's runs in the history that began in a span of time.
    pub fn runs_within(&self, builder: &str, from: Timestamp, to: Timestamp) -> &[&'a Run] {
        let runs = self.runs_of(builder);
        let runs = &runs[runs.partition_point(|run| run.started_at < from)..];
        &runs[..runs.partition_point(|run| run.started_at <= to)]
    }

    /// About how many runs a builder began in a span of time. A history leaves most green runs out,
    /// so this goes by the builder's usual pace.
    pub fn runs_between(&self, builder: &str, from: Timestamp, to: Timestamp) -> f64 {
        let by_pace = self.history.run_counts.get(builder).map_or(0.0, |count| {
            // A burst of runs says little of the hours around it.
            let counted = count.to.duration_since(count.from).max(days(1));
            count.runs as f64 * to.duration_since(from).div_duration_f64(counted)
        });
        by_pace.max(self.runs_within(builder, from, to).len() as f64)
    }

    /// Whether a builder often has one-off failures.
    pub fn is_noisy(&self, builder: &str) -> bool {
        self.history.noise.get(builder).is_some_and(|&Noise { one_offs, runs }| {
            one_offs > 2 && one_offs as f64 >= NOISY_SHARE * runs as f64
        })
    }

    pub fn can_reach(&self, commit: &'a Commit, site: &Site) -> bool {
        self.change(commit).is_none_or(|change| impact::out_of_reach(change, site).is_none())
    }

    /// Whether a commit edits what failed, a file in the error, or the file of the failing test.
    pub fn edits(&self, commit: &'a Commit, site: &Site) -> bool {
        commit.change.files.iter().any(|file| impact::holds_the_test(file, site.failure))
            || self.change(commit).is_some_and(|change| impact::touches(change, site).is_some())
    }

    /// Whether the failure went away with no change at all: on a retry in the same run, or on a
    /// re-run.
    pub fn passed_on_same_tree(&self, hit: &Hit) -> bool {
        hit.passed_on_retry
            || self.history.pulls.get(&hit.run.id).is_some_and(|it| it.passed_on_rerun)
    }

    /// What a commit of the history changes.
    pub fn change(&self, commit: &'a Commit) -> Option<&Change<'a>> {
        Some(
            self.of_commits
                .get(commit.sha.as_str())?
                .get_or_init(|| Change::new(&commit.change, self.profile)),
        )
    }

    /// What the pull request that was shown a run changes, if its files are known.
    pub fn change_in(&self, run: &Run) -> Option<&Change<'a>> {
        let tested = self.history.pulls.get(&run.id)?;
        Some(self.of_pulls.get(&run.id)?.get_or_init(|| Change::new(&tested.pull, self.profile)))
    }

    /// The builder that does on main what this one does: a premerge job's twin, or else itself.
    pub fn on_main(&self, source: &Source) -> String {
        self.profile.twin(source)
    }
}

fn groups(history: &History) -> Vec<Group<'_>> {
    let (mut groups, mut known_shards) = (Vec::new(), HashSet::new());
    for Recurrence { failure, passed_on_retry, runs } in &history.failures {
        let symptom = failure.symptom.as_ref().map_or(&failure.output, |symptom| &symptom.text);
        // A program's shards differ only in their numbers, so one stands for all that fail alike in
        // a run.
        let is_new = |run: &&RunId| match &failure.identity {
            Identity::Shard { path, .. } => known_shards.insert((**run, path, symptom)),
            _ => true,
        };
        let runs = runs.iter().filter(is_new).filter_map(|run| history.runs.get(run)).collect();
        groups.push(Group { failure, passed_on_retry: *passed_on_retry, runs });
    }
    groups
}
