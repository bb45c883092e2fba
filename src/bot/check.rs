//! Judges one live pull request, or one run of it, for the command line. What it reads goes into a
//! scratch store, and nowhere else.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;

use super::alarms::PullAlarm;
use super::gather::{Thread, Trouble};
use super::search::{self, Shortfall};
use super::{JudgeContext, KnownPull, Sources, StageVerdict};
use crate::buildbot::{self, Build};
use crate::ci::Recent;
use crate::github::Optional;
use crate::github::model::State;
use crate::model::{LogState, Run, RunId};
use crate::prose::titles;
use crate::scope::{Scope, Urgency};
use crate::store::Store;
use crate::verdict::{Gap, Verdict};

/// The most calls to GitHub for main's runs, and those that they must leave for the searches.
const FOR_HISTORY: u32 = 65;
const FOR_SEARCHES: u32 = 10;
/// One in this many of the calls for main is kept for the files of its commits.
const SHARE_FOR_FILES: u32 = 3;

/// What to judge.
pub enum Wanted {
    /// The failures that stand on a pull request.
    Pull(u64),
    /// The red jobs of a run of Actions. Unless one job or attempt is named, each job's last
    /// attempt counts.
    Jobs { run: u64, attempt: Option<u32>, job: Option<u64> },
    /// One build of Buildbot's.
    Build(Build),
}

pub struct Checked {
    pub known: KnownPull,
    /// The stage before the merge first.
    pub cases: [StageVerdict; 2],
    /// Absent when the local database was the memory.
    pub searched: Option<Shortfall>,
}

/// How far the look beyond the pull request got.
pub(super) struct Research {
    /// The red runs of whose history on main too little could be read.
    unseen: BTreeSet<RunId>,
    searched: Option<Shortfall>,
}

/// A build of the configured Buildbot that has ended.
pub async fn build(sources: &Sources, builder: u64, number: u64) -> Result<Build> {
    let buildbot = sources.visit(Urgency::Live).context("no Buildbot is configured")?;
    let build = match buildbot.build(builder, number).await {
        Err(buildbot::Error::Missing) => {
            anyhow::bail!("Buildbot has no build {number} of builder {builder}")
        }
        other => other?,
    };
    ensure!(build.complete, "build {number} is still running");
    Ok(build)
}

/// `local` is a database that knows the repository. It is only read.
pub async fn check(
    scope: &mut Scope<'_>,
    wanted: &Wanted,
    local: Option<&Store>,
) -> Result<Checked> {
    let mut thread = read_thread(scope, wanted).await?;
    if let Some(local) = local {
        borrow_green_runs(scope, local, &wanted.alarms(&thread.known)).await?;
    }
    read_logs(scope, &mut thread, wanted).await?;
    let research = research(scope, &mut thread, wanted, local).await?;
    let cases = judge(scope, &thread.known, wanted, local, &research).await?;
    Ok(Checked { known: thread.known, cases, searched: research.searched })
}

pub(super) async fn read_thread(scope: &mut Scope<'_>, wanted: &Wanted) -> Result<Thread> {
    let number = take_in(scope, wanted).await?;
    let thread = Thread::read(scope, number, Trouble::Fails).await?;
    let mut thread =
        thread.with_context(|| format!("{} has no pull request {number}", scope.repo.name))?;
    // No webhook has told us of the merge queue's runs.
    let is_open = thread.pull.issue.state == State::Open;
    if matches!(wanted, Wanted::Pull(_)) && is_open && wanted.alarms(&thread.known).is_empty() {
        scope.take_ejections(number).await?;
        thread.reread_if_failed(scope).await?;
    }
    Ok(thread)
}

pub(super) async fn read_logs(
    scope: &Scope<'_>,
    thread: &mut Thread,
    wanted: &Wanted,
) -> Result<()> {
    let alarms = wanted.alarms(&thread.known);
    try_join_all(alarms.iter().map(|raised| scope.read_log(raised.log_of, Urgency::Live))).await?;
    thread.find_bases(scope).await
}

