//! An issue describes the failure, and was written where this change cannot have been its cause.

use std::collections::HashSet;

use crate::impact;
use crate::incident::Likeness;
use crate::incident::likeness::says_why;
use crate::incident::tracker::{Candidate, Flaw, Tracker};
use crate::model::windows::{HINDSIGHT, UNVETTED_ISSUE};
use crate::model::{Agreement, Issue, Kind};
use crate::prose::titles;
use crate::verdict::evidence::{Evidence, OnlyLinked};
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

/// How many issues one failure is linked to.
const LINKS: usize = 3;

/// What an issue says of this pull request or of an earlier landing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reference {
    None,
    Mentions,
    Blames,
}

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let mut found = Vec::new();
    for candidate in &subject.issues {
        let reference =
            reference(subject, candidate.tracker.issue).max(blame_in_comments(subject, candidate));
        let why_not = why_only_linked(subject, candidate, reference);
        let is_named = reference != Reference::None || why_not == Some(OnlyLinked::FixedByThis);
        let has_same_error =
            candidate.fit.agreement == Agreement::Same && says_why(subject.failure());
        if why_not.is_none()
            || is_named
            || candidate.is_worth_a_link
                && (has_same_error || impact::touches(subject.change, &subject.site).is_none())
        {
            let is_remote = reference == Reference::None && candidate.is_remote(subject.alarm.at);
            let rank = (
                why_not.is_some(),
                is_remote,
                !candidate.tracker.issue.is_open(),
                reference == Reference::None,
            );
            found.push((rank, finding(subject, candidate, why_not)));
        }
    }
    found.sort_by_key(|(rank, finding)| (*rank, finding.fact));
    // An issue is there once more for each of its comments.
    let mut listed = HashSet::new();
    found.retain(|(_, finding)| listed.insert(finding.issue()));
    let strongest = found.iter().map(|(_, finding)| finding.fact).min();
    let mut findings: Vec<_> = found.into_iter().map(|(_, finding)| finding).collect();
    // The one that decides stays, however many rank before it.
    let decisive = findings.iter().position(|finding| Some(finding.fact) == strongest).unwrap_or(0);
    findings.truncate(LINKS.max(decisive + 1));
    findings
}

fn finding(subject: &Subject, candidate: &Candidate, why_not: Option<OnlyLinked>) -> Finding {
    let (tracker, fit) = (candidate.tracker, candidate.fit);
    let (issue, open) = (tracker.issue.number, tracker.issue.is_open());
    let Some(why) = why_not else {
        // Any test can print the error of another, so that alone is no proof. The build's own
        // errors are not the test's.
        let is_by_error_alone = fit.names_no_test && subject.failure().kind == Kind::Test;
        let is_same_error = fit.likeness >= Likeness::Symptom && says_why(subject.failure());
        let is_exact = matches!(fit.likeness, Likeness::Pin | Likeness::Family) || is_same_error;
        let is_certain = is_exact
            && !is_by_error_alone
            && !may_be_written_for_the_occasion(subject, tracker.issue);
        let fact = match (is_certain, tracker.reading.flaky) {
            (true, true) => Fact::KnownFlake,
            (true, false) => Fact::BrokenBase,
            (false, _) => Fact::SeenBefore,
        };
        return fact.shown_by(Evidence::Tracked { issue, open, likeness: fit.likeness });
    };
    let may_be_this_flake = fit.flaw.is_none()
        && tracker.reading.flaky
        && matches!(why, OnlyLinked::Weak | OnlyLinked::ClosedBefore | OnlyLinked::DiffNotClear);
    let fact = match why {
        OnlyLinked::FixedByThis => Fact::ClaimsFix,
        _ if may_be_this_flake => Fact::MayBeFlake,
        _ => Fact::Note,
    };
    fact.shown_by(Evidence::Linked { issue, open, why })
}

/// Anyone can open an issue. The author's own, and a fresh one by someone without triage rights,
/// only corroborate.
fn may_be_written_for_the_occasion(subject: &Subject, issue: &Issue) -> bool {
    let written = issue.edited_at.max(issue.created_at);
    let opened =
        subject.pull().created_at.map_or(subject.alarm.at, |opened| opened.min(subject.alarm.at));
    let is_fresh = written.is_none_or(|written| opened.duration_since(written) < UNVETTED_ISSUE);
    is_fresh && (!issue.trusted || subject.pull().is_by(&issue.author))
}

