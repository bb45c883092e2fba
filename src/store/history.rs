//! Reads the [`History`] around some failures: all their occurrences, main's runs around those, and the commits
//! between. Its cost follows how often those failures happened, not how much is stored.
//!
//! It is one statement, and so is read as of one moment. Otherwise a run whose log came in between would seem to pass
//! the test that it failed. `CROSS JOIN` makes the database keep the order of a join.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::bulk::{Found, Statement, Wanted};
use super::commits::WantedCommits;
use super::daily_runs::WantedCounts;
use super::issues::WantedIssues;
use super::occurrences::WantedOutlines;
use super::run_row::RunRow;
use super::runs::{IS_GREEN, builder_key};
use super::tested::WantedTested;
use super::{Store, id, ms};
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::model::{History, Issue, RunId};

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
    /// A commit around which the runs of those builders are wanted too.
    pub base: Option<String>,
    /// How long after a green run the builder's runs are still wanted.
    pub tail: SignedDuration,
    /// Commits that are wanted wherever they lie: by hash, by pull request and by title.
    pub shas: BTreeSet<String>,
    pub pulls: BTreeSet<u64>,
    pub titles: BTreeSet<Key>,
}

impl Store {
    pub async fn history(&self, repo: u64, around: &Around) -> Result<History> {
        let mut statement = self.statement();
        let history = WantedHistory::select(&mut statement, repo, around)?;
        history.read(&statement.fetch(self).await?, around)
    }

    /// The history, and the [issues](Store::issues) under these keys.
    pub async fn history_and_issues(
        &self,
        repo: u64,
        around: &Around,
        of_issues: &BTreeSet<Key>,
    ) -> Result<(History, Vec<Issue>)> {
        let mut statement = self.statement();
        let history = WantedHistory::select(&mut statement, repo, around)?;
        let issues = WantedIssues::select(&mut statement, repo, of_issues)?;
        let found = statement.fetch(self).await?;
        Ok((history.read(&found, around)?, issues.read(&found, around.until)?))
    }
}

struct WantedHistory {
    occurrences: WantedOutlines,
    /// Those of the stretches, and those that pull requests were shown.
    runs: [Wanted<RunRow>; 2],
    runs_of_blips: Wanted<RunRow>,
    /// Each blip's run and its place on main.
    blips: Wanted<(RunId, i64)>,
    pulls: WantedTested,
    commits: [WantedCommits; 3],
    counts: WantedCounts,
    /// By the builder's key.
    later_passes: Wanted<(i64, u64)>,
}

impl WantedHistory {
    fn select(statement: &mut Statement, repo: u64, around: &Around) -> Result<Self> {
        let occurrences =
            WantedOutlines::select(statement, repo, &around.keys, (around.since, around.until))?;
        add_tables(statement, repo, around)?;
        let asked_for = statement.texts(around.shas.iter().map(String::as_str))?;
        let by_hash = format!("SELECT main_commit FROM shown UNION ALL {asked_for}");
        // Each builder that had a failure on main.
        let builders =
            "SELECT builder FROM unsettled WHERE watched = 1 UNION SELECT builder FROM settled";
        Ok(Self {
            occurrences,
            runs: ["in_stretches", "shown"].map(|table| statement.select(RunRow::COLUMNS, table)),
            runs_of_blips: statement.select(RunRow::COLUMNS, "settled"),
            blips: statement.select("id, position", "settled"),
            pulls: WantedTested::select(statement, repo, "shown", around.until),
            commits: [
                WantedCommits::within(statement, repo, "spans"),
                WantedCommits::by_hash(statement, repo, &by_hash),
                WantedCommits::named(statement, repo, &around.pulls, &around.titles)?,
            ],
            counts: WantedCounts::select(statement, repo, builders, around.at),
            later_passes: select_later_passes(statement, repo, around),
        })
    }

    fn read(self, found: &Found, around: &Around) -> Result<History> {
        let mut history = History { pulls: self.pulls.read(found)?, ..History::default() };
        for wanted in self.runs {
            add_runs(&mut history, found.rows(wanted)?)?;
        }
        // A blip inside a stretch, such as the very run that is judged, has the runs and commits around it after all.
        let blips =
            found.rows(self.blips)?.into_iter().filter(|(run, _)| !history.runs.contains_key(run));
        history.blips = blips.map(|(run, position)| (run, from_millis(position))).collect();
        add_runs(&mut history, found.rows(self.runs_of_blips)?)?;
        history.occurrences = self.occurrences.read(found, |run| history.runs.contains_key(run))?;
        for wanted in self.commits {
            history.commits.extend(wanted.read(found, around.until)?);
        }

        let counts = self.counts.read(found)?;
        let watched =
            history.runs.values().filter(|run| run.is_on_main() && run.reported.is_none());
        for builder in BTreeSet::from_iter(watched.map(|run| run.source.builder())) {
            history
                .run_counts
                .extend(counts.get(&builder_key(&builder)).map(|&count| (builder, count)));
        }
        let passes = BTreeMap::from_iter(found.rows(self.later_passes)?);
        for (builder, _) in &around.moments {
            history
                .later_passes
                .extend(passes.get(&builder_key(builder)).map(|&passes| (builder.clone(), passes)));
        }
        Ok(history)
    }
}

