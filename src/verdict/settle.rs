//! The scorecard's yardstick: whether a failure turned out to be a false alarm or a real break.
//!
//! Only what happened after the alarm settles it: later runs, re-runs and a person's word. No
//! finding does, or the verdicts would be marking themselves.

use serde::Serialize;

use super::facts::Facts;
use super::judge::judge_and;
use super::judgement::AlarmVerdict;
use super::subject::Subject;
use crate::incident::likeness::{Match, Nature, compare, nature};
use crate::incident::{Cause, Incident, IncidentKind, known_trouble};
use crate::model::windows::LONGEST_UNSEEN_BREAK;
use crate::model::{Correction, Failure, Role, Run};
use crate::profile::Profile;

/// How a failure turned out. Ordered so that an alarm's is the greatest of its failures'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    FalseAlarm,
    Unsettled,
    RealBreak,
}

/// What settled a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    PersonSaidUnrelated,
    /// Main had the failure without the change.
    MainWasBroken,
    /// The machine failed that way on main, on other changes.
    Outage,
    /// The same change passed: on a re-run, in the builder's next build, or on main after the
    /// merge.
    PassedAgain,
    /// It comes and goes on main without the change, and it went away here too.
    Flake,
    PersonSaidRelated,
    /// Main turned red with the change, and stayed red or was cured by its revert.
    BrokeMain,
    /// Main did not have it, it was no one-off, and it went away when the author pushed.
    FixedByPush,
}

impl Proof {
    pub fn outcome(self) -> Settlement {
        match self {
            Self::PersonSaidRelated | Self::BrokeMain | Self::FixedByPush => Settlement::RealBreak,
            _ => Settlement::FalseAlarm,
        }
    }
}

/// What became of the pull request after one alarm, beyond what its facts hold.
pub struct Hindsight<'a> {
    /// The runs of the alarm's builder on main were being watched when it was raised.
    pub was_main_watched: bool,
    /// The alarm's job passed on a later commit of the pull request.
    pub passed_after_push: bool,
    /// What failed in the pull request's other alarms.
    pub other_failures: Vec<&'a Failure>,
}

impl Hindsight<'_> {
    /// Today's verdict on an alarm, and for each of its failures what settled it.
    pub fn judge(&self, facts: Facts, profile: &Profile) -> (AlarmVerdict, Vec<Option<Proof>>) {
        let mut proofs = Vec::new();
        let judged = judge_and(facts, profile, |subject| proofs.push(self.settle(subject)));
        (judged, proofs)
    }

    fn settle(&self, subject: &Subject) -> Option<Proof> {
        // An earlier word decided the first verdict, so it cannot also confirm it.
        let is_later = |word: &&Correction| word.decides() && word.at > Some(subject.alarm.at);
        match subject.last_word().filter(is_later) {
            Some(word) if word.related => Some(Proof::PersonSaidRelated),
            Some(_) => Some(Proof::PersonSaidUnrelated),
            None if subject.run().role == Role::Rule => None,
            None if subject.tested.passed_on_rerun => Some(Proof::PassedAgain),
            None => main_went_on_failing(subject).or_else(|| match subject.run().is_on_main() {
                true => after_the_merge(subject),
                false => self.before_the_merge(subject),
            }),
        }
    }

    fn before_the_merge(&self, subject: &Subject) -> Option<Proof> {
        let is_flaky = flakes_later(subject);
        match next_on_main(subject)[..] {
            [Next::Passed, ..] => return Some(Proof::PassedAgain),
            [Next::Failed, Next::Failed] if !has_another_cause(subject) => {
                return Some(Proof::BrokeMain);
            }
            _ if !self.passed_after_push => return None,
            _ => {}
        }
        // A push also runs the job again on a newer base, so by itself it says nothing.
        let failure = subject.failure();
        let is_repeated = self.other_failures.iter().any(|other| is_same(failure, other));
        let is_no_one_off = is_repeated || nature(failure) == Nature::Deterministic;
        if is_flaky && !is_repeated {
            Some(Proof::Flake)
        } else {
            let is_the_authors = self.was_main_watched && !has_another_cause(subject);
            (is_no_one_off && is_the_authors).then_some(Proof::FixedByPush)
        }
    }
}

