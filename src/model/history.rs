//! What is known of other runs, as far as it bears on some failures.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{Alarm, Correction, Failure, Kind, Pull, Role, Run, RunId, Source};

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The runs of `failures`, and main's runs around those up to the nearest green one on either
    /// side. Between two green runs of a builder, others may be left out.
    pub runs: BTreeMap<RunId, Run>,
    pub failures: Vec<Recurrence>,
    /// For each run that a pull request was shown, that pull request as it was tested. Absent
    /// until its files are read.
    pub pulls: HashMap<RunId, Arc<TestedPull>>,
    /// Commits of the default branch, by hash.
    pub commits: HashMap<String, Commit>,
    /// By builder, the runs of main that a flake's rate is counted over.
    pub run_counts: HashMap<String, RunCount>,
    /// By builder, how many runs of main have passed since the alarm. Counting may stop at
    /// `BUILDS_TO_COME_BACK`.
    pub later_passes: HashMap<String, u64>,
    /// By builder, up to the alarm.
    pub noise: HashMap<String, Noise>,
}

/// A failure, and the runs that had it to the letter.
#[derive(Clone, Debug)]
pub struct Recurrence {
    pub failure: Failure,
    /// The test passed when the same run tried it again, so it failed nothing.
    pub passed_on_retry: bool,
    pub runs: Vec<RunId>,
}

/// How many runs of main a builder began and ended in a span of time.
#[derive(Clone, Copy, Debug)]
pub struct RunCount {
    pub runs: usize,
    pub from: Timestamp,
    pub to: Timestamp,
}

/// How many of a builder's last runs of main had a failure that no other of them had. That is also
/// about how often its next run will fail in a new way for no reason.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    pub one_offs: usize,
    pub runs: usize,
}

impl Noise {
    /// `failures` pairs each run with a key for each cause that it failed of.
    pub fn of(runs: usize, failures: impl IntoIterator<Item = (RunId, i64)>) -> Self {
        let mut by_cause: HashMap<_, HashSet<_>> = HashMap::new();
        for (run, cause) in failures {
            by_cause.entry(cause).or_default().insert(run);
        }
        let one_offs = by_cause.into_values().filter(|runs| runs.len() == 1).flatten();
        Self { one_offs: one_offs.collect::<HashSet<_>>().len(), runs }
    }
}

impl RunCount {
    /// Whether one of the builder's runs is among them. A rate takes its failures from those alone.
    pub fn includes(&self, run: &Run) -> bool {
        self.from <= run.started_at && run.ended_at <= self.to
    }
}

#[derive(Clone, Debug, Default)]
pub struct TestedPull {
    pub pull: Pull,
    /// The same job passed when it ran again on the same tree.
    pub passed_on_rerun: bool,
    pub corrections: Vec<Correction>,
}

/// A commit of the default branch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commit {
    /// Its hash. A commit that is only known of, as the one that a Buildbot comment blames, has a
    /// made-up name.
    pub sha: String,
    pub parent: Option<String>,
    /// The branch that it landed on. `None` for the default branch.
    pub line: Option<String>,
    /// When it landed. Each commit is later than its parent, so this is also its place on the
    /// branch.
    pub at: Timestamp,
    /// Its title, message, author and files, and the number of its pull request. No files means
    /// that they are unknown.
    pub change: Pull,
}

impl Commit {
    /// Its hash, unless that is made up.
    pub fn hash(&self) -> Option<&str> {
        self.sha.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(&self.sha)
    }

    /// The name of a pull request's commit while its hash is not known.
    pub fn name_for(run: &Run) -> String {
        run.pull.map_or_else(|| format!("run/{}", run.id.0), |number| format!("pull/{number}"))
    }
}

impl History {
    /// Adds the runs of another history that this one lacks.
    pub fn absorb(&mut self, mut other: Self) {
        // The other may have tied a comment of this one to its build.
        let tied: HashSet<_> =
            other.runs.values().filter_map(|run| run.commented?.comment).collect();
        let is_tied = |run: &&Run| run.comment().is_some_and(|comment| tied.contains(&comment));
        self.remove(&self.runs.values().filter(is_tied).map(|run| run.id).collect());
        other.remove(&self.runs.keys().copied().collect());
        self.runs.extend(other.runs);
        self.failures.extend(other.failures);
        self.commits.extend(other.commits);
        self.run_counts.extend(other.run_counts);
        self.noise.extend(other.noise);
        for (run, tested) in other.pulls {
            self.pulls.entry(run).or_insert(tested);
        }
    }

    pub fn add_failures(&mut self, run: RunId, failures: impl IntoIterator<Item = Failure>) {
        let once = |failure| Recurrence { failure, passed_on_retry: false, runs: vec![run] };
        self.failures.extend(failures.into_iter().map(once));
    }

