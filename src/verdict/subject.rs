//! One failure of one alarm, with all that a rule may look at.

use std::cell::OnceCell;

use super::evidence::Witness;
use super::independence::{Independence, Relation};
use crate::impact::{self, Change, Site, Touch};
use crate::incident::tracker::Candidate;
use crate::incident::{Episode, Hit, Incident, Index, Streak};
use crate::model::{Alarm, Correction, Failure, OccurrenceId, Pull, Run, TestedPull};

pub struct Subject<'a> {
    pub alarm: &'a Alarm,
    pub id: OccurrenceId,
    pub tested: &'a TestedPull,
    pub change: &'a Change<'a>,
    pub site: Site<'a>,
    pub index: &'a Index<'a>,
    pub independence: &'a Independence<'a>,
    /// Every run that has the failure or one like it, this one included, the earliest first.
    pub hits: Vec<Hit<'a>>,
    pub incidents: Vec<Incident<'a>>,
    /// The issues that match, the best first.
    pub issues: Vec<Candidate<'a>>,
    /// The changed file that touches the failure, and how.
    pub touch: Option<(String, Touch)>,
    pub diff_is_clear: OnceCell<bool>,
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

    pub fn incident_of(&self, run: &Run) -> Option<&Incident<'a>> {
        self.incidents.iter().find(|incident| incident.has(run.id))
    }

    /// The incident that this very occurrence belongs to.
    pub fn incident(&self) -> Option<&Incident<'a>> {
        self.incident_of(self.run())
    }

    /// After the merge, the streak that this run is part of, and those of other builders beside it.
    pub fn streak(&self) -> Option<(&Episode<'a>, &Streak<'a>)> {
        let episode =
            self.incident()?.episodes.iter().find(|episode| episode.has(self.run().id))?;
        Some((episode, episode.streaks.iter().find(|streak| streak.has(self.run().id))?))
    }

    pub fn is_independent(&self, run: &Run) -> bool {
        self.independence.of(run) == Relation::Independent
    }

    /// Whether the whole diff is known, and has nothing to do with the symbols of a link error.
    pub fn diff_is_clear(&self) -> bool {
        *self.diff_is_clear.get_or_init(|| impact::diff_is_clear(self.change, &self.site))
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

    /// The triager who has said that another run's failure was not its pull request's doing.
    pub fn cleared_by(&self, hit: &Hit<'a>) -> Option<&'a str> {
        self.last_word_on(hit).filter(|word| !word.related).map(|word| word.by.as_str())
    }

    pub fn witness(&self, hit: &Hit<'a>) -> Witness {
        Witness {
            pull_request: hit.run.pull,
            comment_id: hit.run.comment().or(hit.run.commented.and_then(|it| it.comment)),
            at: Some(hit.run.ended_at),
            builder: hit.run.source.builder(),
            passed_on_rerun: self.index.passed_on_same_tree(hit),
            cleared_by: self.cleared_by(hit).map(str::to_owned),
        }
    }
}
