//! How often a failure strikes by chance, and so how many failures at once chance explains.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::index::Index;
use super::streak::{Cure, Streak};
use crate::model::Run;
use crate::model::windows::{LEAST_RATE, PRIOR_PASSES, RUNS_TO_PROVE};

/// How many of the nearest failures a rate is taken from.
const NEAREST: usize = 30;

/// The watched runs of main in which a failure may have been chance, the earliest first.
pub struct Background<'a>(Vec<&'a Run>);

/// A failure's rate at some time.
#[derive(Clone, Copy)]
pub struct Odds {
    /// For one run of a builder that has had it.
    rate: f64,
    /// How many builders have had it.
    builders: usize,
}

impl<'a> Background<'a> {
    /// Leaves out what a revert cured, and long streaks that may have been fixed.
    pub fn of<'s>(streaks: impl Iterator<Item = &'s Streak<'a>>) -> Self
    where
        'a: 's,
    {
        let may_be_chance = |streak: &&Streak| match streak.cure() {
            Some(Cure::Revert { .. }) => false,
            Some(Cure::Nothing) => true,
            _ => streak.failed.len() < RUNS_TO_PROVE,
        };
        let failed = streaks.filter(may_be_chance).flat_map(|streak| &streak.failed);
        let mut runs = Vec::from_iter(failed.map(|hit| hit.run).filter(|run| run.is_watched()));
        runs.sort_by_key(|run| (run.started_at, run.id));
        Self(runs)
    }

    /// The highest rate that any span of time around `at` shows. One rate for a whole month would
    /// understate a flake that is new.
    pub fn odds(&self, index: &Index, at: Timestamp, counts: impl Fn(&Run) -> bool) -> Odds {
        let (before, after) = self.0.split_at(self.0.partition_point(|run| run.started_at < at));
        let before = before.iter().rev().filter(|run| counts(run)).take(NEAREST);
        let after = after.iter().filter(|run| counts(run)).take(NEAREST);
        let mut nearest = Vec::from_iter(before.chain(after));
        nearest.sort_by_key(|run| run.started_at.duration_since(at).abs());
        nearest.truncate(NEAREST);

        let builders = BTreeSet::from_iter(nearest.iter().map(|run| run.source.builder()));
        let (mut from, mut to, mut rate) = (at, at, LEAST_RATE);
        for (run, failures) in nearest.iter().zip(1u32..) {
            (from, to) = (from.min(run.started_at), to.max(run.started_at));
            let runs = builders.iter().map(|it| index.runs_between(it, from, to) + PRIOR_PASSES);
            rate = rate.max(f64::from(failures) / runs.sum::<f64>());
        }
        Odds { rate, builders: builders.len() }
    }
}

impl Odds {
    pub fn is_above_least_rate(self) -> bool {
        self.rate > LEAST_RATE
    }

    /// The chance of so many failures on one tree, given one. Each builder that has had the failure
    /// is one try.
    pub fn of_one_tree(self, failures: usize) -> f64 {
        self.at_least(failures, failures.max(self.builders))
    }

    /// The same for one time on main, where each builder goes on trying until it passes.
    pub fn of_streaks(self, failures: usize) -> f64 {
        self.at_least(failures, failures + self.builders.saturating_sub(1))
    }

    /// The first try is known to have failed.
    fn at_least(self, failures: usize, tries: usize) -> f64 {
        let tries = tries.saturating_sub(1);
        let exactly = |count: usize| {
            let passes = tries - count;
            let ways: f64 = (1..=passes).map(|it| (count + it) as f64 / it as f64).product();
            ways * self.rate.powf(count as f64) * (1.0 - self.rate).powf(passes as f64)
        };
        (failures.saturating_sub(1)..=tries).map(exactly).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::Odds;

    #[test]
    fn more_builders_make_more_failures_likely() {
        let chance = |builders, failures| Odds { rate: 0.5, builders }.of_one_tree(failures);
        assert_eq!([chance(0, 1), chance(4, 1), chance(1, 3)], [1.0, 1.0, 0.25]);
        assert_eq!([chance(4, 2), chance(4, 3), chance(4, 4)], [0.875, 0.5, 0.125]);
        assert_eq!(Odds { rate: 0.5, builders: 2 }.of_streaks(3), 0.5);
    }
}
