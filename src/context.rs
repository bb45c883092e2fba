//! The context that `alibi triage` reads, and how it becomes the facts that the rules take.
//!
//! Its keys are a promise to other programs, so it is kept apart from the engine's types.
//! `docs/triage.md` lists them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;

use crate::incident::keys;
use crate::model::windows::NOISE_RUNS;
use crate::model::{
    self, Alarm, BuildLink, Commented, Correction, Failure, History, Issue, LogState, Noise, Pull,
    Recurrence, Run, RunCount, RunId, RunResult, Source, Steps, TICK, TestedPull, Tree,
};
use crate::parse::{LogReader, Report, Scan};
use crate::prose::titles;
use crate::text::or_default;
use crate::verdict::{AlarmFacts, Facts};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Context {
    /// When the report was posted.
    pub at: Option<Timestamp>,
    /// When it is judged. It stands in for `at`.
    pub now: Option<Timestamp>,
    /// `owner/name`.
    pub repository: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub pull_request: Pull,
    #[serde(deserialize_with = "or_default")]
    pub issues: Vec<Issue>,
    /// Other reports, this pull request's own included, in any order.
    #[serde(deserialize_with = "or_default")]
    pub history: Vec<Sighting>,
    #[serde(deserialize_with = "or_default")]
    pub findings: Aftermath,
    #[serde(deserialize_with = "or_default")]
    pub main: Main,
}

/// Another report.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Sighting {
    pub at: Option<Timestamp>,
    #[serde(deserialize_with = "or_default")]
    pub pull_request: Pull,
    #[serde(rename = "comment", deserialize_with = "report_of_text")]
    pub report: Report,
    pub comment_id: Option<u64>,
    pub passed_on_rerun: bool,
    pub corrections: Vec<Correction>,
}

fn report_of_text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Report, D::Error> {
    Ok(Report::parse(&or_default::<D, String>(deserializer)?))
}

/// What was learned about the report after it was posted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Aftermath {
    pub corrections: Vec<Correction>,
    /// Absent when nobody looked.
    pub log: Option<Log>,
    pub watching: bool,
    pub passed_on_rerun: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Log {
    Read(Scan),
    Unavailable,
    Gone,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub sha: String,
    pub at: Option<Timestamp>,
    pub message: String,
    /// A login or a name, whichever is known.
    pub author: String,
    pub files: Vec<String>,
}

/// What the default branch did.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Main {
    /// Oldest first, without a gap.
    pub commits: Vec<Commit>,
    pub runs: Vec<MainRun>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct MainRun {
    pub builder: String,
    pub number: u64,
    pub worker: Option<String>,
    pub commit: Option<String>,
    /// When it ended.
    pub at: Timestamp,
    pub result: RunResult,
    /// The steps that ran and passed. Absent if that is not known.
    pub passed_steps: Option<Vec<String>>,
    /// What the step that failed printed.
    #[serde(default, deserialize_with = "or_default")]
    pub log: String,
}

impl Context {
    /// `present` is the time of a report that the context does not date.
    pub fn facts(self, report: &Report, present: Timestamp) -> Facts {
        let at = self.at.or(self.now).unwrap_or(present);
        let (log, logged) = Log::split(self.findings.log);
        let mut run = Run { log, ..run_of(report, RunId(0), &self.pull_request, None, at) };
        let mut history = History::default();
        add_main(&mut history, &self.main, &mut run);
        for change in history.commits.values_mut().map(|commit| &mut commit.change) {
            if change.number.is_some() && change.number == self.pull_request.number {
                change.reverted_at = self.pull_request.reverted_at;
            }
        }
        for (sighting, id) in self.history.into_iter().zip(1..) {
            add_sighting(&mut history, sighting, RunId(id), at);
        }

        let Aftermath { corrections, passed_on_rerun, watching, .. } = self.findings;
        let tested = TestedPull { pull: self.pull_request, passed_on_rerun, corrections };
        let own = AlarmFacts {
            alarm: Alarm::new(run, at, &report.failures, &logged),

            watching,
            ..AlarmFacts::default()
        };
        Facts { own, tested, history, issues: self.issues }
    }
}

impl Log {
    /// The state of a log, and the failures in it.
    fn split(log: Option<Self>) -> (LogState, Vec<Failure>) {
        match log {
            None => (LogState::NotAsked, Vec::new()),
            Some(Self::Unavailable) => (LogState::Unavailable, Vec::new()),
            Some(Self::Gone) => (LogState::Gone, Vec::new()),
            Some(Self::Read(scan)) => {
                (if scan.cut { LogState::Cut } else { LogState::Read }, scan.failures)
            }
        }
    }
}

