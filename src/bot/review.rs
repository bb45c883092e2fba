//! Hindsight: when news may change a reply, judge again from the store alone, and ask GitHub only
//! if the reply would differ.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Bot, KnownPull};
use crate::clock::{hours, minutes};
use crate::queue::FOLLOW;
use crate::reply::{self, Stage};
use crate::store::{Job, JobEnd, Priority, Task};
use crate::text::fingerprint;
use crate::verdict::{AlarmVerdict, Verdict};

/// A green run has no failure, and so makes no news. A verdict that one could change is looked at
/// again after these.
const WAITS_FOR_GREEN_RUNS: [SignedDuration; 4] = [minutes(30), hours(2), hours(12), FOLLOW];

impl Bot {
    pub(super) async fn review(&self, repo: u64, number: u64) -> Result<JobEnd> {
        let Some(scope) = self.scope(repo).await? else { return Ok(JobEnd::Done) };
        let store = scope.store();
        let said = store.said(repo, number).await?;
        let cases =
            KnownPull::load(store, &scope.repo, number).await?.cases(scope.context()).await?;
        // Where we have kept silent, other words for the same verdict are no reason to speak.
        let has_posted = !store.posted(repo, number).await?.is_empty();
        for case in &cases {
            let Some(said) = said.iter().find(|said| said.merged == (case.stage == Stage::Merged))
            else {
                continue;
            };
            let text = || reply::verdict(&case.judged, &self.sources.wording(&scope.repo));
            let has_new_verdict = case.verdict() != said.verdict;
            if has_new_verdict
                || has_posted && said.verdict.is_some() && fingerprint(&[&text()]) != said.digest
            {
                let takes_back = has_new_verdict && said.verdict == Some(Verdict::Unrelated);
                let priority = if takes_back { Priority::Correction } else { Priority::Hindsight };
                store
                    .enqueue(&[Job::new(Task::Pull { repo, number }, priority, self.after_burst())])
                    .await?;
            }
        }
        let moments = cases.iter().flat_map(|case| &case.judged).flat_map(later_looks);
        Ok(moments.filter(|at| *at > self.now()).min().map_or(JobEnd::Done, JobEnd::again_at))
    }
}

/// When a verdict may have changed with no news under its failures' keys.
fn later_looks(judged: &AlarmVerdict) -> Vec<Timestamp> {
    // Before the merge, main's run of the tested base may still be to come. After it, the builder
    // may stay green.
    let awaits_green_runs = match judged.run.is_on_main() {
        true => judged.verdict == Verdict::Unclear,
        false => judged.verdict != Verdict::Related,
    };
    if judged.watching && !judged.has_run_again {
        // A reply that promises to follow the builder must stop saying so when we do.
        vec![judged.at + FOLLOW]
    } else if awaits_green_runs {
        WAITS_FOR_GREEN_RUNS.iter().map(|&wait| judged.at + wait).collect()
    } else {
        Vec::new()
    }
}