fn why_only_linked(
    subject: &Subject,
    candidate: &Candidate,
    reference: Reference,
) -> Option<OnlyLinked> {
    let (tracker, fit, pull) = (candidate.tracker, candidate.fit, subject.pull());
    let (issue, is_pin) = (tracker.issue, fit.likeness == Likeness::Pin);
    let tolerated = if is_pin { Reference::Mentions } else { Reference::None };
    let written = issue.edited_at.or(issue.created_at);
    let is_older_than_the_pull =
        written.zip(pull.created_at).is_some_and(|(written, opened)| written < opened);
    let base = subject.index.history.position(subject.run());
    let was_open_at_base = issue.is_open() || issue.closed_at.is_some_and(|closed| closed > base);
    // The issue may well be about the first landing, whether or not it says so.
    let may_be_about_first_landing =
        subject.independence.is_reland && !tracker.reading.flaky && !is_pin;
    // A backport of main's culprit fails just as main does.
    let is_named = |line: &String| issue.title.contains(line) || issue.body.contains(line);
    let is_of_another_branch =
        !tracker.reading.flaky && subject.run().line.as_ref().is_some_and(|line| !is_named(line));
    let reasons = [
        (OnlyLinked::BlamesThis, reference > tolerated),
        (
            OnlyLinked::FixedByThis,
            titles::fixed_issues(&pull.title, &pull.body).contains(&issue.number),
        ),
        (OnlyLinked::SameAuthor, pull.is_by(&issue.author) && !is_older_than_the_pull),
        (OnlyLinked::OtherBranch, is_of_another_branch),
        (OnlyLinked::TooLate, !was_in_time(subject, candidate)),
        (OnlyLinked::ClosedBefore, !was_open_at_base),
        (OnlyLinked::OtherSymptom, fit.flaw == Some(Flaw::OtherSymptom)),
        (OnlyLinked::Weak, fit.flaw.is_some() || candidate.is_stale || may_be_about_first_landing),
        (OnlyLinked::Alone, !is_pin && may_be_about_this_run(subject, tracker)),
        (
            OnlyLinked::DiffNotClear,
            fit.likeness == Likeness::Family
                && !impact::diff_is_clear(subject.change, &subject.site),
        ),
    ];
    reasons.into_iter().find(|(_, applies)| *applies).map(|(why_not, _)| why_not)
}

fn reference(subject: &Subject, issue: &Issue) -> Reference {
    let independence = subject.independence;
    let landings = independence
        .references
        .iter()
        .filter(|&&number| independence.is_reland && number != issue.number);
    let ours: Vec<_> = subject.pull().number.iter().chain(landings).collect();
    let lines = issue.body.lines().chain([issue.title.as_str()]);
    let naming =
        lines.filter(|line| titles::references(line).iter().any(|number| ours.contains(&number)));
    let references = naming
        .map(|line| if titles::blames(line) { Reference::Blames } else { Reference::Mentions });
    references.max().unwrap_or(Reference::None)
}

/// A comment that blames the pull request speaks for the whole issue. One that only mentions it
/// does not.
fn blame_in_comments(subject: &Subject, candidate: &Candidate) -> Reference {
    let accounts = subject.issues.iter().map(|other| other.tracker.issue);
    let mut accounts = accounts.filter(|issue| issue.number == candidate.tracker.issue.number);
    if accounts.any(|issue| reference(subject, issue) == Reference::Blames) {
        Reference::Blames
    } else {
        Reference::None
    }
}

/// Whether the text that matches was there before the merge, and soon enough after the alarm.
fn was_in_time(subject: &Subject, candidate: &Candidate) -> bool {
    let issue = candidate.tracker.issue;
    let is_in_time = |moment: Option<jiff::Timestamp>| {
        subject.independence.is_before_merge(moment)
            && moment.is_none_or(|moment| moment <= subject.alarm.at + HINDSIGHT)
    };
    let matched_before_the_edit = || {
        Tracker::original(issue).is_some_and(|original| {
            let then = original.fit(&subject.site);
            original.reading.flaky >= candidate.tracker.reading.flaky
                && then.is_some_and(|then| {
                    then.flaw.is_none() && then.likeness >= candidate.fit.likeness
                })
        })
    };
    is_in_time(issue.created_at)
        && (issue.edited_at.is_none() || is_in_time(issue.edited_at) || matched_before_the_edit())
}

/// Whether all that the issue has seen may be this pull request's own failure, whoever wrote it
/// down.
fn may_be_about_this_run(subject: &Subject, tracker: &Tracker) -> bool {
    let (issue, reading, pull) = (tracker.issue, &tracker.reading, subject.pull());
    let is_older_than_the_pull =
        issue.known_since().zip(pull.created_at).is_some_and(|(issue, pull)| issue < pull);
    // The builder was green until this change, so a test that premerge fails every time was not
    // broken on main.
    let may_be_about_premerge =
        subject.run().is_on_main() && !reading.flaky && !is_older_than_the_pull;
    let follows_the_alarm = issue.known_since().is_some_and(|written| written >= subject.alarm.at);
    // Without our number, a pull request that it names may be this one.
    let points_elsewhere =
        reading.widespread && pull.number.is_some() || tracker.names_builder(&subject.site);
    // What the issue had seen before says nothing of a test that someone has added to it since.
    let was_added_since = follows_the_alarm && issue.known_since() != issue.created_at;
    was_added_since || !points_elsewhere && (may_be_about_premerge || follows_the_alarm)
}
