//! A builder's unbroken run of one failure on main: where it began, and what ended it.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use super::index::{Hit, Index};
use super::likeness::Match;
use crate::impact::{self, Site};
use crate::model::windows::{LONGEST_UNSEEN_BREAK, OUTAGE_GAP};
use crate::model::{Commit, Kind, Pull, Run, RunId, RunResult, TICK};
use crate::prose::titles;
use crate::text::{same_login, stem};

pub struct Streak<'a> {
    pub builder: String,
    /// Never empty.
    pub failed: Vec<Hit<'a>>,
    /// The last run before them that passed.
    pub last_pass: Option<&'a Run>,
    /// The commits after the last pass up to the first failure, if all are known.
    pub range: Option<Vec<&'a Commit>>,
    pub end: End<'a>,
}

pub enum End<'a> {
    /// No later run is known to have passed.
    Open,
    /// A later comment of Buildbot's shows that the builder was green by then.
    Implied { by: &'a Run },
    /// For a test that passed on a retry, `run` is the one that failed.
    Passed { run: &'a Run, cure: Cure<'a> },
}

/// What made a failure go away.
#[derive(Clone, Copy)]
pub enum Cure<'a> {
    /// Nothing did: all commits in between are known, and none could be the fix.
    Nothing,
    /// The commits in between are not all known.
    Unknown,
    /// A commit in between could be the fix.
    Perhaps,
    Revert {
        revert: &'a Commit,
        of: &'a Commit,
    },
}

impl<'a> Streak<'a> {
    pub fn first(&self) -> &'a Run {
        self.failed[0].run
    }

    pub fn last(&self) -> &'a Run {
        self.failed[self.failed.len() - 1].run
    }

    pub fn has(&self, run: RunId) -> bool {
        self.failed.iter().any(|hit| hit.run.id == run)
    }

    pub fn cure(&self) -> Option<Cure<'a>> {
        if let End::Passed { cure, .. } = self.end { Some(cure) } else { None }
    }

    pub fn went_away_by_itself(&self) -> bool {
        matches!(self.cure(), Some(Cure::Nothing))
    }

    /// Whether the very tree that first failed had passed before.
    pub fn began_on_same_tree(&self) -> bool {
        self.last_pass.is_some_and(|pass| is_same_tree(pass, self.first()))
    }

    /// Whether the very tree that last failed has passed since.
    pub fn ended_on_same_tree(&self) -> bool {
        matches!(self.end, End::Passed { run, .. } if is_same_tree(run, self.last()))
    }

    /// Whether a run before a merge falls within it: by its base where a commit turned main, and
    /// by the time where none did.
    pub fn covers(&self, index: &Index, run: &Run) -> bool {
        let place = |run| index.history.position(run);
        let has_begun = match (self.last_pass, self.good_until(index)) {
            (Some(pass), _) if self.began_on_same_tree() => pass.ended_at < run.ended_at,
            (_, Some(good)) => good < place(run),
            (_, None) => place(self.first()) - OUTAGE_GAP < place(run),
        };
        has_begun
            && match self.end {
                End::Passed { run: pass, .. } if self.ended_on_same_tree() => {
                    run.started_at < pass.started_at
                }
                _ => place(run) < self.lasts_until(index),
            }
    }

    /// The place on main where it ended, or must be supposed to have.
    fn lasts_until(&self, index: &Index) -> Timestamp {
        let last_failed = index.history.position(self.last());
        let is_end_unseen = matches!(self.end, End::Open | End::Implied { .. });
        let reverts = self.range.iter().flatten().filter_map(|suspect| suspect.change.reverted_at);
        let reverts = reverts.filter(|reverted| is_end_unseen && *reverted > last_failed);
        reverts
            .chain(self.good_from(index))
            .fold(last_failed + LONGEST_UNSEEN_BREAK, Timestamp::min)
    }

    /// The place on main that is last known not to fail.
    pub fn good_until(&self, index: &Index) -> Option<Timestamp> {
        let before_range = || Some(self.range.as_ref()?.first()?.at - TICK);
        self.last_pass.map(|run| index.history.position(run)).or_else(before_range)
    }

    /// The first place on main that is known not to fail any more.
    pub fn good_from(&self, index: &Index) -> Option<Timestamp> {
        match self.end {
            End::Open => None,
            End::Passed { cure: Cure::Revert { revert, .. }, .. } => Some(revert.at),
            End::Passed { run, .. } => Some(index.history.position(run)),
            End::Implied { by } => Some(index.history.position(by) - TICK),
        }
    }
}

