//! What failed in a build of Buildbot's.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::SignedDuration;

use crate::buildbot::{self, Build, Depth, Visit};
use crate::clock::hours;
use crate::incident::keys;
use crate::model::windows::LONGEST_QUEUE;
use crate::model::{Alarm, BuildLink, LogState, Run, RunId, RunResult, Steps, Tree};
use crate::scope::{Duty, Scope};
use crate::store::StoredRun;

/// Once this many builds in a row have failed alike, only one an hour is read.
const ALIKE_BEFORE_SAMPLING: u32 = 5;
const SAMPLE_INTERVAL: SignedDuration = hours(1);

/// `head` stands in if the build does not name its commit.
fn tree_of_pull(build: &Build, head: Option<&str>) -> Tree {
    let head = build.revision().or(head).map(str::to_owned);
    Tree::Pull { head, base: None, base_at: build.started_at() }
}

impl Scope<'_> {
    /// Reads the build that a comment links to, if that is the build which the comment describes.
    pub async fn read_reported_build(
        &self,
        buildbot: &Visit<'_>,
        reported: &Run,
        link: &BuildLink,
    ) -> Result<()> {
        if buildbot.builder_name(link.builder_id).await? != reported.source.builder() {
            return self.set_log(reported, LogState::Gone).await;
        }
        let id = RunId::of_build(self.repo.id, link.builder_id, link.number);
        // Lock, so that the backlog does not read this build too. If it is doing so already, do not
        // wait: it reads less than a reply needs.
        let _turn = self.sources.downloads.turn_if_free(id);
        let watched = self.store().run(id).await?.map(|stored| stored.run);
        let is_watched = watched.is_some();
        let built = match watched {
            Some(run) => Some(run),
            None => {
                let build = buildbot.build(link.builder_id, link.number).await?;
                anyhow::ensure!(
                    build.complete,
                    buildbot::Error::Unusable("the build has not ended".into())
                );
                let is_of_main =
                    build.branch().is_some_and(|branch| self.is_default_branch(branch));
                if build.pull_request().is_some() || !reported.is_on_main() && !is_of_main {
                    return self.read_build_of_pull(buildbot, reported, &build).await;
                }
                self.take_builds(buildbot, &[build]).await?.pop()
            }
        };
        let commit = match built.as_ref().and_then(Run::main_commit) {
            Some(sha) => self.store().commit(self.repo.id, sha).await?,
            None => None,
        };
        let is_anothers = commit
            .and_then(|commit| commit.change.number)
            .is_some_and(|number| Some(number) != reported.pull);
        let Some(built) = built.filter(|built| built.failed() && !is_anothers) else {
            return self.set_log(reported, LogState::Gone).await;
        };
        self.read_build(buildbot, &built, link, Depth::Whole).await?;
        if !is_watched && let Err(error) = self.read_next_builds(buildbot, link).await {
            tracing::warn!(
                builder = reported.source.builder(),
                error = format!("{error:#}"),
                "cannot follow a build"
            );
        }
        // A commit can be pushed to main while its pull request stays open.
        self.set_log(&Run { tree: Tree::Main { commit: None }, ..reported.clone() }, LogState::Read)
            .await
    }

    /// A build before the merge is no part of main's history, so what its log adds is stored with
    /// the comment.
    async fn read_build_of_pull(
        &self,
        buildbot: &Visit<'_>,
        reported: &Run,
        build: &Build,
    ) -> Result<()> {
        let is_anothers = build.pull_request().is_some_and(|number| Some(number) != reported.pull);
        if is_anothers || build.result() != RunResult::Failed {
            return self.set_log(reported, LogState::Gone).await;
        }
        let run = Run { tree: tree_of_pull(build, reported.head()), ..reported.clone() };
        let steps = buildbot.steps(build.builderid, build.number).await?;
        let mut scan = buildbot.failures(&steps, Depth::Whole).await?;
        let stored = self.store().run(run.id).await?.into_iter().flat_map(|it| it.occurrences);
        let in_comment = Vec::from_iter(stored.map(|it| it.failure));
        let joined = Alarm::new(run.clone(), run.ended_at, &in_comment, &scan.failures).failures;
        scan.failures = joined.into_iter().map(|shown| shown.failure).collect();
        self.save_scan(run, scan).await
    }

    /// Stores a build as one that a pull request was shown, with its whole log and the builds that
    /// followed.
    pub async fn take_build_for(
        &self,
        buildbot: &Visit<'_>,
        build: &Build,
        pull: u64,
    ) -> Result<()> {
        let Some(mut run) = self.run_of_build(buildbot, build).await?.filter(Run::failed) else {
            return Ok(());
        };
        let Some(link) = run.source.build().cloned() else { return Ok(()) };
        run.pull = Some(pull);
        if build.pull_request().is_some() {
            run.tree = tree_of_pull(build, None);
        }
        self.store().add_runs(self.repo.id, std::slice::from_ref(&run)).await?;
        self.read_build(buildbot, &run, &link, Depth::Whole).await?;
        if run.is_on_main() {
            self.read_commits_of(None, run.started_at - LONGEST_QUEUE).await?;
            self.read_next_builds(buildbot, &link).await?;
        }
        Ok(())
    }

    /// A build that has already followed counts in the first reply.
    async fn read_next_builds(&self, buildbot: &Visit<'_>, link: &BuildLink) -> Result<()> {
        let builds = buildbot.builds_of(link.builder_id, link.number, 3).await?;
        let later = self.take_builds(buildbot, &builds).await?;
        let Some(next) = later.iter().find(|run| run.result != RunResult::Void) else {
            return Ok(());
        };
        if let Some(link) = next.source.build().filter(|_| next.log.is_awaited()) {
            self.read_build(buildbot, next, link, Depth::Tests).await?;
        }
        // A check chooses the commits that it needs by itself.
        if self.sources.duty == Duty::Database {
            self.read_commit_files().await?;
        }
        Ok(())
    }

    pub async fn read_build(
        &self,
        buildbot: &Visit<'_>,
        run: &Run,
        link: &BuildLink,
        depth: Depth,
    ) -> Result<()> {
        let steps = buildbot.steps(link.builder_id, link.number).await?;
        let passed = steps.iter().filter(|step| step.passed()).map(|step| step.name.clone());
        let failed = steps.iter().filter(|step| step.failed()).min_by_key(|step| step.is_parent());
        let (passed, failed) = (Some(passed.collect()), failed.map(|step| step.name.clone()));
        let mut run = Run { steps: Steps { passed, failed, ..Steps::default() }, ..run.clone() };
        if !run.failed() || depth == Depth::Tests && self.is_more_of_the_same(&run).await? {
            return self.set_log(&run, LogState::NotAsked).await;
        }
        // Only a reply shows the options, and it does without them if they cannot be had.
        let options = async {
            if depth == Depth::Whole { buildbot.cmake_options(&steps).await.ok() } else { None }
        };
        let (scan, options) = tokio::join!(buildbot.failures(&steps, depth), options);
        let scan = scan?;
        run.steps.cmake_options = options.unwrap_or_default();
        // The whole of it may have been read meanwhile, for a reply.
        if depth == Depth::Tests
            && self.store().run(run.id).await?.is_some_and(|it| it.run.log.was_read())
        {
            return Ok(());
        }
        self.save_scan(run, scan).await
    }

    /// Whether the builder has long been red in one way, and was read a short while ago.
    async fn is_more_of_the_same(&self, run: &Run) -> Result<bool> {
        let last = self.runs_before(run, run.started_at, 1).await?;
        if !last.iter().any(|last| last.run.failed() && !last.run.log.is_awaited()) {
            return Ok(false);
        }
        let earlier = self.runs_before(run, run.started_at, 4 * ALIKE_BEFORE_SAMPLING).await?;
        let in_same_step: Vec<_> = earlier
            .iter()
            .take_while(|it| it.run.failed() && it.run.steps.failed == run.steps.failed)
            .collect();
        let read: Vec<_> = in_same_step.iter().filter(|it| it.run.log.was_read()).collect();
        let causes = |it: &StoredRun| {
            BTreeSet::from_iter(it.occurrences.iter().map(|it| keys::cause(&it.failure)))
        };
        let Some(latest) = read.first() else { return Ok(false) };
        let are_alike =
            read.iter().take(ALIKE_BEFORE_SAMPLING as usize).all(|it| causes(it) == causes(latest));
        let is_long = in_same_step.len() >= ALIKE_BEFORE_SAMPLING as usize;
        Ok(is_long && are_alike && run.started_at < latest.run.started_at + SAMPLE_INTERVAL)
    }
}
