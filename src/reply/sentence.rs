//! One plain sentence for each kind of evidence, and for each thing that could not be checked.

use super::Context;
use super::impact::{nearness, out_of_reach, touch};
use super::inert::{code, code_up_to, phrase};
use super::page::{counted, list};
use crate::incident::Likeness;
use crate::incident::summary::{Fixed, Rate};
use crate::model::{Advice, Correction, Source};
use crate::verdict::{Discount, Evidence, Finding, Gap, Witness};

pub const NO_EVIDENCE: &str =
    "Nothing known points to this pull request, and nothing rules it out.";

/// `source` is the builder or job that is being judged.
pub fn finding(finding: &Finding, source: &Source, context: &Context) -> String {
    let said = evidence(&finding.evidence, source, context);
    match finding.discount {
        Some(why) => format!("{}, but {}.", said.trim_end_matches('.'), discount(why, false)),
        None => said,
    }
}

fn evidence(evidence: &Evidence, source: &Source, context: &Context) -> String {
    let build = |number: &u64| context.build(source, *number);
    match evidence {
        Evidence::OutOfReach { changed, place, why } => out_of_reach(changed, place, *why),
        Evidence::FlakyOnMain { first, rate, likeness } => {
            let rate =
                rate.as_ref().map(|rate| format!("{}, ", share(rate, source))).unwrap_or_default();
            let (day, first) = (first.at.strftime("%-d %B"), context.run(first, source));
            format!(
                "It is flaky on main, without this change: {rate}first on {day} in {first}{}.",
                caveat(*likeness)
            )
        }
        Evidence::BrokenOnMain { culprit, is_reverted, likeness, fixed, pull_requests } => {
            let reverted = if *is_reverted && fixed.is_none() { " (since reverted)" } else { "" };
            let (culprit, hit) = (context.commit(culprit), victims(*pull_requests));
            format!("It began on main with {culprit}{reverted}{hit}{}.", caveat(*likeness))
        }
        Evidence::FailsOnMain { run, range, likeness, pull_requests, .. } => {
            let range = range
                .as_ref()
                .map(|range| format!(" It began within {}.", context.range(range)))
                .unwrap_or_default();
            let (run, hit) = (context.run(run, source), victims(*pull_requests));
            format!(
                "It fails on main without this change, in {run}{hit}{}.{range}",
                caveat(*likeness)
            )
        }
        Evidence::Outage { run, worker } => {
            let machine = worker.as_ref().map_or("The builder".into(), |worker| {
                format!("Worker {}", code_up_to(worker, 100))
            });
            format!(
                "{machine} fails with this error whatever it builds: on main too, in {}.",
                context.run(run, source)
            )
        }
        Evidence::SeenElsewhere { witnesses, likeness, pull_requests } => {
            let pulls = list(witnesses.iter().map(|witness| witness_of(witness, context)));
            let total = if *pull_requests > witnesses.len() {
                format!("{pull_requests} pull requests, among them ")
            } else {
                String::new()
            };
            format!("It also failed on {total}{pulls}{}.", caveat(*likeness))
        }
        Evidence::Tracked { issue, open, likeness } => {
            format!("Tracked in {} ({}){}.", context.issue(*issue), state(*open), caveat(*likeness))
        }
        Evidence::AlreadyFailing { advice: Advice::Flaky } => {
            "Premerge says that it is flaky on main.".into()
        }
        Evidence::AlreadyFailing { advice: Advice::FailingAtBase } => {
            "Premerge says that it already fails at the base commit.".into()
        }
        Evidence::MachineTrouble { trouble, line } => {
            format!(
                "The log shows machine trouble ({}): {}.",
                phrase(trouble),
                code_up_to(line, 160)
            )
        }
        Evidence::PassedAgain { build: next } => {
            format!(
                "It passed in {}, the builder's next, with no revert or fix between.",
                build(next)
            )
        }
        Evidence::PassedOnRerun => "The same commit passed when it was run again.".into(),
        Evidence::PassedOnMain { run } => {
            format!(
                "It was merged as tested, and main passed with it in {}.",
                context.run(run, source)
            )
        }

        Evidence::PassesAtBase { run } => {
            format!("Main passed at the tested base, in {}.", context.run(run, source))
        }
        Evidence::PassedBefore { run } => {
            format!(
                "Main passed before this change, in {}, and has not failed this way without it.",
                context.run(run, source)
            )
        }
        Evidence::SeenOnce => {
            "It has failed in one build only and gives no reason, as a rare flake would.".into()
        }
        Evidence::Touches { file, what } => {
            format!("This pull request changes {}.", touch(file, what))
        }
        Evidence::Again { landing } => {
            format!(
                "An earlier landing of this change, {}, failed the same way.",
                context.witness(landing)
            )
        }
        Evidence::Near { file, how } => {
            format!("This pull request changes {}, {}.", code(file), nearness(how))
        }
        Evidence::OnlyHere { builders } => {
            format!(
                "It fails the same way on {}, so it is no flake.",
                list(builders.iter().map(|it| code_up_to(it, 100)))
            )
        }
        Evidence::FailedOnRerun => "It failed the same way when the job was run again.".into(),
        Evidence::StaysRed { build: later } => {
            format!("It still fails the same way in {}.", build(later))
        }
        Evidence::Culprit { runs, .. } => {
            format!(
                "Main passed before this change, and failed this way in {} with it.",
                counted(*runs, "build")
            )
        }
        Evidence::CameBack { build: later } => {
            format!(
                "It began with this change and came back in {}, so it may be a new flake.",
                build(later)
            )
        }

        Evidence::Corrected { correction } => format!("{}.", word_of(correction, context)),
        Evidence::Claimed { correction } => {
            format!(
                "{}. That counts once someone with triage rights says so.",
                word_of(correction, context)
            )
        }
        Evidence::Linked { issue, open, why } => {
            format!(
                "It matches {} ({}), but {}.",
                context.issue(*issue),
                state(*open),
                discount(*why, true)
            )
        }
        Evidence::Discounted { witness, why } => {
            format!(
                "It also failed on {}, but {}.",
                context.witness(witness),
                discount(*why, false)
            )
        }
        Evidence::PassedLater { build: later, why } => {
            format!("It passed in {}, but {}.", build(later), discount(*why, false))
        }
        Evidence::Hint { trouble, .. } => {
            format!(
                "The machine may be at fault ({}), but a change can cause that too.",
                phrase(trouble)
            )
        }
    }
}

