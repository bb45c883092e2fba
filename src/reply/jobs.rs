//! Lists of red jobs, each with its link.

use super::Context;
use super::page::{Page, at_most, bullets};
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
        format!("Red jobs:\n\n{}", bullets(at_most(LISTED, jobs.iter().map(line))))
    }
}

/// The red jobs for which a reply has had no room so far.
pub(super) fn not_yet_named(reports: &[AlarmVerdict], page: &Page, context: &Context) -> String {
    let jobs = reports.iter().map(|judged| &judged.run).filter(|run| run.job.is_some());
    let rest = at_most(
        LISTED,
        jobs.map(|run| context.place(&run.source, run.job)).filter(|place| !page.holds(place)),
    );
    if rest.is_empty() { String::new() } else { format!("Also red: {}.", rest.join(", ")) }
}
