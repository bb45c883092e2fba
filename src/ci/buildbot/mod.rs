//! Lists Buildbot's builds and stores them as runs, passes included. Their logs are read later.

mod log;
mod recent;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use super::recent::Recent;
use super::system::{System, Work};
use crate::buildbot::{self, Build, Depth, PAGE, Visit};
use crate::clock::{days, from_millis};
use crate::model::windows::LONGEST_QUEUE;
use crate::model::{BuildLink, LogState, Run, RunId, RunResult, Source, Tree};
use crate::queue::FOLLOW;
use crate::scope::{Pace, Phase, Scope, Urgency};
use crate::store::Cursor;

pub struct Buildbot;

impl System for Buildbot {
    fn poll<'a>(&self, scope: &'a Scope<'_>, _: Option<Timestamp>) -> Work<'a> {
        Box::pin(async {
            match scope.watch_builds().await {
                // The next look comes soon enough.
                Err(error) if error.is::<buildbot::Error>() => {
                    tracing::warn!(error = format!("{error:#}"), "cannot list Buildbot's builds");
                    Ok(())
                }
                other => other,
            }
        })
    }

    fn backfill<'a>(
        &self,
        scope: &'a Scope<'_>,
        since: Timestamp,
        pace: &'a mut Pace<'_>,
    ) -> Work<'a> {
        Box::pin(scope.backfill_builds(since, pace))
    }

    fn read_recent<'a>(
        &self,
        scope: &'a Scope<'_>,
        recent: &'a Recent<'_>,
    ) -> Work<'a, Vec<RunId>> {
        Box::pin(scope.read_recent_builds(recent))
    }

    fn read_log<'a>(
        &self,
        scope: &'a Scope<'_>,
        run: &'a Run,
        urgency: Urgency,
    ) -> Option<Work<'a>> {
        let (link, buildbot) = (run.source.build()?, scope.buildbot(urgency)?);
        Some(Box::pin(async move {
            match run.reported {
                Some(_) => scope.read_reported_build(&buildbot, run, link).await,
                None => scope.read_build(&buildbot, run, link, Depth::Tests).await,
            }
        }))
    }
}

