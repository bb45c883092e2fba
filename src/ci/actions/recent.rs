//! Reads the runs of a red job's workflow on the line of its base, within a budget of calls.

use std::collections::BTreeMap;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use super::target::Target;
use crate::ci::recent::{ENOUGH_RUNS, Recent, base_time, outward, unseen_on_trouble};
use crate::github::RunFilter;
use crate::github::model::{Conclusion, Trigger, WorkflowRun};
use crate::model::windows::LONGEST_QUEUE;
use crate::model::{Run, RunId};
use crate::scope::{Scope, Urgency};

/// The runs in one listing.
const LISTED: usize = 100;
/// How many of the runs after the base are read. The newest is too, to see whether main is fixed.
const LATER_RUNS: usize = 5;
const COMMIT_PAGES: usize = 3;
const AT_ONCE: usize = 4;

/// The red jobs of one workflow on one line.
struct Group<'a> {
    workflow: u64,
    line: Option<&'a str>,
    jobs: Vec<&'a Run>,
}

impl Group<'_> {
    fn has_failed_too(&self, job: &Run) -> bool {
        job.failed() && self.jobs.iter().any(|ours| ours.source == job.source)
    }
}

/// A workflow's runs on a line, newest first.
struct Listing {
    runs: Vec<(WorkflowRun, Target)>,
    /// There are no older ones.
    is_whole: bool,
}

