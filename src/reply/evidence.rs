//! One plain sentence for each kind of evidence.

use super::Context;
use super::impact::{nearness, out_of_reach, touch};
use super::inert::{code, code_up_to, phrase};
use super::page::{counted, list};
use super::sentence::{Terms, changed_packages, share};
use crate::incident::Likeness;
use crate::incident::summary::RunRef;
use crate::model::windows::NEAREST_PULLS;
use crate::model::{Advice, Correction, Run};
use crate::verdict::{Evidence, OnlyLinked, Witness};

/// `judged` is the run that the evidence is about.
pub fn say(evidence: &Evidence, judged: &Run, context: &Context) -> String {
    let Terms { main, capital_main, job, run: build } = Terms::of(&RunRef::of(judged), context);
    let link = |run: &RunRef| context.run(run, &judged.source);
    match evidence {
        Evidence::Corrected { correction } => format!("{}.", word_of(correction, context)),
        Evidence::Claimed { correction } => {
            let word = word_of(correction, context);
            format!("{word}. That counts once someone with triage rights says so.")
        }

        Evidence::OutOfReach { changed, place, why } => out_of_reach(changed, place, *why),
        Evidence::Touches { file, what } => {
            format!("This pull request changes {}.", touch(file, what))
        }
        Evidence::Near { file, how } => {
            format!("This pull request changes {}, {}.", code(file), nearness(how))
        }

        Evidence::MachineTrouble { trouble, line } => {
            let (trouble, line) = (phrase(trouble), code_up_to(line, 160));
            format!("The log shows machine trouble ({trouble}): {line}.")
        }
        Evidence::Hint { trouble, .. } => {
            let trouble = phrase(trouble);
            format!("The machine may be at fault ({trouble}), but a change can cause that too.")
        }
        Evidence::Outage { run, worker } => {
            let machine = match worker.as_ref().filter(|_| run.source.is_buildbot()) {
                Some(worker) => format!("Worker {}", code_up_to(worker, 100)),
                None => format!("The {job}"),
            };
            let run = link(run);
            format!("{machine} fails with this error on other changes of {main} too, as in {run}.")
        }
        Evidence::ChangedPackages { packages } => {
            let it = if packages.len() == 1 { "it" } else { "them" };
            let packages = changed_packages(packages);
            format!(
                "{packages} since this {job} last passed on {main}, and the failure involves {it}."
            )
        }

        Evidence::BrokenOnMain { culprit, is_reverted, likeness, fixed, pull_requests } => {
            let reverted = if *is_reverted && fixed.is_none() { " (since reverted)" } else { "" };
            let (culprit, hit) = (context.commit(culprit), victims(*pull_requests));
            format!("It began on {main} with {culprit}{reverted}{hit}{}.", caveat(*likeness))
        }
        Evidence::FailsOnMain { run, range, is_outside, likeness, pull_requests, .. } => {
            let start = match range {
                _ if *is_outside => {
                    " No commit began it: the cause is outside the repository.".into()
                }
                Some(range) => format!(" It began within {}.", context.range(range)),
                None => String::new(),
            };
            let (run, hit, caveat) = (link(run), victims(*pull_requests), caveat(*likeness));
            format!("It fails on {main} without this change, in {run}{hit}{caveat}.{start}")
        }
        Evidence::FlakyOnMain { first, times, rate, likeness } => {
            let (day, caveat) = (first.at.strftime("%-d %B"), caveat(*likeness));
            let (opening, lead) = match times {
                1 => (format!("It failed once on {main}"), ""),
                _ => (format!("It is flaky on {main}"), "first "),
            };
            let rate = rate.as_ref().map(|rate| share(rate, &judged.source, true) + ", ");
            let (rate, first) = (rate.unwrap_or_default(), link(first));
            format!("{opening}, without this change: {rate}{lead}on {day} in {first}{caveat}.")
        }
        Evidence::AlreadyFailing { advice: Advice::Flaky } => {
            "Premerge says that it is flaky on main.".into()
        }
        Evidence::AlreadyFailing { advice: Advice::FailingAtBase } => {
            "Premerge says that it already fails at the base commit.".into()
        }
        Evidence::PassesAtBase { run } => {
            format!("{capital_main} passed at the tested base, in {}.", link(run))
        }
        Evidence::PassedBefore { run } => format!(
            "{capital_main} passed in {}, and has not failed this way without this change.",
            link(run)
        ),

        Evidence::SeenElsewhere { witnesses, likeness, pull_requests } => {
            let pulls = list(witnesses.iter().map(|witness| witness_of(witness, context)));
            let total = match *pull_requests > witnesses.len() {
                true if *pull_requests >= NEAREST_PULLS => {
                    format!("{NEAREST_PULLS} or more pull requests, among them ")
                }
                true => format!("{pull_requests} pull requests, among them "),
                false => String::new(),
            };
            format!("It also failed on {total}{pulls}{}.", caveat(*likeness))
        }
        Evidence::AlsoFailed { witness } => {
            format!(
                "It also failed on {}, but that is not enough to go by.",
                context.witness(witness)
            )
        }
        Evidence::Again { landing } => {
            let landing = context.witness(landing);
            format!("An earlier landing of this change, {landing}, failed the same way.")
        }
        Evidence::Tracked { issue, open, likeness } => {
            format!("Tracked in {} ({}){}.", context.issue(*issue), state(*open), caveat(*likeness))
        }
        Evidence::Linked { issue, open, why } => {
            let (issue, state) = (context.issue(*issue), state(*open));
            format!("It matches {issue} ({state}), but {}.", only_linked(*why))
        }

        Evidence::FailsOnSeveralJobs { builders } => {
            let builders = list(builders.iter().map(|it| code_up_to(it, 100)));
            format!("It fails the same way on {builders}, which a flake seldom does.")
        }
        Evidence::FailedOnRerun => "It failed the same way when the job was run again.".into(),
        Evidence::StaysRed { run } => format!("It still fails the same way in {}.", link(run)),
        Evidence::Culprit { runs, .. } => format!(
            "{capital_main} passed before this change, and failed this way in {} with it.",
            counted(*runs, build)
        ),
        Evidence::CameBack { run } => format!(
            "It began with this change and came back in {}, so it may be a new flake.",
            link(run)
        ),

        Evidence::PassedOnRerun => "The same commit passed when it was run again.".into(),
        Evidence::PassedAgain { run } => {
            format!("It passed in {}, the {job}'s next, with no revert or fix between.", link(run))
        }
        Evidence::PassedLater { run } => {
            format!("It passed in {}, but a revert or a fix may have landed in between.", link(run))
        }
        Evidence::PassedOnMain { run } => {
            format!("It was merged as tested, and {main} passed with it in {}.", link(run))
        }
    }
}

