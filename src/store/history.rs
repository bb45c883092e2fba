//! Reads the [`History`] around some failures: all their occurrences, main's runs around those, and the commits
//! between. Its cost follows how often those failures happened, not how much is stored.
//!
//! `CROSS JOIN`, in the queries that it calls, makes SQLite keep the order of a join. It would otherwise begin with a
//! large table.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::blips::WantedBlips;
use super::bulk::{Statement, Wanted};
use super::commits::WantedCommits;
use super::daily_runs::WantedCounts;
use super::occurrences::WantedOutlines;
use super::run_row::RunRow;
use super::runs::{IS_GREEN, builder_key};
use super::stretches::{Stretches, WantedStretches};
use super::tested::WantedTested;
use super::{Store, Tx, id, ms};
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::model::{Blip, History, Occurrence, RunId};

/// What to read.
pub struct Around {
    pub keys: BTreeSet<Key>,
    /// The causes whose blips will do in place of the runs and commits around them.
    pub blips_of: BTreeSet<Key>,
    /// Older occurrences are left out.
    pub since: Timestamp,
    /// Whatever happened later is left out, so that the past can be replayed.
    pub until: Timestamp,
    /// Each builder's runs are counted up to then, and its passes from then on.
    pub at: Timestamp,
    /// Builders, each with a time around which its runs are wanted even if they passed.
    pub moments: Vec<(String, Timestamp)>,
    /// How long after a green run the builder's runs are still wanted.
    pub tail: SignedDuration,
    /// Commits that are wanted wherever they lie: by hash, by pull request and by title.
    pub shas: BTreeSet<String>,
    pub pulls: BTreeSet<u64>,
    pub titles: BTreeSet<Key>,
}

impl Store {
    /// It is read as of one moment. Otherwise a run whose log came in between would seem to pass the test that it failed.
    pub async fn history(&self, repo: u64, around: &Around) -> Result<History> {
        let tx = self.begin_reading().await?;
        let mut reading =
            Reading { store: self, tx, repo, around, failed: HashSet::new(), history: History::default() };
        let blips = reading.occurrences().await?;
        let stretches = reading.stretches(&blips).await?;
        reading.take_blips(blips, &stretches);
        reading.runs(&stretches).await?;
        reading.commits_between_runs(&stretches).await?;
        reading.tx.commit().await?;
        Ok(reading.history)
    }
}

/// A history that is being read. Each method that reads sends one statement.
struct Reading<'a> {
    store: &'a Store,
    tx: Tx,
    repo: u64,
    around: &'a Around,
    /// The runs of the occurrences, but for those that blips stand for.
    failed: HashSet<RunId>,
    history: History,
}

