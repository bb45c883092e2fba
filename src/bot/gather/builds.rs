//! Follows a Buildbot report: the failures that its comment left out, and the builds that came after it.
//!
//! Only what was read in full is kept, so a slow, absent or odd Buildbot changes no verdict.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, timeout_at};

use super::Thread;
use crate::bot::Scope;
use crate::buildbot::{self, Build, Buildbot};
use crate::clock::hours;
use crate::github::{self, Optional};
use crate::report::{BuildLink, Failure, Source};
use crate::store::{Followed, StoredReport};
use crate::verdict::{BuildResult, Commit, LaterBuild, Log};

/// How long a reply waits for Buildbot, and how long a follow-up may take.
const PATIENCE: Duration = Duration::from_secs(3);
const FOLLOW_UP: Duration = Duration::from_secs(10);
/// A report is followed for this many builds, or this many failed ones.
const BUILDS: usize = 300;
const FAILED_BUILDS: usize = 10;
const BUILDS_PER_LOOK: usize = 50;
/// Of a later build, the failures that are kept beside ours.
const OTHER_FAILURES: usize = 5;
/// GitHub's comparison lists no more.
const COMPARED_FILES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// One look, for the record.
    NextBuild,
    Watch,
}

impl Thread {
    pub(super) async fn follow_builds(&mut self, scope: &Scope<'_>, depth: Depth) -> Result<()> {
        let waiting = |report: &StoredReport| report.followed.log.is_none() && depth == Depth::Watch;
        let current = self.positions(|report| report.after_merge() && self.dossier.is_current(report));
        let is_awaited = self.is_asked || current.iter().any(|&position| waiting(&self.dossier.reports[position]));
        let deadline = Instant::now() + if is_awaited { PATIENCE } else { FOLLOW_UP };
        // The newest first: they are the ones that nobody has looked at.
        for position in current.into_iter().rev() {
            let report = self.dossier.reports[position].clone();
            let mut followed = Followed { watching: false, ..report.followed.clone() };
            if let (Some(buildbot), Source::Buildbot { builder, build: Some(link) }) =
                (&scope.sources.buildbot, &report.report.source)
                && (report.followed.log.is_none() || depth == Depth::Watch && is_open(&report, scope))
            {
                let look = Look { scope, buildbot, report: &report, link, depth };
                match timeout_at(deadline, look.run(builder, &mut followed)).await {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) if matches!(error.downcast_ref(), Some(github::Error::RateLimited { .. })) => {
                        return Err(error);
                    }
                    Ok(Err(error)) => tracing::warn!(builder, error = format!("{error:#}"), "cannot follow a build"),
                    Err(_) => {
                        tracing::warn!(builder, "Buildbot is slow");
                        buildbot.rest();
                    }
                }
                followed.log.get_or_insert(Log::Unavailable);
                followed.watching =
                    depth == Depth::Watch && has_more(&followed) && self.look_again(scope, report.stored_at, hours(4));
                if !followed.watching && followed.log == Some(Log::Unavailable) {
                    followed.log = Some(Log::Gone).filter(|_| depth == Depth::Watch);
                }
            }
            self.update(scope, position, |report| report.followed = followed).await?;
        }
        Ok(())
    }
}

fn is_open(report: &StoredReport, scope: &Scope<'_>) -> bool {
    report.followed.watching || has_more(&report.followed) && report.stored_at > scope.now() - super::FOLLOW
}

fn has_more(followed: &Followed) -> bool {
    let failed = followed.later_builds.iter().filter(|build| build.result == BuildResult::Failed).count();
    followed.log != Some(Log::Gone) && followed.later_builds.len() < BUILDS && failed < FAILED_BUILDS
}

struct Look<'a> {
    scope: &'a Scope<'a>,
    buildbot: &'a Buildbot,
    report: &'a StoredReport,
    link: &'a BuildLink,
    depth: Depth,
}