fn victims(pull_requests: usize) -> String {
    match pull_requests {
        0 | 1 => String::new(),
        NEAREST_PULLS.. => format!(", and has hit {NEAREST_PULLS} or more pull requests"),
        _ => format!(", and has hit {pull_requests} pull requests"),
    }
}

fn witness_of(witness: &Witness, context: &Context) -> String {
    let pull = context.witness(witness);
    match &witness.cleared_by {
        Some(triager) => format!("{pull} (where {} called it unrelated)", code_up_to(triager, 100)),
        None if witness.passed_on_rerun => format!("{pull} (where a re-run passed)"),
        None => pull,
    }
}

fn state(open: bool) -> &'static str {
    if open { "open" } else { "closed" }
}

/// What a reader should know of a match that is less than exact.
fn caveat(likeness: Likeness) -> &'static str {
    match likeness {
        Likeness::Builder => ", as an outage of this builder",
        Likeness::Family => ", with the same kind of error on another target or symbol",
        Likeness::Name => ", going by the name: the error's text is missing or differs in detail",
        Likeness::Symptom => ", with the same error under another name",
        Likeness::NameAndSymptom | Likeness::Pin => "",
    }
}

fn word_of(correction: &Correction, context: &Context) -> String {
    let verdict = if correction.related { "related" } else { "unrelated" };
    let issue = correction.issue.map(|issue| format!(" and points to {}", context.issue(issue)));
    let reason = (!correction.reason.is_empty()).then(|| format!(": {}", code(&correction.reason)));
    let (issue, reason) = (issue.unwrap_or_default(), reason.unwrap_or_default());
    format!("{} says that it is {verdict}{issue}{reason}", code_up_to(&correction.by, 100))
}

fn only_linked(why: OnlyLinked) -> &'static str {
    match why {
        OnlyLinked::TooLate => {
            "that issue was written too late to show that the failure was there before"
        }
        OnlyLinked::ClosedBefore => {
            "that issue was already closed, so its fix should be in what was tested"
        }
        OnlyLinked::Weak => "that is too old or too loose a match to go by",
        OnlyLinked::BlamesThis => {
            "that issue names this pull request, so it is no independent evidence"
        }
        OnlyLinked::FixedByThis => "this pull request says that it fixes that issue",
        OnlyLinked::SameAuthor => {
            "that issue was opened for this pull request, so it adds no evidence"
        }
        OnlyLinked::DiffNotClear => "only in the kind of error, which this change could cause too",
        OnlyLinked::Alone => "that issue does not show the failure anywhere else",
        OnlyLinked::OtherSymptom => "with a different error",
        OnlyLinked::OtherBranch => "that issue is not about this pull request's branch",
    }
}