    /// The red build that a comment tells of.
    pub fn build_of(&self, comment: &Run) -> Option<RunId> {
        let is_it = |run: &&Run| origin(run) == origin(comment) && self.may_be_one(comment, run);
        self.runs
            .values()
            .filter(|run| run.is_watched() && run.failed())
            .find(is_it)
            .map(|run| run.id)
    }

    /// Whether a job is a rule about pull requests: it does not run on main, and names no test or
    /// file. That others once broke a rule and then met it says nothing of this pull request.
    pub fn shows_a_rule(&self, alarm: &Alarm) -> bool {
        let job = &alarm.run.source;
        let runs_on_main = self.runs.values().any(|run| run.is_on_main() && run.source == *job);
        let names_only_steps = alarm.failures.iter().all(|it| it.failure.kind == Kind::Step);
        let is_check = alarm.run.role == Role::Check && !alarm.run.is_on_main();
        is_check && matches!(job, Source::Job { .. }) && names_only_steps && !runs_on_main
    }

    /// Puts in the run that is being judged, in place of every other account of it.
    pub fn insert(&mut self, alarm: &Alarm, tested: Arc<TestedPull>) {
        let ours = &alarm.run;
        let is_ours = |run: &&Run| {
            let has_same_origin = origin(run).is_some() && origin(run) == origin(ours);
            let is_on_same_pull = run.pull.is_some() && run.pull == ours.pull;
            run.id == ours.id
                || has_same_origin
                    && (is_on_same_pull || run.pull.is_none() && self.may_be_one(ours, run))
        };
        let accounts = self.runs.values().filter(is_ours).map(|run| run.id).collect();
        self.remove(&accounts);
        self.runs.insert(ours.id, ours.clone());
        self.pulls.insert(ours.id, tested);
        self.add_failures(ours.id, alarm.failures.iter().map(|shown| shown.failure.clone()));
    }

    /// Gives each Buildbot comment whose commit we do not have a commit made of its pull request.
    pub fn add_reported_commits(&mut self) {
        for run in self.runs.values_mut().filter(|run| run.is_on_main() && run.reported.is_some()) {
            let Some(tested) = self.pulls.get(&run.id) else { continue };
            if run.main_commit().is_none_or(|sha| !self.commits.contains_key(sha)) {
                let sha = Commit::name_for(run);
                // No later than the comment, whatever the pull request claims.
                let at =
                    tested.pull.merged_at.map_or(run.ended_at, |merged| merged.min(run.ended_at));
                let commit = || Commit {
                    sha: sha.clone(),
                    parent: None,
                    line: run.line.clone(),
                    at,
                    change: tested.pull.clone(),
                };
                self.commits.entry(sha.clone()).or_insert_with(commit);
                run.tree = super::Tree::Main { commit: Some(sha) };
            }
        }
    }

    /// Where on main the run's tree, or its base, lies: it holds no commit that landed after this.
    pub fn position(&self, run: &Run) -> Timestamp {
        match (self.commit_of(run), &run.tree) {
            (Some(commit), _) => commit.at,
            (None, super::Tree::Pull { base_at: Some(base_at), .. }) => *base_at,
            (None, _) => run.started_at,
        }
    }

    pub fn commit_of(&self, run: &Run) -> Option<&Commit> {
        self.commits.get(run.main_commit()?)
    }

    /// The commits after one run's tree up to another's, oldest first, if all are known.
    pub fn commits_between(&self, earlier: &Run, later: &Run) -> Option<Vec<&Commit>> {
        let (start, mut sha) = (earlier.main_commit()?, later.main_commit()?);
        let mut between: Vec<&Commit> = Vec::new();
        while sha != start {
            // Time runs backwards along parents, which also ends a walk through parents that form a
            // ring.
            let is_older =
                |commit: &&Commit| between.last().is_none_or(|child| commit.at < child.at);
            let commit = self.commits.get(sha).filter(is_older)?;
            between.push(commit);
            sha = commit.parent.as_deref()?;
        }
        between.reverse();
        Some(between)
    }

    /// A build that a comment links to is not the comment's run if it built another pull request's
    /// commit.
    fn may_be_one(&self, reported: &Run, observed: &Run) -> bool {
        let built = self
            .commit_of(observed)
            .filter(|_| observed.is_on_main())
            .and_then(|commit| commit.change.number);
        built.is_none() || built == reported.pull
    }

    fn remove(&mut self, runs: &HashSet<RunId>) {
        self.runs.retain(|id, _| !runs.contains(id));
        for recurrence in &mut self.failures {
            recurrence.runs.retain(|run| !runs.contains(run));
        }
    }
}

/// The least step between two commits' places on the branch.
pub const TICK: SignedDuration = SignedDuration::from_millis(1);

/// What a comment and the CI system both call a run: the builder, and the number of the build or
/// the job.
fn origin(run: &Run) -> Option<(String, u64)> {
    let number = run.source.build().map(|build| build.number).or(run.job.map(|job| job.id))?;
    Some((run.source.builder(), number))
}