/// Reads what the App would have in its database: main's runs, issues and other pull requests.
pub(super) async fn research(
    scope: &mut Scope<'_>,
    thread: &mut Thread,
    wanted: &Wanted,
    local: Option<&Store>,
) -> Result<Research> {
    let alarms = wanted.alarms(&thread.known).into_iter().map(|raised| raised.alarm);
    let runs = Vec::from_iter(alarms.filter(|it| !it.failures.is_empty()).map(|it| it.run));
    let calls = scope.client.calls_left().saturating_sub(FOR_SEARCHES).min(FOR_HISTORY);
    let last_call = scope.client.calls_made() + calls;
    let recent = Recent { runs: &runs, local, last_call: last_call - calls / SHARE_FOR_FILES };
    let seen = scope.read_recent(&recent).await?;
    let unseen = runs.iter().map(|run| run.id).filter(|id| !seen.contains(id)).collect();
    let mut research = Research { unseen, searched: None };
    if local.is_none() {
        compare_packages(scope, thread, wanted, &mut research).await?;
    }
    let mut commits = BTreeMap::new();
    for raised in wanted.alarms(&thread.known) {
        commits.extend(thread.known.facts(&raised, scope.context()).await?.history.commits);
    }
    scope.read_recent_files(commits.into_values().collect(), last_call).await?;
    if let Some(local) = local {
        if let Some(known) = local.pull(scope.repo.id, thread.known.number).await? {
            thread.known.pull.corrections = known.corrections;
            thread.known.pull.about.reverted_at = known.about.reverted_at;
        }
    } else {
        let unaided = judge(scope, &thread.known, wanted, None, &research).await?;
        research.searched = Some(search::learn(scope, thread, &unaided).await?);
    }
    Ok(research)
}

/// A changed package withholds blame, and shows only against a green run of main. None was stored
/// when the red jobs' logs were read, so those that would be blamed are read again.
async fn compare_packages(
    scope: &Scope<'_>,
    thread: &mut Thread,
    wanted: &Wanted,
    research: &mut Research,
) -> Result<()> {
    let cases = judge(scope, &thread.known, wanted, None, research).await?;
    for (raised, judged) in cases.iter().flat_map(|case| case.alarms.iter().zip(&case.judged)) {
        let Some(stored) = scope.store().run(raised.log_of).await? else { continue };
        let is_blamed_job = judged.verdict == Verdict::Related && stored.run.job.is_some();
        if !is_blamed_job
            || !stored.run.log.was_read()
            || scope.store().last_green_run(scope.repo.id, &stored.run).await?.is_none()
        {
            continue;
        }
        if scope.client.calls_left() < FOR_SEARCHES {
            research.unseen.insert(raised.alarm.run.id);
            continue;
        }
        scope.set_log(&stored.run, LogState::Pending).await?;
        scope.read_log(stored.run.id, Urgency::Live).await?;
    }
    thread.find_bases(scope).await
}

/// Reading a red job's log compares its packages with those of the job's last green run.
async fn borrow_green_runs(scope: &Scope<'_>, local: &Store, alarms: &[PullAlarm]) -> Result<()> {
    for raised in alarms {
        let green = local.last_green_run(scope.repo.id, &raised.alarm.run).await?;
        scope.store().add_runs(scope.repo.id, green.as_slice()).await?;
    }
    Ok(())
}

pub(super) async fn judge(
    scope: &Scope<'_>,
    known: &KnownPull,
    wanted: &Wanted,
    local: Option<&Store>,
    research: &Research,
) -> Result<[StageVerdict; 2]> {
    // Nobody will look at the next build.
    let context = JudgeContext { following_at: None, ..scope.context() };
    let mut cases = StageVerdict::both();
    for raised in wanted.alarms(known) {
        let mut facts = known.facts(&raised, context).await?;
        if let Some(memory) = local {
            let remembered = known.facts(&raised, JudgeContext { memory, ..context }).await?;
            facts.issues = remembered.issues;
            facts.history.absorb(remembered.history);
        }
        if research.unseen.contains(&raised.alarm.run.id) {
            facts.own.gaps.push(Gap::MainUnread);
        }
        let judged = crate::verdict::judge(facts, context.profile);
        StageVerdict::add(&mut cases, raised, judged);
    }
    Ok(cases)
}

