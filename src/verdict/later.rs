//! What the builder's following builds say: passed again, stays red, or came back.

use super::change::Change;
use super::likeness::{is_same, is_telling};
use super::reverts::references;
use super::site::Site;
use super::{BuildResult, Commit, Discount, Evidence, LaterBuild, Pull, near, touch};
use crate::report::{Agreement, Class, Failure, Kind, Symptom};
use crate::text::{re, stem};

/// What the very next build showed.
pub fn next_build(builds: &[LaterBuild], change: &Change, site: &Site) -> Option<Evidence> {
    let told = builds.iter().find(|build| build.result != BuildResult::Void)?;
    if repeats(told, site.failure) {
        return Some(Evidence::StaysRed { build: told.number });
    }
    if !passed(told, site.failure) {
        return None;
    }
    let hung = site.failure.kind == Kind::Step && site.failure.class() == Some(Class::Timeout);
    let reverted = change.pull.reverted_at.is_some_and(|reverted| told.at.is_none_or(|built| reverted <= built));
    // A build that was lost had commits too.
    let mut up_to_it = builds.iter().take_while(|build| build.result == BuildResult::Void).chain([told]);
    let innocent = |commits: &Vec<Commit>| !commits.iter().any(|commit| may_be_the_fix(commit, change, site));
    Some(if site.failure.kind != Kind::Test && !hung {
        Evidence::PassedLater { build: told.number, why: Discount::BuildError }
    } else if reverted || !up_to_it.all(|build| build.commits.as_ref().is_some_and(innocent)) {
        Evidence::PassedLater { build: told.number, why: Discount::MayBeFixed }
    } else {
        Evidence::PassedAgain { build: told.number }
    })
}

/// The first of the builds that fails the same way.
pub fn recurrence(builds: &[LaterBuild], failure: &Failure) -> Option<u64> {
    builds.iter().find(|build| repeats(build, failure)).map(|build| build.number)
}

fn repeats(build: &LaterBuild, failure: &Failure) -> bool {
    let same_step = |later: &Failure| {
        let agreement = Symptom::compare(failure.symptom.as_ref(), later.symptom.as_ref());
        let says_why = is_telling(failure) || failure.class() == Some(Class::Timeout);
        later.kind == Kind::Step && later.name == failure.name && agreement == Agreement::Same && says_why
    };
    build.failures.iter().any(|later| is_same(failure, later) || same_step(later))
}

/// Whether the steps that showed the failure ran again and passed.
fn passed(build: &LaterBuild, failure: &Failure) -> bool {
    let own_step = [failure.name.clone()];
    let steps = if failure.steps.is_empty() && failure.kind == Kind::Step { &own_step[..] } else { &failure.steps };
    match &build.passed_steps {
        Some(passed) if !steps.is_empty() => steps.iter().all(|step| passed.contains(step)),
        _ => build.result == BuildResult::Passed,
    }
}

fn may_be_the_fix(commit: &Commit, change: &Change, site: &Site) -> bool {
    let message = &commit.message;
    let title = message.lines().next().unwrap_or("");
    // A revert often names its commit by hash alone, which we do not have.
    let undoes = re!(r"(?i)(?-u:\b)(revert|back(ing|ed)? out|roll ?back)").is_match(title)
        && super::reverts::reverted(title, message).is_empty();
    let mends = re!(r"(?i)(?-u:\b)(fix|unbreak|repair|xfail|disabl|skip|unsupported|requires)").is_match(title)
        && re!(r"(?i)(?-u:\b)((build)?bots?|builders?|builds?|ci|tests?|failures?|after)(?-u:\b)").is_match(title);
    let name = stem(site.failure.test_path().map_or("", |(_, path)| path));
    let names_it = name.len() >= 4 && message.contains(name) || message.contains(&site.source.builder());
    let names_us = change.pull.number.is_some_and(|number| references(message).contains(&number));
    let is_near = || {
        let pull = Pull { files: commit.files.clone(), ..Pull::default() };
        let theirs = Change::new(&pull, site.profile);
        touch::touches(&theirs, site).or_else(|| near::near(&theirs, site)).is_some()
    };
    let quotes_us = !change.pull.title.is_empty() && message.contains(&change.pull.title);
    undoes
        || mends
        || names_it
        || names_us
        || quotes_us
        || change.is_by(&commit.author)
        || change.overlaps(&commit.files)
        || is_near()
}
