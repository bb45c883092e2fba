//! Reads a builder's builds around a red build, or around the base of its premerge twin, within a
//! budget of requests. Passes come with the listing, so only the red ones cost requests.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::buildbot::{Build, Visit};
use crate::ci::recent::{ENOUGH_RUNS, Recent, base_time, outward, unseen_on_trouble};
use crate::model::windows::LONGEST_QUEUE;
use crate::model::{Run, RunId, RunResult};
use crate::scope::{Scope, Urgency};

/// The builds in one listing, and how many listings may be needed to reach an old base.
const LISTED: usize = 300;
const LISTINGS: usize = 3;
/// How many of the builds after the base are read.
const LATER_BUILDS: usize = 30;
/// A red build's steps, a step's logs, one log, and the steps of the green build that follows.
const REQUESTS_FOR_A_FAILURE: usize = 4;
const COMMIT_PAGES: usize = 6;

impl Scope<'_> {
    /// Returns the runs whose history is now seen.
    pub(super) async fn read_recent_builds(&self, recent: &Recent<'_>) -> Result<Vec<RunId>> {
        let profile = &self.settings.profile;
        let mut by_builder = BTreeMap::<_, Vec<_>>::new();
        for run in recent.runs {
            let builder = profile.twin(&run.source);
            if run.source.is_buildbot() || builder != run.source.builder() {
                by_builder.entry(builder).or_default().push(run);
            }
        }
        let Some(buildbot) = self.buildbot(Urgency::Background) else {
            // Buildbot comments only when a builder turns red, so its comment is history enough.
            let runs = by_builder.into_values().flatten();
            return Ok(runs.filter(|run| run.is_on_main()).map(|run| run.id).collect());
        };
        let (mut seen, count) = (Vec::new(), by_builder.len());
        for (done, (builder, runs)) in by_builder.into_iter().enumerate() {
            let share = self.sources.buildbot_requests_left() / (count - done);
            let read = self.read_builder(&buildbot, recent, &builder, runs[0], share).await;
            if unseen_on_trouble(read)? {
                seen.extend(runs.iter().map(|run| run.id));
            }
        }
        Ok(seen)
    }

    /// Returns whether enough was read.
    async fn read_builder(
        &self,
        buildbot: &Visit<'_>,
        recent: &Recent<'_>,
        builder: &str,
        ours: &Run,
        requests: usize,
    ) -> Result<bool> {
        let for_others = self.sources.buildbot_requests_left().saturating_sub(requests);
        let Some((builds, base)) = self.list_around_base(buildbot, builder, ours).await? else {
            return Ok(false);
        };
        let id = |build: &Build| RunId::of_build(self.repo.id, build.builderid, build.number);

        // A build is stored only if its log can be read, or a rate would count it as no failure.
        let mut left = self.sources.buildbot_requests_left().saturating_sub(for_others);
        let (mut chosen, mut workers) = (Vec::new(), BTreeSet::new());
        for index in outward(builds.len(), base, LATER_BUILDS) {
            let build = &builds[index];
            if recent.is_known(self, id(build)).await? {
                continue;
            }
            let for_name = usize::from(workers.insert(build.workerid));
            let is_red = build.result() == RunResult::Failed;
            let cost = for_name + if is_red { REQUESTS_FOR_A_FAILURE } else { 0 };
            let Some(rest) = left.checked_sub(cost) else { break };
            left = rest;
            chosen.push(build.clone());
        }

        let runs = self.runs_of_builds(buildbot, &chosen).await?;
        if let Some((oldest, newest)) = runs.first().zip(runs.last()) {
            let span = oldest.started_at - LONGEST_QUEUE..=newest.started_at;
            let pages = COMMIT_PAGES.min(recent.calls_left(self));
            self.read_commits_within(ours.line.as_deref(), span, pages).await?;
        }
        self.store_builds(runs).await?;
        for build in &chosen {
            if self.sources.buildbot_requests_left() > for_others {
                self.read_log(id(build), Urgency::Background).await?;
            }
        }

        let earlier = builds.iter().skip(base).take(ENOUGH_RUNS);
        for build in earlier {
            let is_ours = ours.source.build().is_some_and(|link| link.number == build.number);
            if !is_ours && !recent.is_known(self, id(build)).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The builds of the run's line that passed or failed, newest first, and the place among them
    /// of the run or its base. `None` if the listings do not reach that far.
    async fn list_around_base(
        &self,
        buildbot: &Visit<'_>,
        builder: &str,
        ours: &Run,
    ) -> Result<Option<(Vec<Build>, usize)>> {
        // A link counts only once the build has been read, and so is known to be this builder's.
        let link = ours.source.build().filter(|_| ours.log.was_read());
        let builder = match link {
            Some(link) => Some(link.builder_id),
            None => buildbot.builder_id(builder).await?,
        };
        let Some(builder) = builder else { return Ok(None) };
        let is_of_line = |build: &Build| {
            let line = self.line_of(build.branch().unwrap_or_default());
            build.complete && build.result() != RunResult::Void && line == ours.line
        };
        let is_later = |build: &Build| build.started_at() > Some(base_time(ours));
        let mut below = link.map(|link| link.number + 1 + LATER_BUILDS as u64);
        let mut builds = Vec::new();
        for _ in 0..LISTINGS {
            let page = buildbot.builds_below(builder, below, LISTED).await?;
            let is_last = page.len() < LISTED;
            below = page.last().map(|build| build.number);
            builds.extend(page.into_iter().filter(is_of_line));
            let of_commit = |build: &Build| {
                ours.main_commit().is_some() && build.revision() == ours.main_commit()
            };
            let base = builds.iter().position(of_commit);
            let base = base.unwrap_or_else(|| builds.iter().take_while(|it| is_later(it)).count());
            if is_last || builds.len() - base >= ENOUGH_RUNS {
                return Ok(Some((builds, base)));
            }
        }
        Ok(None)
    }
}