fn run_of(report: &Report, id: RunId, pull: &Pull, comment: Option<u64>, at: Timestamp) -> Run {
    let mut run = report.run(id, pull.number, comment, at);
    if let Tree::Pull { base, base_at, .. } = &mut run.tree {
        (*base, *base_at) = (pull.base.clone(), pull.base_at);
    }
    run
}

fn add_sighting(history: &mut History, sighting: Sighting, id: RunId, judged_at: Timestamp) {
    let Sighting { at, pull_request: mut pull, report, comment_id, passed_on_rerun, corrections } =
        sighting;
    // A report of unknown time may have been built on anything.
    pull.stacked |= at.is_none();
    let run = run_of(&report, id, &pull, comment_id, at.unwrap_or(judged_at));
    if let Some(build) = history.build_of(&run).and_then(|id| history.runs.get_mut(&id)) {
        build.commented = Some(Commented::by(&run));
        let build = build.id;
        return history.add_failures(build, report.failures);
    }
    history.runs.insert(id, run);
    history.pulls.insert(id, Arc::new(TestedPull { pull, passed_on_rerun, corrections }));
    history.add_failures(id, report.failures);
}

/// Also gives the judged run its commit, if it is one of main's.
fn add_main(history: &mut History, main: &Main, judged: &mut Run) {
    let (mut parent, mut at) = (None, Timestamp::UNIX_EPOCH);
    for commit in &main.commits {
        at = commit.at.unwrap_or(at).max(at.checked_add(TICK).unwrap_or(at));
        let commit = commit_of(commit, commit.sha.clone(), parent.replace(commit.sha.clone()), at);
        history.commits.insert(commit.sha.clone(), commit);
    }
    for (given, place) in main.runs.iter().zip(1..) {
        let (id, builder) = (RunId(-place), given.builder.clone());
        let build = judged.source.build().filter(|_| judged.source.builder() == builder).cloned();
        let is_judged = build.as_ref().is_some_and(|build| build.number == given.number);
        let build = BuildLink { number: given.number, ..build.unwrap_or_default() };
        let mut reader = LogReader::new(usize::MAX);
        reader.push(given.log.as_bytes());
        let failures = if given.result == RunResult::Failed {
            reader.finish(Some("build")).failures
        } else {
            Vec::new()
        };
        let run = Run {
            id,
            source: Source::Buildbot { builder: builder.clone(), build: Some(build) },
            worker: given.worker.clone(),
            tree: Tree::Main { commit: given.commit.clone() },
            started_at: given.at,
            ended_at: given.at,
            result: given.result,
            steps: Steps { passed: given.passed_steps.clone(), ..Steps::default() },
            ..Run::default()
        };
        if is_judged {
            (judged.tree, judged.started_at) = (run.tree.clone(), run.started_at);
        }
        history.runs.insert(id, run);
        history.add_failures(id, failures);
        if given.result == RunResult::Passed && given.at > judged.ended_at {
            *history.later_passes.entry(builder.clone()).or_default() += 1;
        }
        let first = RunCount { runs: 0, from: given.at, to: given.at };
        let count = history.run_counts.entry(builder).or_insert(first);
        *count = RunCount {
            runs: count.runs + 1,
            from: count.from.min(given.at),
            to: count.to.max(given.at),
        };
    }
    history.noise = noise(history, judged.ended_at);
}

fn noise(history: &History, at: Timestamp) -> HashMap<String, Noise> {
    let mut causes: HashMap<_, Vec<_>> = HashMap::new();
    for Recurrence { failure, runs, .. } in &history.failures {
        runs.iter()
            .for_each(|&run| causes.entry(run).or_default().push((run, keys::cause(failure).0)));
    }
    let mut by_builder: HashMap<_, Vec<_>> = HashMap::new();
    for run in
        history.runs.values().filter(|run| run.ended_at <= at && run.result != RunResult::Void)
    {
        by_builder.entry(run.source.builder()).or_default().push(run);
    }
    let noise = |(builder, mut runs): (String, Vec<&Run>)| {
        runs.sort_by_key(|run| Reverse(run.started_at));
        runs.truncate(NOISE_RUNS);
        let failures = runs.iter().filter_map(|run| causes.get(&run.id)).flatten().copied();
        (builder, Noise::of(runs.len(), failures))
    };
    by_builder.into_iter().map(noise).collect()
}

fn commit_of(commit: &Commit, sha: String, parent: Option<String>, at: Timestamp) -> model::Commit {
    let (title, body) = commit.message.split_once('\n').unwrap_or((&commit.message, ""));
    let change = Pull {
        number: titles::pull_number(title),
        title: title.to_owned(),
        body: body.to_owned(),
        author: commit.author.clone(),
        files: commit.files.clone(),
        // Whoever gives a commit's message vouches for its files, even for none.
        changed_files: (!commit.message.is_empty()).then_some(commit.files.len()),
        ..Pull::default()
    };
    model::Commit { sha, parent, line: None, at, change }
}
