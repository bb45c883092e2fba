//! The one filter that decides which runs can speak for a pull request. Its own runs, trees that
//! contain it and its earlier landings never do.

use std::cell::RefCell;
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use crate::clock::minutes;
use crate::impact::Change;
use crate::incident::is_revert_of;
use crate::model::windows::{HINDSIGHT, MEMORY, RELAND_GAP};
use crate::model::{Alarm, Commit, History, Pull, Run, RunId};
use crate::prose::titles::{change_title, is_reland, is_revert, references};

/// A commit's date may lie this much before the time that GitHub gives for its merge.
const MERGE_SLACK: SignedDuration = minutes(1);

/// What another run is to the pull request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Own,
    /// It is too old or too new, its tree may hold the change, or it is the same author's.
    Excluded,
    Independent,
}

pub struct Independence<'a> {
    alarm: &'a Alarm,
    change: &'a Change<'a>,
    history: &'a History,
    pub is_reland: bool,
    /// The issues and pull requests that its title and description name.
    pub references: Vec<u64>,
    title: Option<String>,
    /// Its own commit on main, if we have that.
    pub commit: Option<&'a Commit>,
    /// When it reached main.
    pub merged_at: Option<Timestamp>,
    /// Each with the time until which it stayed on main.
    earlier_landings: Vec<(&'a Commit, Timestamp)>,
    known: RefCell<HashMap<RunId, Relation>>,
}

impl<'a> Independence<'a> {
    pub fn new(alarm: &'a Alarm, change: &'a Change<'a>, history: &'a History) -> Self {
        let pull = change.pull;
        let is_ours =
            |run: &&Run| run.id == alarm.run.id || run.pull.is_some() && run.pull == pull.number;
        // Buildbot builds only what was merged, so any comment of its own dates the merge.
        let built = || history.runs.values().filter(is_ours).filter(|run| run.is_on_main());
        let has_our_number = |commit: &&Commit| {
            pull.number.is_some() && commit.change.number == pull.number
                || Some(&commit.sha) == pull.merge_commit.as_ref()
        };
        let commit = history
            .commits
            .values()
            .filter(has_our_number)
            .min_by_key(|commit| (commit.hash().is_none(), commit.at));
        let commit = commit.or_else(|| built().find_map(|run| history.commit_of(run)));
        let dates = [
            pull.merged_at,
            commit.map(|commit| commit.at),
            built().map(|run| run.started_at).min(),
        ];
        let mut independence = Self {
            alarm,
            change,
            history,
            is_reland: is_reland(&pull.title),
            references: [references(&pull.title), references(&pull.body)].concat(),
            title: change_title(&pull.title),
            commit,
            merged_at: dates.into_iter().flatten().min(),
            earlier_landings: Vec::new(),
            known: RefCell::default(),
        };
        independence.earlier_landings = independence.find_earlier_landings();
        independence
    }

    pub fn of(&self, run: &Run) -> Relation {
        *self.known.borrow_mut().entry(run.id).or_insert_with(|| self.relation(run))
    }

    /// Whether main is known not to have held the change at that moment.
    pub fn is_before_merge(&self, moment: Option<Timestamp>) -> bool {
        self.merged_at.is_none_or(|merged| moment.is_some_and(|moment| moment < merged))
    }

    pub fn is_our_commit(&self, commit: &Commit) -> bool {
        self.commit.is_some_and(|ours| crate::incident::is_same_commit(ours, commit))
    }

    pub fn is_earlier_landing(&self, commit: &Commit) -> bool {
        self.earlier_landings.iter().any(|(landing, _)| landing.sha == commit.sha)
    }

    /// Whether `other` is this change under another number. Two authors may well give their changes
    /// one title.
    pub fn is_same_change(&self, other: &Pull) -> bool {
        let pull = self.change.pull;
        let may_be_the_same = self.is_reland || pull.is_by(&other.author);
        if !may_be_the_same || other.number.is_some() && other.number == pull.number {
            return false;
        }
        let has_our_title = self.title.is_some() && self.title == change_title(&other.title);
        let is_named = other.number.is_some_and(|number| self.references.contains(&number));
        let was_taken_out = other.reverted_at.is_some() && self.change.overlaps(&other.files);
        has_our_title || self.is_reland && !is_revert(&other.title) && (is_named || was_taken_out)
    }

    fn find_earlier_landings(&self) -> Vec<(&'a Commit, Timestamp)> {
        let commits = || self.history.commits.values();
        let is_earlier =
            |commit: &&Commit| commit.at <= self.alarm.at && !self.is_our_commit(commit);
        let with_end = |landing: &'a Commit| {
            let reverts =
                commits().filter(|revert| revert.at > landing.at && is_revert_of(revert, landing));
            (
                landing,
                reverts
                    .map(|revert| revert.at)
                    .chain(landing.change.reverted_at)
                    .min()
                    .unwrap_or(Timestamp::MAX),
            )
        };
        commits()
            .filter(is_earlier)
            .filter(|commit| self.is_same_change(&commit.change))
            .map(with_end)
            .collect()
    }

    fn relation(&self, run: &Run) -> Relation {
        let (ours, age) = (self.change.pull, self.alarm.at.duration_since(run.ended_at));
        let theirs = self.history.pulls.get(&run.id).map(|tested| &tested.pull);
        if run.id == self.alarm.run.id || run.pull.is_some() && run.pull == ours.number {
            Relation::Own
        } else if age > MEMORY
            || age < -HINDSIGHT
            || self.tree_may_hold_it(run)
            || theirs.is_some_and(|it| ours.is_by(&it.author) || self.may_be_built_on_it(it))
        {
            Relation::Excluded
        } else {
            Relation::Independent
        }
    }

    /// Whether the commit of main that a run built, or built on, may hold this change in any of its
    /// landings.
    fn tree_may_hold_it(&self, run: &Run) -> bool {
        let commit = self.history.commit_of(run).filter(|commit| commit.hash().is_some());
        let is_reported_only = commit.is_none() && run.is_on_main() && run.reported.is_some();
        let position = if is_reported_only { run.ended_at } else { self.history.position(run) };
        let lacks_our_commit =
            commit.is_some() && self.commit.is_none_or(|ours| ours.hash().is_none());
        let slack = if lacks_our_commit { MERGE_SLACK } else { SignedDuration::ZERO };
        let holds_earlier_landing = self
            .earlier_landings
            .iter()
            .any(|(landing, until)| landing.at <= position && position < *until);
        let may_hold_unknown_landing = self.is_reland
            && self.earlier_landings.is_empty()
            && self.alarm.at.duration_since(position) <= RELAND_GAP
            && position < self.history.position(&self.alarm.run);
        !self.is_before_merge(Some(position + slack))
            || holds_earlier_landing
            || may_hold_unknown_landing
    }

    /// Whether another pull request's own commits may hold this change.
    fn may_be_built_on_it(&self, theirs: &Pull) -> bool {
        let ours = self.change.pull;
        let has_numbers = ours.number.is_some() && theirs.number.is_some();
        let can_tell_apart = has_numbers || !ours.author.is_empty() && !theirs.author.is_empty();
        let names_us = |number| {
            theirs.parents.contains(&number)
                || [&theirs.title, &theirs.body]
                    .iter()
                    .any(|text| references(text).contains(&number))
        };
        !can_tell_apart
            || theirs.stacked
            || ours.number.is_some_and(names_us)
            || theirs.number.is_some_and(|number| ours.parents.contains(&number))
            || self.change.overlaps(&theirs.files)
            || self.is_same_change(theirs)
    }
}
