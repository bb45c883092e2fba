//! One plain sentence for each kind of evidence, and for each thing that could not be checked.

use super::Context;
use super::inert::{code, code_up_to, phrase};
use super::page::list;
use crate::report::{Advice, Source};
use crate::verdict::{Correction, Discount, Distance, Evidence, Gap, Likeness, Nearness, Touch, Witness};

pub const NO_EVIDENCE: &str = "Nothing known points to this pull request, and nothing rules it out.";

pub fn evidence(evidence: &Evidence, source: &Source, context: &Context) -> String {
    let build = |number: &u64| context.build(source, *number);
    match evidence {
        Evidence::OutOfReach { changed, place, why } => out_of_reach(changed, place, *why),
        Evidence::SeenElsewhere { witnesses, likeness } => {
            let pulls = list(witnesses.iter().map(|witness| testimony(witness, context)));
            format!("It also failed on {pulls}{}.", caveat(*likeness))
        }
        Evidence::BrokenOnMain { began_with, reverted, likeness } => {
            let reverted = if *reverted { " (since reverted)" } else { "" };
            format!("It began on main with {}{reverted}{}.", context.witness(began_with), caveat(*likeness))
        }
        Evidence::Tracked { issue, open, likeness } => {
            format!("Tracked in {} ({}){}.", context.issue(*issue), state(*open), caveat(*likeness))
        }
        Evidence::AlreadyFailing { advice: Advice::Flaky } => "Premerge says that it is flaky on main.".into(),
        Evidence::AlreadyFailing { advice: Advice::FailingAtBase } => {
            "Premerge says that it already fails at the base commit.".into()
        }
        Evidence::MachineTrouble { trouble, line } => {
            format!("The log shows machine trouble ({}): {}.", phrase(trouble), code_up_to(line, 160))
        }
        Evidence::PassedAgain { build: next } => format!("It passed in {}, the builder's next.", build(next)),
        Evidence::PassedOnRerun => "The same commit passed when it was run again.".into(),

        Evidence::Touches { file, what } => format!("This pull request changes {}.", touch(file, what)),
        Evidence::Again { landing } => {
            format!("An earlier landing of this change, {}, failed the same way.", context.witness(landing))
        }
        Evidence::Near { file, how } => format!("This pull request changes {}, {}.", code(file), nearness(how)),
        Evidence::OnlyHere { builders } => {
            let builders = list(builders.iter().map(|builder| code_up_to(builder, 100)));
            format!("It fails the same way on {builders}, and on no other known pull request.")
        }
        Evidence::StaysRed { build: later } => format!("It still fails the same way in {}.", build(later)),
        Evidence::CameBack { build: later } => {
            format!("It began with this change and came back in {}, so it may be a new flake.", build(later))
        }

        Evidence::Corrected { correction } => format!("{}.", word_of(correction, context)),
        Evidence::Claimed { correction } => {
            format!("{}. That counts once someone with triage rights says so.", word_of(correction, context))
        }
        Evidence::Linked { issue, open, why } => {
            format!("It matches {} ({}), but {}.", context.issue(*issue), state(*open), discount(*why, true))
        }
        Evidence::Discounted { witness, why } => {
            format!("It also failed on {}, but {}.", context.witness(witness), discount(*why, false))
        }
        Evidence::PassedLater { build: later, why } => {
            format!("It passed in {}, but {}.", build(later), discount(*why, false))
        }
        Evidence::Hint { trouble, .. } => {
            format!("The machine may be at fault ({}), but a change can cause that too.", phrase(trouble))
        }
    }
}

pub fn gap(gap: Gap) -> &'static str {
    match gap {
        Gap::Cut => "The report or its log could not be read to the end, so there may be more failures.",
        Gap::NoDetails => "The report does not say what failed.",
        Gap::UnnamedFailures => "The report counts more failed tests than it names.",
        Gap::FirstFailureOnly => "Buildbot's comment may show only the first failure.",
        Gap::MayHideBuildErrors => "A list of failed tests can hide a build error, and the log was not checked.",
        Gap::LogUnavailable => "The full log could not be read yet.",
        Gap::LogGone => "The full log is not available, so it was not checked.",
        Gap::FilesIncomplete => "The changed files are not fully known.",
        Gap::UnknownPlace => "It is not known which files can affect what failed.",
    }
}

fn out_of_reach(changed: &[String], place: &str, why: Distance) -> String {
    let (changed, place) = (list(changed.iter().map(|path| code_up_to(path, 120))), code(place));
    let what = match why {
        Distance::Prose => format!("documentation ({changed})"),
        Distance::OtherTests => format!("other tests ({changed})"),
        Distance::OtherTool => format!("another tool ({changed})"),
        Distance::OtherTarget => format!("another target ({changed})"),
        Distance::OtherProject | Distance::Mixed => changed,
    };
    format!("This pull request changes only {what}, which {place} does not depend on.")
}

fn testimony(witness: &Witness, context: &Context) -> String {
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
        Likeness::Name => ", going by the name alone: there is no error text to compare",
        Likeness::Symptom => ", with the same error under another name",
        Likeness::NameAndSymptom | Likeness::Pin => "",
    }
}

fn touch(file: &str, what: &Touch) -> String {
    let file = code(file);
    match what {
        Touch::Test => format!("the test itself, {file}"),
        Touch::Source => format!("{file}, the file that does not compile"),
        Touch::NamedFile => format!("{file}, which the failure names"),
        Touch::Symbol(symbol) => format!("{}, which the error names, in {file}", code_up_to(symbol, 160)),
    }
}

fn nearness(how: &Nearness) -> String {
    match how {
        Nearness::Component(component) => format!("in the same component ({})", code_up_to(component, 100)),
        Nearness::Crashed(program) => format!("a part of {}, which crashed", code_up_to(program, 100)),
        Nearness::BuildFile => "and a build file can cause this kind of error".into(),
        Nearness::Referrer => "which needs the missing symbol".into(),
        Nearness::CiScripts => "which helps to run CI".into(),
    }
}

fn word_of(correction: &Correction, context: &Context) -> String {
    let verdict = if correction.related { "related" } else { "unrelated" };
    let issue = correction.issue.map(|issue| format!(" and points to {}", context.issue(issue))).unwrap_or_default();
    let reason = if correction.reason.is_empty() { String::new() } else { format!(": {}", code(&correction.reason)) };
    format!("{} says that it is {verdict}{issue}{reason}", code_up_to(&correction.by, 100))
}

fn discount(why: Discount, of_issue: bool) -> &'static str {
    match why {
        Discount::TooLate => "that issue was written too late to show that the failure was there before",
        Discount::ClosedBefore => "that issue was already closed, so its fix should be in what was tested",
        Discount::Weak => "that is too old or too loose a match to go by",
        Discount::BlamesThis => "that issue names this pull request, so it is no independent evidence",
        Discount::FixedByThis => "this pull request says that it fixes that issue",
        Discount::SameAuthor if of_issue => "this pull request's author opened that issue",
        Discount::SameAuthor => "that pull request has the same author",
        Discount::DiffNotClear => "only in the kind of error, which this change could cause too",
        Discount::MayContainThis => "that build may have contained this change",
        Discount::Suspect => "that pull request may have caused it there",
        Discount::Alone if of_issue => "that issue does not show the failure anywhere else",
        Discount::Alone => "one unmerged pull request is not enough to go by",
        Discount::OtherSymptom => "with a different error",
        Discount::MayBeFixed => "a revert or a fix may have landed in between",
        Discount::BuildError => "someone may have fixed the build in between",
    }
}