impl Look<'_> {
    /// Adds to `followed` step by step, so that what was read survives a deadline.
    async fn run(&self, builder: &str, followed: &mut Followed) -> Result<()> {
        if !matches!(followed.log, Some(Log::Read(_))) {
            followed.log = Some(self.reported_build(builder).await?);
        }
        if !matches!(followed.log, Some(Log::Read(_))) {
            return Ok(());
        }
        let last = followed.later_builds.last().map_or(self.link.number, |build| build.number);
        let limit = if self.depth == Depth::Watch { BUILDS_PER_LOOK } else { 1 };
        for build in self.buildbot.builds_after(self.link.builder_id, last, limit).await? {
            if has_more(followed) {
                let is_next = followed.later_builds.iter().all(|earlier| earlier.result == BuildResult::Void);
                let later = self.later_build(&build, is_next, followed).await?;
                followed.later_builds.push(later);
            }
        }
        Ok(())
    }

    /// `Gone` unless the link leads to a failed build of the builder that the comment names.
    async fn reported_build(&self, builder: &str) -> Result<Log> {
        let BuildLink { builder_id, number, .. } = *self.link;
        let build = async {
            let is_ours = self.buildbot.builder_name(builder_id).await? == builder;
            if is_ours { self.buildbot.build(builder_id, number).await } else { Err(buildbot::Error::Missing) }
        };
        let build = match build.await {
            Err(buildbot::Error::Missing) => return Ok(Log::Gone),
            other => other?,
        };
        Ok(match build.result() {
            _ if !build.complete => Log::Unavailable,
            BuildResult::Failed => {
                Log::Read(self.buildbot.failures(&self.buildbot.steps(builder_id, number).await?).await?)
            }
            _ => Log::Gone,
        })
    }

    async fn later_build(&self, build: &Build, is_next: bool, followed: &Followed) -> Result<LaterBuild> {
        let mut later = LaterBuild {
            number: build.number,
            at: build.finished_at(),
            result: build.result(),
            ..LaterBuild::default()
        };
        if later.result == BuildResult::Failed || later.result == BuildResult::Passed && is_next {
            let steps = self.buildbot.steps(self.link.builder_id, build.number).await?;
            later.passed_steps =
                Some(steps.iter().filter(|step| step.passed()).map(|step| step.name.clone()).collect());
            later.failures = self.trimmed(self.buildbot.failures(&steps).await?.failures, followed);
        }
        if is_next {
            // The commits of a lost build are listed with those of the first build that tells something.
            let is_lost = later.result == BuildResult::Void;
            later.commits = if is_lost { Some(Vec::new()) } else { self.commits_until(build).await? };
        }
        Ok(later)
    }

    /// The failures that could be ours, and a few others, without their output.
    fn trimmed(&self, failures: Vec<Failure>, followed: &Followed) -> Vec<Failure> {
        let report = StoredReport { followed: followed.clone(), ..self.report.clone() };
        let labels: std::collections::BTreeSet<_> = report.failures().map(Failure::label).collect();
        let (ours, others): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failure| labels.contains(&failure.label()));
        let kept = ours.into_iter().chain(others.into_iter().take(OTHER_FAILURES));
        kept.map(|failure| Failure { output: String::new(), ..failure }).collect()
    }

    /// The commits between the reported build and this one, if all are known and it holds the change. GitHub is
    /// asked first, since Buildbot's list can leave some out.
    async fn commits_until(&self, build: &Build) -> Result<Option<Vec<Commit>>> {
        let reported = self.buildbot.build(self.link.builder_id, self.link.number).await?;
        if let (Some(from), Some(to)) = (reported.revision(), build.revision())
            && let Some(compared) = self.scope.github().compare(from, to).await.optional()?
        {
            let is_whole = compared.commits.len() >= compared.total_commits && compared.files.len() < COMPARED_FILES;
            let commit = |it: github::model::Commit| Commit {
                message: it.commit.message,
                author: it.author.login,
                files: Vec::new(),
            };
            let mut commits: Vec<_> = compared.commits.into_iter().map(commit).collect();
            // The files are listed for the whole range only.
            if let Some(last) = commits.last_mut() {
                last.files = compared
                    .files
                    .into_iter()
                    .flat_map(|it| [Some(it.filename), it.previous_filename])
                    .flatten()
                    .collect();
            }
            return Ok((is_whole && compared.behind_by == 0).then_some(commits));
        }
        let mut changes = self.buildbot.changes(self.link.builder_id, build.number).await?;
        let (listed, own) = (changes.len(), format!("(#{})", self.report.pull));
        let is_own = |title: &str| title.trim_end().ends_with(&own) && !title.to_lowercase().contains("revert");
        changes.retain(|change| !change.message.lines().next().is_some_and(is_own));
        // The list reaches back to the last build that passed, so a whole one has this change.
        Ok((changes.len() < listed).then_some(changes))
    }
}
