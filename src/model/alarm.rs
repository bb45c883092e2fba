//! A failed run as a pull request is shown it: what the CI comment says and what the full log adds,
//! joined.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Agreement, Failure, Identity, Kind, OccurrenceId, Run, Symptom};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alarm {
    pub run: Run,
    /// When the pull request was told.
    pub at: Timestamp,
    /// The comment's failures in its order, then those that only the log shows.
    pub failures: Vec<AlarmFailure>,
}

/// One failure of an alarm.
#[derive(Clone, Debug, PartialEq)]
pub struct AlarmFailure {
    pub id: OccurrenceId,
    pub failure: Failure,
    /// There is a comment, and it does not show this failure.
    pub only_in_log: bool,
}

impl Alarm {
    /// `reported` are the failures in the run's comment, and `logged` those in its log.
    pub fn new(run: Run, at: Timestamp, reported: &[Failure], logged: &[Failure]) -> Self {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let failures = join(reported, logged, &run).into_iter().map(|(failure, from_log)| {
            let count = namesakes.entry(failure.label()).or_default();
            let id = OccurrenceId::new(&run.source, &failure, *count);
            *count += 1;
            AlarmFailure { id, failure, only_in_log: from_log && run.reported.is_some() }
        });
        Self { failures: failures.collect(), run, at }
    }
}

/// Whether a log shows every test and target that a comment names.
pub fn log_shows(reported: &[Failure], logged: &[Failure]) -> bool {
    let names = Names::of(logged);
    !reported.is_empty()
        && reported.iter().all(|failure| names.find(failure, |at| &logged[at]).is_some())
}

/// Each failure, with whether it comes from the log alone.
fn join(reported: &[Failure], logged: &[Failure], run: &Run) -> Vec<(Failure, bool)> {
    let adds_news =
        |logged: &&Failure| !is_bare(logged) || !repeats_the_comment(logged, reported, run);
    let logged: Vec<_> = logged.iter().filter(adds_news).collect();
    // A step that the comment could say nothing about is explained by what failed in it.
    let explains = |logged: &Failure, step: &Failure| {
        let is_in_step =
            logged.steps.is_empty() || logged.steps.contains(&step.name) || step.name == "annotate";
        !is_bare(logged) && is_in_step
    };
    let is_explained = |failure: &&Failure| {
        is_bare(failure) && logged.iter().any(|logged| explains(logged, failure))
    };
    let reported: Vec<_> =
        reported.iter().filter(|failure| !is_explained(failure)).cloned().collect();

    let names = Names::of(&reported);
    let mut all: Vec<_> = reported.into_iter().map(|failure| (failure, false)).collect();
    for logged in logged {
        match names.find(logged, |at| &all[at].0) {
            Some(at) => complete(&mut all[at].0, logged),
            // Only the comment can carry the advisor's word.
            None => all.push((Failure { advice: None, ..logged.clone() }, true)),
        }
    }
    all
}

/// Takes the log's account of a failure that the comment cut short.
fn complete(known: &mut Failure, logged: &Failure) {
    let tells_more = logged.symptom.is_some() || logged.output.len() > known.output.len();
    if known.symptom.is_none() && tells_more {
        *known = Failure {
            name: known.name.clone(),
            steps: known.steps.clone(),
            advice: known.advice,
            ..logged.clone()
        };
    }
    if known.steps.is_empty() {
        known.steps = logged.steps.clone();
    }
}

fn is_bare(failure: &Failure) -> bool {
    failure.kind == Kind::Step && failure.symptom.is_none()
}

/// Whether a step about which the log says nothing is only the comment's failures over again.
fn repeats_the_comment(step: &Failure, reported: &[Failure], run: &Run) -> bool {
    let is_in_step =
        |failure: &Failure| !run.source.is_buildbot() || failure.steps.contains(&step.name);
    reported.iter().any(|failure| failure.kind != Kind::Step && is_in_step(failure))
}

/// Positions of failures by label and by name: a crashed shard has its case in one place and only
/// its name in another.
struct Names(HashMap<String, Vec<usize>>);

impl Names {
    fn of(failures: &[Failure]) -> Self {
        let mut names: HashMap<_, Vec<_>> = HashMap::new();
        for (at, failure) in failures.iter().enumerate() {
            names.entry(failure.label()).or_default().push(at);
            names.entry(failure.name.clone()).or_default().push(at);
        }
        Self(names)
    }

    /// The position of another account of this failure in the same run.
    fn find<'a>(&self, failure: &Failure, at: impl Fn(usize) -> &'a Failure) -> Option<usize> {
        let is_shard = matches!(failure.identity, Identity::Shard { .. });
        let name = if is_shard { failure.name.clone() } else { failure.label() };
        let agrees = |known: &usize| {
            Symptom::compare(at(*known).symptom.as_ref(), failure.symptom.as_ref())
                != Agreement::Conflict
        };
        self.0.get(&name)?.iter().copied().find(agrees)
    }
}