/// Stores the run that is wanted, and returns the pull request to judge it for.
async fn take_in(scope: &Scope<'_>, wanted: &Wanted) -> Result<u64> {
    match *wanted {
        Wanted::Pull(number) => Ok(number),
        Wanted::Jobs { run: id, job, .. } => {
            let run = scope.github().run(id).await.optional()?;
            let run = run.with_context(|| format!("{} has no run {id}", scope.repo.name))?;
            let identified = scope.identify(vec![run]).await?;
            let run =
                identified.judged.into_iter().chain(identified.others).next().context("no run")?;
            let mut jobs = scope.github().jobs(id).await?;
            if let Some(job) = job {
                let named = jobs
                    .iter()
                    .find(|it| it.id == job)
                    .with_context(|| format!("run {id} has no job {job}"))?;
                ensure!(named.conclusion.is_some(), "job {job} is still running");
                // GitHub lists a job that was not run again under each later attempt too. Keep the
                // one that is named.
                let (name, span) = (named.name.clone(), named.span());
                jobs.retain(|it| it.id == job || it.name != name || it.span() != span);
            }
            ensure!(job.is_some() || run.attempts_ended() > 0, "run {id} is still running");
            let target = scope.target_of(&run, true).await?;
            let target = target.with_context(|| {
                format!("run {id} tested neither a pull request nor the default branch")
            })?;
            let number = match target.pull() {
                Some(number) => number,
                None => pull_that_landed(scope, &run.head_sha).await?,
            };
            for job in scope.take_jobs(&run, &jobs, &target).await? {
                if job.pull.is_none() {
                    scope.store().show_to(job.id, number).await?;
                }
            }
            Ok(number)
        }
        Wanted::Build(ref build) => {
            let number = match build.pull_request() {
                Some(number) => number,
                None => {
                    pull_that_landed(scope, build.revision().context("the build names no commit")?)
                        .await?
                }
            };
            let buildbot = scope.buildbot(Urgency::Live).context("no Buildbot is configured")?;
            scope.take_build_for(&buildbot, build, number).await?;
            Ok(number)
        }
    }
}

async fn pull_that_landed(scope: &Scope<'_>, sha: &str) -> Result<u64> {
    let commit = scope.github().commit(sha).await.optional()?;
    let commit = commit.with_context(|| format!("{} has no commit {sha}", scope.repo.name))?;
    if let Some(number) = titles::pull_number(commit.commit.title_and_body().0) {
        return Ok(number);
    }
    let pulls = scope.github().pulls_of_commit(sha).await.optional()?.unwrap_or_default();
    let merged = pulls.iter().find(|pull| pull.merged_at.is_some()).map(|pull| pull.issue.number);
    merged.with_context(|| format!("it tested commit {sha}, which came from no pull request"))
}

impl Wanted {
    fn alarms(&self, known: &KnownPull) -> Vec<PullAlarm> {
        let mut alarms = known.alarms();
        if let Self::Pull(_) = self {
            alarms.retain(|raised| raised.is_current);
            return alarms;
        }
        alarms.retain(|raised| self.covers(&raised.alarm.run, known));
        if alarms.is_empty() {
            let on_main = known.runs.iter().filter(|it| it.run.is_on_main() && it.run.failed());
            alarms.extend(
                on_main.filter(|it| self.covers(&it.run, known)).map(|it| known.alarm_of_run(it)),
            );
        }
        // A comment can tell of the same build once more.
        if let Self::Build(_) = self {
            alarms.truncate(1);
        }
        alarms
    }

    fn covers(&self, run: &Run, known: &KnownPull) -> bool {
        match (self, run.job, run.source.build()) {
            (Self::Jobs { job: Some(id), .. }, Some(job), _) => job.id == *id,
            (Self::Jobs { run: id, attempt, .. }, Some(job), _) if job.workflow_run == *id => {
                let same_jobs = known
                    .runs
                    .iter()
                    .filter(|it| it.run.source == run.source)
                    .filter_map(|it| it.run.job);
                let last = same_jobs.filter(|it| it.workflow_run == *id).map(|it| it.attempt).max();
                attempt.or(last) == Some(job.attempt)
            }
            (Self::Build(build), _, Some(link)) => {
                (link.builder_id, link.number) == (build.builderid, build.number)
            }
            _ => false,
        }
    }
}
