//! Lists of red jobs, each with its link.

use super::Context;
use super::page::{Page, bullets};
use crate::model::{JobLink, Source};
use crate::verdict::AlarmVerdict;

/// A matrix can have 256 jobs.
const LISTED: usize = 50;

pub struct RedJob {
    pub source: Source,
    pub link: JobLink,
    /// The settings have its workflow judged.
    pub is_judged: bool,
}

/// For an answer that has no reply to point to. Empty if no job is red.
pub fn red_jobs(jobs: &[RedJob], context: &Context) -> String {
    let line = |job: &RedJob| {
        let aside =
            if job.is_judged { "" } else { ", in a workflow that Alibi is not set to judge" };
        context.place(&job.source, Some(job.link)) + aside
    };
    if jobs.is_empty() {
        String::new()
    } else {
        format!("Red jobs:\n\n{}", bullets(bounded(jobs.iter().map(line))))
    }
}

/// The red jobs for which a reply has had no room so far.
pub(super) fn not_yet_named(reports: &[AlarmVerdict], page: &Page, context: &Context) -> String {
    let jobs = reports.iter().map(|judged| &judged.run).filter(|run| run.job.is_some());
    let rest = bounded(
        jobs.map(|run| context.place(&run.source, run.job)).filter(|place| !page.holds(place)),
    );
    if rest.is_empty() { String::new() } else { format!("Also red: {}.", rest.join(", ")) }
}

fn bounded(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items = Vec::from_iter(items);
    let rest = items.len().saturating_sub(LISTED);
    items.truncate(LISTED);
    items.extend((rest > 0).then(|| format!("and {rest} more")));
    items
}