impl Scope<'_> {
    /// Returns the jobs whose history is now seen.
    pub(super) async fn read_recent_jobs(&self, recent: &Recent<'_>) -> Result<Vec<RunId>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for run in recent.runs {
            let has_a_twin = self.settings.profile.twin(&run.source) != run.source.builder();
            let Some(job) = run.job.filter(|_| !has_a_twin) else { continue };
            let taken = self.store().taken_in(self.repo.id, [job.workflow_run].into_iter()).await?;
            if let Some(workflow) = taken.get(&job.workflow_run).and_then(|it| it.workflow) {
                groups.entry((workflow, run.line.as_deref())).or_default().push(run);
            }
        }
        let (mut seen, count) = (Vec::new(), groups.len());
        for (done, ((workflow, line), jobs)) in groups.into_iter().enumerate() {
            let (group, share) =
                (Group { workflow, line, jobs }, recent.calls_left(self) / (count - done));
            let recent = Recent { last_call: self.client.calls_made() + share as u32, ..*recent };
            if share > 0 && unseen_on_trouble(self.read_group(&group, &recent).await)? {
                seen.extend(group.jobs.iter().map(|job| job.id));
            }
        }
        Ok(seen)
    }

    /// Returns whether enough was read.
    async fn read_group(&self, group: &Group<'_>, recent: &Recent<'_>) -> Result<bool> {
        let Some(ours) = group.jobs.first() else { return Ok(false) };
        let base_at = self.time_of_base(ours).await?;
        let Listing { runs, is_whole } = self.list_around(group, base_at).await?;
        let base = runs
            .iter()
            .position(|(run, _)| Some(&*run.head_sha) == ours.main_commit())
            .unwrap_or_else(|| runs.partition_point(|(run, _)| run.created_at > base_at));
        let mut order = outward(runs.len(), base, LATER_RUNS);
        if base > LATER_RUNS {
            order.insert(order.len().min(2 * LATER_RUNS), 0);
        }
        let red = self.take_in_order(group, recent, &runs, &order).await?;

        let read = red.keys().filter(|&&index| index + LATER_RUNS >= base);
        let times = Vec::from_iter(read.map(|&index| runs[index].0.created_at));
        if let Some((&newest, &oldest)) = times.first().zip(times.last()) {
            let span = oldest - LONGEST_QUEUE..=newest;
            self.read_commits_within(group.line, span, COMMIT_PAGES).await?;
        }
        // The same jobs first, and then their siblings in the matrix.
        let mut logs = Vec::from_iter(order.iter().filter_map(|index| red.get(index)).flatten());
        logs.sort_by_key(|job| !group.has_failed_too(job));
        logs.truncate(recent.calls_left(self));
        for jobs in logs.chunks(AT_ONCE) {
            try_join_all(jobs.iter().map(|job| self.read_log(job.id, Urgency::Live))).await?;
        }

        for index in (base..runs.len()).take(ENOUGH_RUNS) {
            let Some(jobs) = red.get(&index) else { return Ok(false) };
            for job in jobs.iter().filter(|job| group.has_failed_too(job)) {
                if !recent.is_known(self, job.id).await? {
                    return Ok(false);
                }
            }
        }
        Ok(is_whole || base < runs.len())
    }

    /// Stores the jobs of as many runs as leave calls for their logs. Returns each run's red jobs.
    async fn take_in_order(
        &self,
        group: &Group<'_>,
        recent: &Recent<'_>,
        runs: &[(WorkflowRun, Target)],
        order: &[usize],
    ) -> Result<BTreeMap<usize, Vec<Run>>> {
        let mut stored = BTreeMap::new();
        // A database that still has logs to read cannot stand in for its runs.
        if let Some(local) = recent.local
            && local.logs_to_read(self.repo.id, 1).await?.0.is_empty()
        {
            stored = local.taken_in(self.repo.id, runs.iter().map(|(run, _)| run.id)).await?;
        }
        let stored = &stored;
        let red_jobs = |index: usize| async move {
            let (run, target) = &runs[index];
            if stored.get(&run.id).is_some_and(|it| it.attempt >= run.attempts_ended()) {
                return Ok((index, Vec::new()));
            }
            let listed = self.github().jobs(run.id).await?;
            let mut jobs = self.take_jobs(run, &listed, target).await?;
            jobs.retain(Run::failed);
            anyhow::Ok((index, jobs))
        };
        let mut red = BTreeMap::<_, Vec<Run>>::new();
        for indices in order.chunks(AT_ONCE) {
            red.extend(try_join_all(indices.iter().copied().map(red_jobs)).await?);
            let logs = red.values().flatten().filter(|job| group.has_failed_too(job)).count();
            if recent.calls_left(self) < logs + AT_ONCE + COMMIT_PAGES {
                break;
            }
        }
        Ok(red)
    }

    async fn time_of_base(&self, run: &Run) -> Result<Timestamp> {
        let Some(sha) = run.main_commit() else { return Ok(base_time(run)) };
        Ok(self.store().commit(self.repo.id, sha).await?.map_or(base_time(run), |commit| commit.at))
    }

    /// The runs that passed or failed. Some projects test a branch only in its merge queue.
    async fn list_around(&self, group: &Group<'_>, base_at: Timestamp) -> Result<Listing> {
        let branch = group.line.or(self.repo.default_branch.as_deref()).unwrap_or("main");
        let (mut listed, mut is_whole) = (Vec::<WorkflowRun>::new(), true);
        for filter in [RunFilter::OnBranch(branch), RunFilter::InQueue] {
            if listed.iter().any(|run| run.event == Trigger::Push) {
                break;
            }
            let github = self.github();
            let list = |until| github.runs_of_workflow(group.workflow, filter, until);
            let mut page = list(None).await?;
            let earlier = page.iter().filter(|run| run.created_at <= base_at).count();
            if page.len() >= LISTED && earlier < ENOUGH_RUNS {
                listed.append(&mut page);
                page = list(Some(base_at)).await?;
            }
            is_whole &= page.len() < LISTED;
            listed.append(&mut page);
        }
        listed.retain(|run| {
            matches!(run.conclusion, Some(Conclusion::Success | Conclusion::Failure))
        });
        listed.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        listed.dedup_by_key(|run| run.id);
        let (identified, mut runs) = (self.identify(listed).await?, Vec::new());
        for run in identified.judged.into_iter().chain(identified.others) {
            let target = self.target_of(&run, false).await?;
            let target = target.filter(|target| !target.is_pull() && target.line() == group.line);
            runs.extend(target.map(|target| (run, target)));
        }
        Ok(Listing { runs, is_whole })
    }
}