fn add_runs(history: &mut History, rows: Vec<RunRow>) -> Result<()> {
    for row in rows {
        let run = row.into_run()?;
        history.runs.insert(run.id, run);
    }
    Ok(())
}

/// Adds the tables that lead from the runs in `failed` to all others, each built on those before it.
fn add_tables(statement: &mut Statement, repo: u64, around: &Around) -> Result<()> {
    let [repo, since, until, tail, end_of_time] = [
        id(repo),
        ms(around.since),
        ms(around.until),
        around.tail.as_millis() as i64,
        ms(Timestamp::MAX),
    ]
    .map(|it| statement.number(it));
    let in_causes = statement.in_numbers(around.blips_of.iter().map(|cause| cause.0))?;
    let moments = around.moments.iter().map(|(builder, at)| [builder_key(builder), ms(*at)]);
    let moments = statement.table(["builder", "started_at"], moments)?;
    let base = statement.texts(around.base.as_deref())?;
    let in_base = statement.in_query(&base);
    let moments = format!(
        "SELECT * FROM {moments} given UNION
         SELECT builder, at FROM {moments} given CROSS JOIN commits WHERE repo = {repo} AND sha {in_base}"
    );
    statement.with("moments", &moments);

    // The failed runs that are blips.
    let settled = format!(
        "SELECT runs.*, report, position FROM blips CROSS JOIN runs
         WHERE blips.repo = {repo} AND cause {in_causes} AND passed_at BETWEEN {since} AND {until}
               AND id = run AND ended_at >= {since}"
    );
    statement.with("settled", &settled);
    // The other failed runs, without the reports of those.
    let unsettled = "SELECT runs.* FROM (
                         SELECT run FROM failed EXCEPT SELECT id FROM settled EXCEPT SELECT report FROM settled) rest
                     CROSS JOIN runs WHERE id = run";
    statement.with("unsettled", unsettled);

    // From the green run before to the green run after: each of those that is main's, and each moment.
    let green = format!(
        "SELECT started_at FROM runs WHERE repo = {repo} AND builder = r.builder AND watched = 1
         AND {IS_GREEN} AND ended_at <= {until}"
    );
    let stretches = format!(
        "SELECT DISTINCT builder,
             COALESCE(({green} AND started_at < r.started_at ORDER BY started_at DESC LIMIT 1),
                      CASE WHEN started_at < {since} THEN started_at ELSE {since} END) AS first,
             COALESCE(({green} AND started_at > r.started_at ORDER BY started_at LIMIT 1) + {tail}, {end_of_time}) AS last
         FROM (SELECT builder, started_at FROM unsettled WHERE watched = 1 UNION ALL SELECT * FROM moments) r"
    );
    statement.with("stretches", &stretches);
    let is_inside = "runs.builder = stretches.builder AND started_at BETWEEN first AND last";
    let in_stretches = format!(
        "SELECT runs.*, first FROM stretches CROSS JOIN runs
         WHERE repo = {repo} AND watched = 1 AND {is_inside} AND ended_at <= {until}"
    );
    statement.with("in_stretches", &in_stretches);
    // A blip inside a stretch is read in full, and so with its report.
    let shown = format!(
        "SELECT * FROM unsettled WHERE watched = 0 UNION ALL
         SELECT runs.* FROM settled CROSS JOIN runs
         WHERE settled.id IN (SELECT id FROM in_stretches) AND runs.id = report AND runs.ended_at <= {until}"
    );
    statement.with("shown", &shown);

    // From the first commit that each stretch built to the last.
    let spans = format!(
        "SELECT DISTINCT MIN(at) AS first, MAX(at) AS last FROM (
             SELECT builder, first AS stretch, main_commit FROM in_stretches UNION ALL
             SELECT runs.builder, first, main_commit FROM shown runs CROSS JOIN stretches WHERE on_main = 1 AND {is_inside}
         ) built CROSS JOIN commits WHERE repo = {repo} AND sha = main_commit AND at <= {until} GROUP BY builder, stretch"
    );
    statement.with("spans", &spans);
    Ok(())
}

/// Of each builder that is asked about.
fn select_later_passes(
    statement: &mut Statement,
    repo: u64,
    around: &Around,
) -> Wanted<(i64, u64)> {
    let [repo, at, until] =
        [id(repo), ms(around.at), ms(around.until)].map(|it| statement.number(it));
    let columns = format!(
        "builder, (SELECT COUNT(*) FROM (
             SELECT 1 FROM runs WHERE repo = {repo} AND builder = moments.builder AND watched = 1 AND {IS_GREEN}
             AND started_at > {at} AND ended_at <= {until} LIMIT {BUILDS_TO_COME_BACK}) later)"
    );
    statement.select(&columns, "(SELECT DISTINCT builder FROM moments) moments")
}
