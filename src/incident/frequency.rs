//! How often a failure came in the builds around one of its episodes. A rate over weeks understates a flake that is new.

use std::collections::{BTreeSet, HashMap};

use super::episode::Episode;
use super::streak::{Cure, Streak};
use crate::model::windows::BUILDS_TO_COME_BACK;

/// By builder, the numbers of the builds that had the failure. Jobs of Actions have no such numbers, and so never count.
pub struct Frequency(HashMap<String, BTreeSet<u64>>);

impl Frequency {
    pub fn of<'s, 'a: 's>(streaks: impl Iterator<Item = &'s Streak<'a>>) -> Self {
        let mut failed: HashMap<_, BTreeSet<_>> = HashMap::new();
        // What a revert cured was a break, and what is still red may be one.
        for streak in
            streaks.filter(|streak| !matches!(streak.cure(), None | Some(Cure::Revert { .. })))
        {
            failed.entry(streak.builder.clone()).or_default().extend(build_numbers(streak));
        }
        Self(failed)
    }

    /// The share of failures among the builds shortly before and after the episode, on all its builders together.
    pub fn around(&self, episode: &Episode) -> f64 {
        let failures: usize =
            episode.streaks.iter().filter_map(|streak| self.failures_around(streak)).sum();
        let builds = 2 * BUILDS_TO_COME_BACK * episode.streaks.len() as u64;
        failures as f64 / builds as f64
    }

    fn failures_around(&self, streak: &Streak) -> Option<usize> {
        let (first, last) = (build_numbers(streak).min()?, build_numbers(streak).max()?);
        let window =
            first.saturating_sub(BUILDS_TO_COME_BACK)..=last.saturating_add(BUILDS_TO_COME_BACK);
        let is_anothers = |number: &&u64| !(first..=last).contains(number);
        Some(self.0.get(&streak.builder)?.range(window).filter(is_anothers).count())
    }
}

fn build_numbers(streak: &Streak) -> impl Iterator<Item = u64> {
    streak.failed.iter().filter_map(|hit| Some(hit.run.source.build()?.number))
}