/// After the alarm, main failed this way on a tree without the change, in the same break or outage.
fn main_went_on_failing(subject: &Subject) -> Option<Proof> {
    let incident = subject.incident().filter(|it| it.kind >= IncidentKind::Outage)?;
    let is_without_it = |run: &Run| run.is_watched() && subject.is_independent(run);
    let runs = || incident.on_main().map(|hit| hit.run);
    // After the merge every later tree holds the change, so an earlier one must have begun it.
    let went_on = runs().any(|run| {
        run.ended_at > subject.alarm.at && (is_without_it(run) || subject.run().is_on_main())
    });
    let proof =
        if incident.kind == IncidentKind::Outage { Proof::Outage } else { Proof::MainWasBroken };
    (went_on && runs().any(is_without_it)).then_some(proof)
}

fn after_the_merge(subject: &Subject) -> Option<Proof> {
    let (incident, (episode, streak)) = subject.incident().zip(subject.streak())?;
    let is_ours = |commit| subject.independence.is_our_commit(commit);
    let was_built_alone = matches!(episode.range().as_deref(), Some(&[only]) if is_ours(only));
    if incident.kind == IncidentKind::Break {
        let began_with_it = match incident.cause {
            Some(Cause::Commit(culprit)) => is_ours(culprit),
            Some(Cause::Outside) => false,
            None => was_built_alone && streak.failed.len() > 1,
        };
        return began_with_it.then_some(Proof::BrokeMain);
    }
    let is_new = !incident.on_main().any(|hit| subject.is_independent(hit.run));
    let (ended, soon) = (streak.last().started_at, streak.last().ended_at + LONGEST_UNSEEN_BREAK);
    let came_back =
        incident.on_main().any(|hit| ended < hit.run.started_at && hit.run.started_at < soon);
    let can_go_by_itself =
        nature(subject.failure()) == Nature::MayFlake || incident.kind == IncidentKind::Outage;
    // The change may have brought a flake with it, and then a pass proves nothing.
    let is_proved = streak.went_away_by_itself() && can_go_by_itself && !(is_new && came_back);
    is_proved.then_some(Proof::PassedAgain)
}

/// Whether, after the alarm, it came and went on main without the change.
fn flakes_later(subject: &Subject) -> bool {
    let flakes = subject.incidents.iter().filter(|it| it.kind == IncidentKind::Flake);
    let mut runs = flakes.flat_map(Incident::on_main).map(|hit| hit.run);
    runs.any(|run| run.ended_at > subject.alarm.at && subject.is_independent(run))
}

/// Whether anything but the change could explain it. That leaves it unsettled, and no more.
fn has_another_cause(subject: &Subject) -> bool {
    let incident = subject.incident();
    let is_on_main_without_it =
        incident.is_some_and(|it| it.on_main().any(|hit| subject.is_independent(hit.run)));
    is_on_main_without_it
        || !subject.failure().packages.is_empty()
        || known_trouble(&subject.site).is_some()
}

#[derive(Clone, Copy)]
enum Next {
    Passed,
    Failed,
}

/// The next two runs of main that hold the tested change and got far enough to tell.
fn next_on_main(subject: &Subject) -> Vec<Next> {
    let (history, pull) = (subject.index.history, subject.pull());
    let Some(landed) = subject.independence.commit.filter(|_| !pull.pushed_since) else {
        return Vec::new();
    };
    let holds_it = |run: &&&Run| {
        let is_in = |at| at >= landed.at && pull.reverted_at.is_none_or(|reverted| at < reverted);
        run.is_watched()
            && run.started_at > subject.run().started_at
            && history.commit_of(run).is_some_and(|commit| is_in(commit.at))
    };
    let next = |run: &&Run| {
        if subject.hits.iter().any(|hit| hit.run.id == run.id && hit.likeness().is_some()) {
            Some(Next::Failed)
        } else {
            run.got_through(&subject.failure().steps).then_some(Next::Passed)
        }
    };
    let runs = subject.index.runs_of(&subject.builder_on_main());
    runs.iter().filter(holds_it).filter_map(next).take(2).collect()
}

fn is_same(one: &Failure, other: &Failure) -> bool {
    matches!(compare(one, other), Some(Match::Same(_)))
}
