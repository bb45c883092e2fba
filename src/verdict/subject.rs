//! One failure of one alarm, and what is known around it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::evidence::Witness;
use super::independence::{Independence, Relation};
use crate::impact::{Change, Site};
use crate::incident::likeness::has_same_type;
use crate::incident::tracker::Candidate;
use crate::incident::{Episode, Hit, Incident, IncidentKind, Index, Streak};
use crate::model::{Alarm, Correction, Failure, OccurrenceId, Pull, Run, Source, TestedPull};

pub struct Subject<'a> {
    pub alarm: &'a Alarm,
    pub id: OccurrenceId,
    pub tested: &'a TestedPull,
    pub change: &'a Change<'a>,
    pub site: Site<'a>,
    pub index: &'a Index<'a>,
    pub independence: &'a Independence<'a>,
    /// Every run that has the failure or one like it, this one included, the earliest first.
    pub hits: Rc<[Hit<'a>]>,
    pub incidents: Rc<[Incident<'a>]>,
    /// The issues that match, the best first.
    pub issues: Vec<Candidate<'a>>,
    /// Another job of the same workflow run passed the step that failed here.
    pub passed_beside: bool,
}

impl<'a> Subject<'a> {
    pub fn run(&self) -> &'a Run {
        &self.alarm.run
    }

    pub fn pull(&self) -> &'a Pull {
        &self.tested.pull
    }

    pub fn failure(&self) -> &'a Failure {
        self.site.failure
    }

    /// The builder that does on main what this run's does.
    pub fn builder_on_main(&self) -> String {
        self.index.on_main(&self.run().source)
    }

    pub fn incident_of(&self, run: &Run) -> Option<&Incident<'a>> {
        self.incidents.iter().find(|incident| incident.has(run.id))
    }

    /// The incident that this very occurrence belongs to.
    pub fn incident(&self) -> Option<&Incident<'a>> {
        self.incident_of(self.run())
    }

    /// After the merge, the streak that this run is part of, and those of other builders beside it.
    pub fn streak(&self) -> Option<(&Episode<'a>, &Streak<'a>)> {
        let ours = self.run().id;
        let episode = self.incident()?.episodes.iter().find(|episode| episode.has(ours))?;
        Some((episode, episode.streaks.iter().find(|streak| streak.has(ours))?))
    }

    pub fn is_independent(&self, run: &Run) -> bool {
        self.independence.of(run) == Relation::Independent
    }

    /// The pull request's runs on this very tree that failed this way and did not pass when re-run.
    pub fn own_failures(&self) -> Vec<&'a Run> {
        let ours = self.run();
        let is_own = |hit: &&Hit| {
            hit.run.is_on_main() == ours.is_on_main()
                && self.independence.of(hit.run) == Relation::Own
        };
        let is_of_this_tree = |hit: &&Hit| match hit.run.head().zip(ours.head()) {
            Some((theirs, ours)) => theirs == ours,
            None => {
                let tested = self.index.history.pulls.get(&hit.run.id);
                hit.run.is_on_main()
                    || tested.is_some_and(|it| it.pull.pushed_since == self.pull().pushed_since)
            }
        };
        // A break's message may differ from job to job.
        let stands = |hit: &&Hit| {
            let is_alike = hit.likeness().is_some() || has_same_type(self.failure(), hit.failure);
            is_alike && !self.index.passed_on_same_tree(hit)
        };
        let hits = self.hits.iter().filter(is_own).filter(is_of_this_tree).filter(stands);
        let mut runs = Vec::from_iter(hits.map(|hit| hit.run));
        let jobs = runs.iter().filter(|run| matches!(run.source, Source::Job { .. }));
        let jobs = Vec::from_iter(jobs.map(|run| run.job));
        // A job that the profile does not know as premerge has another name than its report.
        runs.retain(|run| {
            let is_report = matches!(run.source, Source::Premerge { .. }) && run.reported.is_some();
            !is_report || !jobs.iter().any(|job| run.job.is_none() || run.job == *job)
        });
        runs
    }

    /// Main's green run of the tested base, on the same builder. The next run will do if the one
    /// before the base passed too, and none between had the failure.
    pub fn green_base(&self) -> Option<&'a Run> {
        let (ours, history, builder) = (self.run(), self.index.history, self.builder_on_main());
        if ours.is_on_main() {
            // One red build after the merge may be a stale build folder, so it takes a break.
            let (episode, streak) = self.streak()?;
            let is_ours = |commit| self.independence.is_our_commit(commit);
            let was_built_alone = matches!(episode.range()?[..], [only] if is_ours(only));
            let is_break =
                self.incident()?.kind == IncidentKind::Break && episode.failed().count() > 1;
            return streak.last_pass.filter(|_| was_built_alone && is_break);
        }
        let base = history.commit_of(ours)?.at;
        let green = self.index.runs_of(&builder).iter().copied();
        let green = green.filter(|run| run.got_through(&self.failure().steps));
        let placed = green.filter_map(|run| Some((history.commit_of(run)?.at, run)));
        let before = placed.clone().map(|(at, _)| at).filter(|at| *at <= base).max()?;
        let (after, run) = placed.filter(|(at, _)| *at >= base).min_by_key(|(at, _)| *at)?;
        let failed_between = self.hits.iter().any(|hit| {
            hit.run.is_on_main()
                && (before..=after).contains(&history.position(hit.run))
                && hit.run.source.builder() == builder
        });
        (!failed_between).then_some(run)
    }

    /// The word that counts of those that people have said on this failure: the latest that
    /// decides.
    pub fn last_word(&self) -> Option<&'a Correction> {
        let (failure, source, at) = (self.failure(), &self.run().source, self.alarm.at);
        let words = self.tested.corrections.iter();
        let words = words.filter(|word| word.applies_to(self.id, failure, source, at));
        words.max_by_key(|word| (word.decides(), word.at))
    }

    /// The latest correction that decides another run's failure.
    pub fn last_word_on(&self, hit: &Hit<'a>) -> Option<&'a Correction> {
        let (run, failure) = (hit.run, hit.failure);
        let id = || OccurrenceId::new(&run.source, failure, 0);
        let corrections = self.index.history.pulls.get(&run.id)?.corrections.iter();
        let words = corrections.filter(|word| {
            word.decides() && word.applies_to(id(), failure, &run.source, run.ended_at)
        });
        words.max_by_key(|word| word.at)
    }

    pub fn witness(&self, hit: &Hit<'a>) -> Witness {
        Witness {
            pull_request: hit.run.pull,
            comment_id: hit.run.comment().or(hit.run.commented.and_then(|it| it.comment)),
            passed_on_rerun: self.index.passed_on_same_tree(hit),
            cleared_by: self.last_word_on(hit).filter(|it| !it.related).map(|it| it.by.clone()),
        }
    }
}

pub fn builders_of(runs: &[&Run]) -> BTreeSet<String> {
    runs.iter().map(|run| run.source.builder()).collect()
}