pub fn gap(gap: Gap) -> &'static str {
    match gap {
        Gap::Cut => {
            "The report or its log could not be read to the end, so there may be more failures."
        }
        Gap::NoDetails => "The report does not say what failed.",
        Gap::UnnamedFailures => "The report counts more failed tests than it names.",
        Gap::FirstFailureOnly => "Buildbot's comment may show only the first failure.",
        Gap::MayHideBuildErrors => {
            "A list of failed tests can hide a build error, and the log was not checked."
        }
        Gap::LogUnavailable => "The full log could not be read yet.",
        Gap::LogGone => "The full log is not available, so it was not checked.",
        Gap::FilesIncomplete => "The changed files are not fully known.",
        Gap::FilesUnavailable => "The changed files could not be read yet.",
        Gap::JobsUnavailable => "The commit's other jobs could not be read yet.",
        Gap::JobsRunning => "Other jobs are still running.",
        Gap::ChecksForbidden => {
            "Other CI systems were not checked: Alibi may not read checks and statuses here."
        }
        Gap::OtherWorkflowsFailed => "Other workflows failed too, which Alibi does not judge here.",
        Gap::UnknownPlace => "It is not known which files can affect what failed.",
    }
}

pub fn share(rate: &Rate, source: &Source) -> String {
    let whose = if rate.builder == source.builder() {
        "this builder".into()
    } else {
        code_up_to(&rate.builder, 100)
    };
    format!("{} of {whose}'s last {} builds", rate.failed, rate.runs)
}

fn victims(pull_requests: usize) -> String {
    if pull_requests > 1 {
        format!(", and has hit {pull_requests} pull requests")
    } else {
        String::new()
    }
}

/// How a break or an outage ended.
pub fn recovery(
    Fixed { green, by, is_revert }: &Fixed,
    source: &Source,
    context: &Context,
) -> String {
    let since = if green.source.builder() == source.builder() { "the builder" } else { "main" };
    let green = context.run(green, source);
    match by {
        Some(by) => {
            let how = if *is_revert { "Reverted" } else { "Fixed" };
            format!("{how} in {}; {since} has been green since {green}.", context.commit(by))
        }
        None => format!("That is over: {since} has been green since {green}."),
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
        Likeness::Name => ", going by the name alone: there is no error text to compare",
        Likeness::Symptom => ", with the same error under another name",
        Likeness::NameAndSymptom | Likeness::Pin => "",
    }
}

fn word_of(correction: &Correction, context: &Context) -> String {
    let verdict = if correction.related { "related" } else { "unrelated" };
    let issue = correction
        .issue
        .map(|issue| format!(" and points to {}", context.issue(issue)))
        .unwrap_or_default();
    let reason = if correction.reason.is_empty() {
        String::new()
    } else {
        format!(": {}", code(&correction.reason))
    };
    format!("{} says that it is {verdict}{issue}{reason}", code_up_to(&correction.by, 100))
}

fn discount(why: Discount, of_issue: bool) -> &'static str {
    match why {
        Discount::TooLate => {
            "that issue was written too late to show that the failure was there before"
        }
        Discount::ClosedBefore => {
            "that issue was already closed, so its fix should be in what was tested"
        }
        Discount::Weak => "that is too old or too loose a match to go by",
        Discount::BlamesThis => {
            "that issue names this pull request, so it is no independent evidence"
        }
        Discount::FixedByThis => "this pull request says that it fixes that issue",
        Discount::SameAuthor if of_issue => "this pull request's author opened that issue",
        Discount::SameAuthor => "that pull request has the same author",
        Discount::DiffNotClear => "only in the kind of error, which this change could cause too",
        Discount::MayContainThis => "that build may have contained this change",
        Discount::Suspect => "that pull request may have caused it there",
        Discount::Alone if of_issue => "that issue does not show the failure anywhere else",
        Discount::Alone => "an unmerged pull request is not enough to go by",
        Discount::OtherSymptom => "with a different error",
        Discount::MayBeFixed => "a revert or a fix may have landed in between",
        Discount::BuildError => "someone may have fixed the build in between",
        Discount::ComesEveryTime => "a flake does not explain a failure that comes every time",
        Discount::MayBeBaseOrMachine => "a broken base or machine would do that too",
        Discount::Disproved => "main's builds show otherwise",
        Discount::NotOnMain => "main would then fail this way too, and has not so far",
        Discount::KnownBefore => "the failure is known from before this change",
    }
}