impl Scope<'_> {
    /// Takes in the builds that are new.
    pub async fn watch_builds(&self) -> Result<()> {
        let Some(buildbot) = self.buildbot(Urgency::Background) else { return Ok(()) };
        if self.watches_the_lab(&buildbot).await? {
            return self.take_new_builds(&buildbot).await;
        }
        let reported = self.store().reported_builds(self.repo.id, self.now() - FOLLOW).await?;
        self.follow_builders(&buildbot, &reported).await
    }

    /// Takes in the builds that began since then, going back from the oldest that is known.
    pub async fn backfill_builds(&self, since: Timestamp, pace: &mut Pace<'_>) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let Some(buildbot) = self.buildbot(Urgency::Background) else { return Ok(()) };
        if !self.watches_the_lab(&buildbot).await? {
            return Ok(());
        }
        self.take_new_builds(&buildbot).await?;
        while store.cursor(repo, Cursor::BuildsSince).await?.is_some_and(|reached| reached > since)
        {
            let before = self.build_id(Cursor::OldestBuild).await?;
            let page = buildbot.builds_before(before).await?;
            let reached = self.take_older_builds(&buildbot, &page, before, since).await?;
            pace.step(self, Phase::Builds, self.share_since(since, reached), true)?;
        }
        Ok(())
    }

    /// A server has one Buildbot and may serve many repositories. The builds belong to the one
    /// whose commits they build.
    async fn watches_the_lab(&self, buildbot: &Visit<'_>) -> Result<bool> {
        let (store, repo) = (self.store(), self.repo.id);
        if !self.sources.watch.main || self.build_id(Cursor::NewestBuild).await?.is_some() {
            return Ok(self.sources.watch.main);
        }
        if !store.reported_builds(repo, Timestamp::UNIX_EPOCH).await?.is_empty()
            || self.repo.name.ends_with("/llvm-project")
        {
            return Ok(true);
        }
        let looked_at = store.cursor(repo, Cursor::LookedForBuilds).await?;
        if looked_at.is_some_and(|at| at > self.now() - days(1)) {
            return Ok(false);
        }
        let latest = buildbot.builds_before(None).await?;
        self.read_commits(self.now() - FOLLOW).await?;
        let revisions = latest.iter().filter_map(Build::revision).collect();
        let ours = store.commits(repo, &revisions).await?;
        if ours.is_empty() {
            store.move_cursors(repo, &[(Cursor::LookedForBuilds, self.now())]).await?;
        }
        Ok(!ours.is_empty())
    }

    async fn take_new_builds(&self, buildbot: &Visit<'_>) -> Result<()> {
        let newest_of = |page: &[Build]| page.iter().map(|build| build.buildid).max().unwrap_or(0);
        let Some(mut newest) = self.build_id(Cursor::NewestBuild).await? else {
            let page = buildbot.builds_before(None).await?;
            self.take_older_builds(buildbot, &page, None, Timestamp::UNIX_EPOCH).await?;
            return self.move_build_id(Cursor::NewestBuild, newest_of(&page)).await;
        };
        for ids in self.store().running_builds(self.repo.id).await?.chunks(PAGE) {
            self.take_listed(buildbot, &buildbot.ended_builds(ids).await?).await?;
        }
        loop {
            let page = buildbot.builds_after(newest).await?;
            if newest_of(&page) <= newest {
                return Ok(());
            }
            self.take_listed(buildbot, &page).await?;
            newest = newest_of(&page);
            self.move_build_id(Cursor::NewestBuild, newest).await?;
            if page.len() < PAGE {
                return Ok(());
            }
        }
    }

    /// Stores the page of builds that precede the id `before`. Returns how far back the builds are
    /// now known. The cursor cannot stand in for `before`: another job may have moved it meanwhile.
    async fn take_older_builds(
        &self,
        buildbot: &Visit<'_>,
        page: &[Build],
        before: Option<u64>,
        since: Timestamp,
    ) -> Result<Timestamp> {
        let is_wanted = |build: &&Build| build.started_at().is_none_or(|started| started >= since);
        let wanted: Vec<_> = page.iter().take_while(is_wanted).cloned().collect();
        self.take_listed(buildbot, &wanted).await?;
        let oldest = wanted
            .iter()
            .map(|build| build.buildid)
            .min()
            .filter(|&oldest| before.is_none_or(|before| oldest < before));
        let reached =
            match wanted.iter().filter_map(Build::started_at).min().filter(|_| oldest.is_some()) {
                _ if wanted.len() < page.len() => since,
                Some(started) if page.len() == PAGE => started,
                _ => Timestamp::UNIX_EPOCH,
            };
        if let Some(oldest) = oldest {
            self.move_build_id(Cursor::OldestBuild, oldest).await?;
        }
        self.store().move_cursors(self.repo.id, &[(Cursor::BuildsSince, reached)]).await?;
        Ok(reached)
    }

    async fn take_listed(&self, buildbot: &Visit<'_>, builds: &[Build]) -> Result<()> {
        if builds.is_empty() {
            return Ok(());
        }
        self.take_builds(buildbot, builds).await?;
        let ids = |complete| {
            Vec::from_iter(builds.iter().filter(|it| it.complete == complete).map(|it| it.buildid))
        };
        self.store().note_builds(self.repo.id, &ids(false), &ids(true)).await
    }

    /// Without watching all of main, takes in what the builders of recent reports have built since.
    async fn follow_builders(&self, buildbot: &Visit<'_>, reported: &[Run]) -> Result<()> {
        let mut followed = BTreeMap::new();
        for run in reported.iter().filter(|run| run.log.was_read()) {
            if let Some(link) = run.source.build() {
                followed.entry(link.builder_id).or_insert((run, link.number));
            }
        }
        for (builder, (run, reported)) in followed {
            // Builds that run side by side end in any order, so the last few are asked for again.
            let latest = self.runs_before(run, Timestamp::MAX, 8).await?;
            let known = latest.last().and_then(|stored| stored.run.source.build());
            let from = known.map_or(reported, |build| build.number.max(reported));
            self.take_builds(buildbot, &buildbot.builds_of(builder, from, PAGE).await?).await?;
        }
        Ok(())
    }

    /// Stores those that have ended and are of a watched branch, and the commits that they built.
    pub async fn take_builds(&self, buildbot: &Visit<'_>, builds: &[Build]) -> Result<Vec<Run>> {
        let (store, repo) = (self.store(), self.repo.id);
        let runs = self.runs_of_builds(buildbot, builds).await?;
        let revisions: BTreeSet<_> = runs.iter().filter_map(Run::main_commit).collect();
        let known = store.commits(repo, &revisions).await?;
        let mut lines_read = BTreeSet::new();
        for run in
            runs.iter().filter(|run| run.main_commit().is_some_and(|sha| !known.contains_key(sha)))
        {
            if lines_read.insert(&run.line) {
                self.read_commits_of(run.line.as_deref(), run.started_at - LONGEST_QUEUE).await?;
            }
        }
        self.store_builds(runs).await
    }

    /// Those that have ended and are of a watched branch, oldest first.
    async fn runs_of_builds(&self, buildbot: &Visit<'_>, builds: &[Build]) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for build in builds.iter().filter(|build| build.complete && build.pull_request().is_none())
        {
            let branch = build.branch().unwrap_or_default();
            if branch.is_empty() || self.is_watched_branch(branch).await? {
                let run = self.run_of_build(buildbot, build).await?;
                runs.extend(run.map(|run| Run { line: self.line_of(branch), ..run }));
            }
        }
        runs.sort_by_key(|run| (run.started_at, run.source.build().map(|build| build.number)));
        Ok(runs)
    }

    async fn store_builds(&self, mut runs: Vec<Run>) -> Result<Vec<Run>> {
        let (store, repo) = (self.store(), self.repo.id);
        // A green build that ends a failure counts once its steps show that it ran what had failed.
        let mut was_red = BTreeMap::new();
        for run in runs.iter_mut().filter(|run| run.result != RunResult::Void) {
            let follows_red = match was_red.insert(run.source.builder(), run.failed()) {
                Some(was_red) => was_red,
                None => {
                    self.runs_before(run, run.started_at, 1).await?.iter().any(|it| it.run.failed())
                }
            };
            if follows_red {
                run.log = LogState::Pending;
            }
        }
        store.add_runs(repo, &runs).await?;
        if let Some(last) = runs.iter().map(|run| run.ended_at).max() {
            store.advance_cursor(repo, Cursor::LastBuild, last).await?;
        }
        Ok(runs)
    }

    pub async fn run_of_build(&self, buildbot: &Visit<'_>, build: &Build) -> Result<Option<Run>> {
        let Some((started_at, ended_at)) = build.started_at().zip(build.ended_at()) else {
            return Ok(None);
        };
        let link = BuildLink {
            site: buildbot.buildbot.site.clone(),
            builder_id: build.builderid,
            number: build.number,
        };
        let has_more_to_tell = build.result() == RunResult::Failed || build.has_warnings();
        Ok(Some(Run {
            id: RunId::of_build(self.repo.id, build.builderid, build.number),
            source: Source::Buildbot {
                builder: buildbot.builder_name(build.builderid).await?,
                build: Some(link),
            },
            worker: match build.workerid {
                Some(worker) => buildbot.worker_name(worker).await?,
                None => None,
            },
            tree: Tree::Main { commit: build.revision().map(str::to_owned) },
            started_at,
            ended_at,
            result: build.result(),
            log: if has_more_to_tell { LogState::Pending } else { LogState::NotAsked },
            ..Run::default()
        }))
    }

    async fn build_id(&self, cursor: Cursor) -> Result<Option<u64>> {
        let stored = self.store().cursor(self.repo.id, cursor).await?;
        Ok(stored.map(|stored| stored.as_millisecond().cast_unsigned()))
    }

    async fn move_build_id(&self, cursor: Cursor, id: u64) -> Result<()> {
        self.store().move_cursors(self.repo.id, &[(cursor, from_millis(id.cast_signed()))]).await
    }
}
