//! What a bare `/alibi` adds on a reland: what the earlier landing broke, and what has passed with
//! the new one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use crate::bot::KnownPull;
use crate::incident::keys;
use crate::incident::summary::RunRef;
use crate::model::{Commit, Run, RunResult, Source};
use crate::prose::titles;
use crate::reply::{Broke, Retest, short_name};
use crate::scope::Scope;
use crate::verdict::Verdict;

/// How many earlier landings are looked into, the latest first.
const LANDINGS: usize = 4;
/// How many of a builder's latest runs are looked at for one with the reland.
const LATEST_RUNS: u32 = 20;

impl Scope<'_> {
    /// One entry for each landing and builder. Empty unless the pull request is a reland of one
    /// that is known to have failed.
    pub(super) async fn broken_last_time(&self, known: &KnownPull) -> Result<Vec<Broke>> {
        let mut all = Vec::new();
        for landing in self.earlier_landings(known).await? {
            for (run, failures) in self.broken_by(landing).await?.into_values() {
                let retest = self.retest(known, &run.source).await?;
                all.push(Broke { landing, run, failures, retest });
            }
        }
        Ok(all)
    }

    /// The pull requests with the same title, and the reverted ones that it names.
    async fn earlier_landings(&self, known: &KnownPull) -> Result<Vec<u64>> {
        let (store, about) = (self.store(), &known.pull.about);
        if !titles::is_reland(&about.title) {
            return Ok(Vec::new());
        }
        let titled = BTreeSet::from_iter(keys::of_title(&about.title));
        let commits = store.commits_named(self.repo.id, &BTreeSet::new(), &titled).await?;
        let mut landings: BTreeSet<_> =
            commits.iter().filter_map(|commit| commit.change.number).collect();
        let named = [titles::references(&about.title), titles::references(&about.body)].concat();
        for number in named.into_iter().take(2 * LANDINGS) {
            let was_taken_out = store.pull(self.repo.id, number).await?.is_some_and(|other| {
                other.about.reverted_at.is_some() && !titles::is_revert(&other.about.title)
            });
            landings.extend(was_taken_out.then_some(number));
        }
        landings.remove(&known.number);
        Ok(landings.into_iter().rev().take(LANDINGS).collect())
    }

    /// By builder: what CI told a landing of and is not excused, and what main's runs prove against
    /// it.
    async fn broken_by(
        &self,
        landing: u64,
    ) -> Result<BTreeMap<String, (RunRef, BTreeSet<String>)>> {
        let earlier = KnownPull::load(self.store(), &self.repo, landing).await?;
        let [_, merged] = earlier.cases(self.context()).await?;
        let mut broken = BTreeMap::new();
        let mut add = |run: RunRef, names: BTreeSet<String>| {
            if !names.is_empty() {
                let entry = broken.entry(run.source.builder());
                let (_, failures) = entry.or_insert((run, BTreeSet::new()));
                failures.extend(names);
            }
        };
        for judged in &merged.judged {
            let not_excused =
                judged.failures.iter().filter(|ruling| ruling.verdict != Verdict::Unrelated);
            add(
                RunRef::of(&judged.run),
                not_excused.map(|ruling| short_name(&ruling.failure).into_owned()).collect(),
            );
        }
        let since =
            self.commit_of(landing).await?.map(|commit| commit.at).or(earlier.pull.about.merged_at);
        for incident in self.store().incidents(self.repo.id, since.unwrap_or(self.now())).await? {
            let is_proved =
                incident.culprit.as_ref().and_then(|it| it.pull_request) == Some(landing);
            let mut told = merged.judged.iter().flat_map(|it| &it.failures);
            let was_told = told.any(|it| it.incident == Some(incident.id));
            if is_proved && !was_told {
                add(incident.latest, incident.failures);
            }
        }
        Ok(broken)
    }

    /// The builder's latest result with the reland: its own after the merge, and before it that of
    /// its twin.
    async fn retest(&self, known: &KnownPull, builder: &Source) -> Result<Retest> {
        let result = |run: &Run| match run.result {
            RunResult::Passed => Retest::Passed(RunRef::of(run)),
            _ => Retest::Failed(RunRef::of(run)),
        };
        let on_main = self.settings.profile.twin(builder);
        if let Some(ours) = self.commit_of(known.number).await? {
            let (store, repo, series) = (self.store(), self.repo.id, (&*on_main, None));
            for stored in store.runs_before(repo, series, Timestamp::MAX, LATEST_RUNS).await? {
                let Some(sha) = stored.run.main_commit() else { continue };
                if store.commit(repo, sha).await?.is_some_and(|built| built.at >= ours.at) {
                    return Ok(result(&stored.run));
                }
            }
        }
        let head = known.pull.head.as_deref();
        let twin = known
            .jobs()
            .map(|job| &job.run.source)
            .find(|source| self.settings.profile.twin(source) == on_main);
        Ok(twin.and_then(|twin| known.latest_job(twin, head)).map_or(Retest::NotRun, result))
    }

    async fn commit_of(&self, pull: u64) -> Result<Option<Commit>> {
        let found =
            self.store().commits_named(self.repo.id, &[pull].into(), &BTreeSet::new()).await?;
        Ok(found.into_iter().min_by_key(|commit| commit.at))
    }
}