/// The streaks of a failure on every builder. `hits` are all the runs that have it, or one like it.
pub fn streaks<'a>(index: &Index<'a>, site: &Site, hits: &[Hit<'a>]) -> Vec<Streak<'a>> {
    let on_main = || hits.iter().filter(|hit| hit.run.is_on_main());
    let by_run: HashMap<_, _> = on_main().map(|hit| (hit.run.id, *hit)).collect();
    let builders = BTreeSet::from_iter(
        on_main().filter(|hit| is_failure(hit)).map(|hit| hit.run.source.builder()),
    );
    let mut streaks: Vec<_> = builders
        .into_iter()
        .flat_map(|builder| Walk::new(index, site, builder).through(&by_run))
        .collect();
    streaks.sort_by_key(|streak| (index.history.position(streak.first()), streak.first().id));
    streaks
}

fn is_same_tree(one: &Run, other: &Run) -> bool {
    one.main_commit().is_some() && one.main_commit() == other.main_commit()
}

fn is_failure(hit: &Hit) -> bool {
    hit.likeness().is_some()
}

/// Goes through one builder's runs in order.
struct Walk<'a, 'w, 's> {
    index: &'w Index<'a>,
    site: &'w Site<'s>,
    builder: String,
    done: Vec<Streak<'a>>,
    current: Option<Streak<'a>>,
    last_pass: Option<&'a Run>,
    /// Since the last failure, a run was red and did not get as far as the failure.
    passed_over_red: bool,
}

impl<'a, 'w, 's> Walk<'a, 'w, 's> {
    fn new(index: &'w Index<'a>, site: &'w Site<'s>, builder: String) -> Self {
        Self {
            index,
            site,
            builder,
            done: Vec::new(),
            current: None,
            last_pass: None,
            passed_over_red: false,
        }
    }

    fn through(mut self, hits: &HashMap<RunId, Hit<'a>>) -> Vec<Streak<'a>> {
        let (history, runs) = (self.index.history, self.index.runs_of(&self.builder));
        let mut failures =
            runs.iter().filter_map(|run| hits.get(&run.id)).filter(|hit| is_failure(hit));
        let steps = failures.next().map(steps_of).unwrap_or_default();
        let mut newest_commit = None;
        for &run in runs {
            let commit_at = history.commit_of(run).map(|commit| commit.at);
            let is_old_tree_again =
                commit_at.is_some() && commit_at < newest_commit && run.reported.is_none();
            newest_commit = newest_commit.max(commit_at);
            match hits.get(&run.id) {
                _ if is_old_tree_again => {}
                Some(hit) if is_failure(hit) => self.fail(*hit),
                // A test that fails in another way hides whether it would still fail in this one.
                Some(Hit { found: Match::OtherSymptom, .. }) => self.passed_over_red = true,
                _ if run.got_through(&steps) => self.pass(run),
                _ => self.passed_over_red |= run.result == RunResult::Failed,
            }
        }
        self.done.extend(self.current);
        self.done
    }

    fn fail(&mut self, hit: Hit<'a>) {
        let history = self.index.history;
        // Buildbot comments only on a red build that follows a green one and has one change.
        let is_reported = hit.run.reported.is_some() || hit.run.commented.is_some();
        if let Some(streak) = self.current.take_if(|_| is_reported) {
            self.done.push(Streak { end: End::Implied { by: hit.run }, ..streak });
            self.last_pass = None;
        }
        self.passed_over_red = false;
        if let Some(streak) = &mut self.current {
            streak.failed.push(hit);
        } else {
            let observed = self.last_pass.and_then(|pass| history.commits_between(pass, hit.run));
            let reported = || Some(vec![history.commit_of(hit.run).filter(|_| is_reported)?]);
            let last_pass = self.last_pass.filter(|_| observed.is_some() || !is_reported);
            let (builder, range) = (self.builder.clone(), observed.or_else(reported));
            self.current =
                Some(Streak { builder, failed: vec![hit], last_pass, range, end: End::Open });
        }
        if hit.passed_on_retry {
            self.pass(hit.run);
        }
    }

    fn pass(&mut self, run: &'a Run) {
        if let Some(streak) = self.current.take() {
            let cure = self.cure(&streak, run);
            self.done.push(Streak { end: End::Passed { run, cure }, ..streak });
        }
        self.last_pass = Some(run);
    }

    fn cure(&self, streak: &Streak<'a>, pass: &'a Run) -> Cure<'a> {
        if pass.id == streak.last().id {
            return Cure::Nothing;
        }
        let Some(between) = self.index.history.commits_between(streak.last(), pass) else {
            return Cure::Unknown;
        };
        let suspects = streak.range.as_deref().unwrap_or_default();
        for &revert in &between {
            let reverted = suspects.iter().find(|suspect| is_revert_of(revert, suspect));
            if let Some(&of) = reverted.filter(|of| self.cured_it(revert, of, suspects, &between)) {
                return Cure::Revert { revert, of };
            }
        }
        let was_reverted = |suspect: &&Commit| {
            suspect.change.reverted_at.is_some_and(|reverted| reverted <= pass.started_at)
        };
        let is_unread = |change: &Pull| change.files.is_empty() && change.changed_files != Some(0);
        let lacks_files = between.iter().any(|commit| is_unread(&commit.change));
        if between.iter().any(|commit| self.may_be_the_fix(commit, suspects)) {
            Cure::Perhaps
        } else if lacks_files || self.passed_over_red || suspects.iter().any(was_reverted) {
            Cure::Unknown
        } else {
            Cure::Nothing
        }
    }