impl Reading<'_> {
    /// Returns the blips that can stand for all occurrences of their runs.
    async fn occurrences(&mut self) -> Result<Vec<Blip>> {
        let (mut statement, around) = (self.store.statement(), self.around);
        let occurrences =
            WantedOutlines::select(&mut statement, self.repo, &around.keys, (around.since, around.until))?;
        let blips = WantedBlips::select(&mut statement, self.repo, &around.blips_of)?;
        let found = statement.fetch(&mut *self.tx).await?;

        let mut blips = blips.read(&found)?;
        blips.retain(|_, blip| blip.passed_at <= ms(around.until));
        let occurrences = occurrences.read(&found)?;
        let is_a_blip = |(cause, occurrence): &&(Key, Occurrence)| blips.contains_key(&(*cause, occurrence.run));
        // Most failures have no blips, and some have very many occurrences.
        let others = occurrences.iter().filter(|it| !blips.is_empty() && !is_a_blip(it));
        let with_others: HashSet<_> = others.map(|(_, occurrence)| occurrence.run).collect();
        self.failed.extend(occurrences.iter().map(|(_, occurrence)| occurrence.run));
        self.history.occurrences = occurrences.into_iter().map(|(_, occurrence)| occurrence).collect();
        Ok(blips
            .into_values()
            .filter(|blip| self.failed.contains(&blip.run) && !with_others.contains(&blip.run))
            .collect())
    }

    async fn stretches(&mut self, blips: &[Blip]) -> Result<Stretches> {
        let of_blips: HashSet<_> = blips.iter().flat_map(|blip| [Some(blip.run), blip.report]).flatten().collect();
        let others = self.failed.iter().copied().filter(|run| !of_blips.contains(run));
        let mut statement = self.store.statement();
        let stretches = WantedStretches::select(&mut statement, self.repo, others, self.around)?;
        stretches.read(&statement.fetch(&mut *self.tx).await?, self.around)
    }

    /// A blip inside a stretch, such as the very run that is judged, is read in full with the others there.
    fn take_blips(&mut self, blips: Vec<Blip>, stretches: &Stretches) {
        let mut reports = HashSet::new();
        for blip in blips {
            if !stretches.include(builder_key(&blip.source.builder()), blip.started_at) {
                reports.extend(blip.report);
                self.history.blips.insert(blip.run, from_millis(blip.position));
                self.history.runs.insert(blip.run, blip.into_run());
            }
        }
        if !reports.is_empty() {
            self.history.occurrences.retain(|occurrence| !reports.contains(&occurrence.run));
        }
        self.failed.retain(|run| !reports.contains(run) && !self.history.blips.contains_key(run));
    }

    /// The runs of the stretches and those that pull requests were shown, with what each built, and the counts.
    async fn runs(&mut self, stretches: &Stretches) -> Result<()> {
        let (mut statement, repo, around) = (self.store.statement(), self.repo, self.around);
        let watched = stretches.runs(&mut statement, repo, around.until)?;
        let shown =
            format!("runs WHERE id IN {} AND watched = 0", statement.numbers(self.failed.iter().map(|run| run.0))?);
        let runs = [&watched, &shown].map(|from| statement.select::<RunRow>(RunRow::COLUMNS, from));
        let pulls = WantedTested::select(&mut statement, repo, self.failed.iter().copied(), around.until)?;

        let asked_for = statement.texts(around.shas.iter().map(String::as_str))?;
        let built = format!(
            "(SELECT main_commit FROM {watched} UNION ALL SELECT main_commit FROM {shown}
              UNION ALL SELECT * FROM {asked_for} asked_for)"
        );
        let commits = [
            WantedCommits::by_hash(&mut statement, repo, &built),
            WantedCommits::named(&mut statement, repo, &around.pulls, &around.titles)?,
        ];

        let with_blips = BTreeSet::from_iter(self.history.runs.values().map(|run| run.source.builder()));
        let builders = BTreeSet::from_iter(with_blips.iter().map(|it| builder_key(it)).chain(stretches.builders()));
        let counts = WantedCounts::select(&mut statement, repo, builders, around.at)?;
        let passes = self.select_later_passes(&mut statement)?;
        let found = statement.fetch(&mut *self.tx).await?;

        let history = &mut self.history;
        for wanted in runs {
            for row in found.rows(wanted)? {
                let run = row.into_run()?;
                history.runs.insert(run.id, run);
            }
        }
        history.pulls = pulls.read(&found)?;
        for wanted in commits {
            history.commits.extend(wanted.read(&found, around.until)?);
        }
        let (counts, passes) = (counts.read(&found)?, BTreeMap::from_iter(found.rows(passes)?));
        let failed = self.failed.iter().chain(history.blips.keys()).filter_map(|run| history.runs.get(run));
        let on_main = failed.filter(|run| run.is_on_main() && run.reported.is_none());
        for builder in BTreeSet::from_iter(on_main.map(|run| run.source.builder())) {
            history.run_counts.extend(counts.get(&builder_key(&builder)).map(|&count| (builder, count)));
        }
        for (builder, _) in &around.moments {
            history.later_passes.extend(passes.get(&builder_key(builder)).map(|&passes| (builder.clone(), passes)));
        }
        Ok(())
    }

    /// Of each builder that is asked about.
    fn select_later_passes(&self, statement: &mut Statement) -> Result<Wanted<(i64, u64)>> {
        let [repo, at, until] =
            [id(self.repo), ms(self.around.at), ms(self.around.until)].map(|it| statement.number(it));
        let builders = BTreeSet::from_iter(self.around.moments.iter().map(|(builder, _)| [builder_key(builder)]));
        let builders = statement.table(["builder"], builders)?;
        let columns = format!(
            "builder, (SELECT COUNT(*) FROM (
                 SELECT 1 FROM runs WHERE repo = {repo} AND builder = wanted.builder AND watched = 1 AND {IS_GREEN}
                 AND started_at > {at} AND ended_at <= {until} LIMIT {BUILDS_TO_COME_BACK}) later)"
        );
        Ok(statement.select(&columns, &format!("{builders} wanted")))
    }

    /// From the first commit that a stretch built to the last.
    async fn commits_between_runs(&mut self, stretches: &Stretches) -> Result<()> {
        let mut spans: BTreeMap<usize, (Timestamp, Timestamp)> = BTreeMap::new();
        for run in self.history.runs.values().filter(|run| run.is_on_main()) {
            let Some(commit) = self.history.commit_of(run) else { continue };
            let stretch = stretches.begun_by(builder_key(&run.source.builder()), ms(run.started_at));
            let span = spans.entry(stretch).or_insert((commit.at, commit.at));
            *span = (span.0.min(commit.at), span.1.max(commit.at));
        }
        let mut statement = self.store.statement();
        let commits = WantedCommits::within(&mut statement, self.repo, spans.into_values().collect())?;
        let found = statement.fetch(&mut *self.tx).await?;
        self.history.commits.extend(commits.read(&found, self.around.until)?);
        Ok(())
    }
}
