//! The builders and jobs of a repository, and which of them are red on main.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Overview;
use crate::clock::days;
use crate::incident::IncidentId;
use crate::incident::summary::Summary;
use crate::model::{Role, Run};
use crate::store::{RedStreak, Tally};

/// A builder that main has gone on without for this long is retired or renamed. A weekly job is
/// not.
const RETIRED_AFTER: SignedDuration = days(8);
/// Of this many latest runs, the one of the newest commit says whether a builder is red. A re-run
/// of an older commit does not.
const OVERLAPPING_RUNS: u32 = 4;
const WEEK: SignedDuration = days(7);

pub struct Builder {
    pub name: String,
    /// Its run of main's newest commit. For a builder without one, its latest failure elsewhere.
    pub latest: Run,
    pub is_retired: bool,
}

impl Builder {
    /// Whether it has a say in the state of main. A gate only repeats what other jobs say.
    pub fn is_on_main(&self) -> bool {
        self.latest.is_watched() && !self.is_retired && self.latest.role == Role::Check
    }

    pub fn is_red(&self) -> bool {
        self.is_on_main() && self.latest.failed()
    }
}

pub struct RedBuilder<'a> {
    pub builder: &'a Builder,
    pub streak: RedStreak,
    /// Those of its last run whose log was read, worst first.
    pub incidents: Vec<Summary>,
}

impl Overview<'_> {
    /// Red ones first, then the others on main, and each group by name.
    pub async fn builders(&self) -> Result<Vec<Builder>> {
        let mut by_name = BTreeMap::new();
        for latest in self.store.latest_alarm_runs(self.repo).await? {
            let (name, is_retired) = (latest.source.builder(), latest.ended_at < self.since());
            by_name.insert(name.clone(), Builder { name, latest, is_retired });
        }
        let on_any_branch = self.store.latest_main_runs(self.repo).await?;
        for run in on_any_branch.iter().filter(|run| run.line.is_none()) {
            let builder = self.builder(&run.source.builder()).await?;
            by_name.extend(builder.map(|builder| (builder.name.clone(), builder)));
        }
        by_name.remove("");
        let mut builders: Vec<_> = by_name.into_values().collect();
        builders.sort_by_key(|it| (Reverse((it.is_red(), it.is_on_main())), it.is_retired));
        Ok(builders)
    }

    /// `None` if it has never run on main.
    pub async fn builder(&self, name: &str) -> Result<Option<Builder>> {
        let runs = self.store.main_runs(self.repo, name, Timestamp::MAX, OVERLAPPING_RUNS, &[]);
        let newest_of_all = self.freshness.last_main_run().unwrap_or(self.as_of);
        Ok(runs.await?.into_iter().max_by_key(|main| main.position).map(|main| Builder {
            name: name.to_owned(),
            is_retired: main.run.ended_at < newest_of_all - RETIRED_AFTER,
            latest: main.run,
        }))
    }

    /// Since when and why these builders are red. The one that turned red last comes first.
    pub async fn red_builders<'a>(&self, builders: &'a [Builder]) -> Result<Vec<RedBuilder<'a>>> {
        // A break turns many builders red with the same incidents, which are read once.
        let mut known: BTreeMap<Vec<IncidentId>, Vec<Summary>> = BTreeMap::new();
        let mut red = Vec::new();
        for builder in builders.iter().filter(|builder| builder.is_red()) {
            let streak = self.store.red_streak(self.repo, &builder.latest).await?;
            let mut incidents = Vec::new();
            if let Some(run) = &streak.last_read {
                let ids =
                    self.store.incidents_in(self.repo, run, super::INCIDENTS_OF_A_RUN).await?;
                if !known.contains_key(&ids) {
                    known.insert(ids.clone(), self.incidents_in(run).await?);
                }
                incidents.extend(known.get(&ids).into_iter().flatten().cloned());
            }
            red.push(RedBuilder { builder, streak, incidents });
        }
        red.sort_by_key(|red| Reverse(red.streak.since));
        Ok(red)
    }

    /// A builder's runs of main in each of the last weeks, oldest first, each with its first day.
    /// With `incidents`, only their failures count as failed.
    pub async fn weeks(
        &self,
        builder: &str,
        weeks: usize,
        incidents: Option<&[IncidentId]>,
    ) -> Result<Vec<(Timestamp, Tally)>> {
        let tallies = self.store.tallies(self.repo, builder, self.as_of, (weeks, WEEK), incidents);
        let starts = (1..=weeks as i32).rev().map(|age| self.as_of - WEEK * age);
        Ok(starts.zip(tallies.await?).collect())
    }
}