    /// A revert that lands just then may be about something else. It counts if it takes out the
    /// only suspect or one that edits what failed, or if nothing else could be the fix.
    fn cured_it(
        &self,
        revert: &Commit,
        of: &'a Commit,
        suspects: &[&'a Commit],
        between: &[&'a Commit],
    ) -> bool {
        let others = Vec::from_iter(suspects.iter().copied().filter(|it| it.sha != of.sha));
        let is_another_fix =
            |commit: &&'a Commit| commit.sha != revert.sha && self.may_be_the_fix(commit, &others);
        others.is_empty()
            || self.index.edits(of, self.site)
            || self.index.can_reach(of, self.site) && !between.iter().any(is_another_fix)
    }

    fn may_be_the_fix(&self, commit: &'a Commit, suspects: &[&'a Commit]) -> bool {
        let Some(change) = self.index.change(commit) else { return true };
        let (title, body) = (&commit.change.title, &commit.change.body);
        let says = |words: &str| title.contains(words) || body.contains(words);
        let test = stem(self.site.failure.test_path().map_or("", |(_, path)| path));
        let names_the_failure = test.len() >= 4 && says(test) || says(&self.builder);
        let named = [titles::references(title), titles::references(body)].concat();
        let follows_up = |suspect: &&Commit| {
            let theirs = &suspect.change;
            let names_it = theirs.number.is_some_and(|number| named.contains(&number))
                || !theirs.title.is_empty() && says(&theirs.title)
                || suspect.hash().and_then(|hash| hash.get(..7)).is_some_and(says);
            may_be_one_person(&theirs.author, &commit.change.author)
                || names_it
                || change.overlaps(&theirs.files)
        };
        titles::may_mend_ci(title, body)
            || names_the_failure
            || suspects.iter().any(follows_up)
            || impact::touches(change, self.site).is_some()
            || impact::near(change, self.site).is_some()
    }
}

/// Each is a login or, for a commit that GitHub ties to no account, a name. A name and a login
/// cannot be compared.
fn may_be_one_person(one: &str, other: &str) -> bool {
    let is_name = |author: &str| author.contains([' ', '<', '@']);
    !one.is_empty()
        && !other.is_empty()
        && (same_login(one, other) || is_name(one) != is_name(other))
}

/// The steps that must have run for a build to have passed this failure.
fn steps_of(hit: &Hit) -> Vec<String> {
    let failure = hit.failure;
    if failure.steps.is_empty() && failure.kind == Kind::Step {
        vec![failure.name.clone()]
    } else {
        failure.steps.clone()
    }
}

pub fn is_revert_of(revert: &Commit, commit: &Commit) -> bool {
    let (title, body) = (&revert.change.title, &revert.change.body);
    if !titles::is_revert(title) && !body.contains("everts ") {
        return false;
    }
    let by_number =
        commit.change.number.is_some_and(|number| titles::reverted(title, body).contains(&number));
    let by_hash = titles::reverted_commits(title, body).any(|hash| commit.sha.starts_with(hash));
    by_number || by_hash || titles::quotes_as_reverted(title, &commit.change.title)
}
