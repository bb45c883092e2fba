//! `GET /metrics`, in Prometheus's text format. The figures come from the database, so all replicas
//! show the same.

use std::fmt::Display;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use jiff::Timestamp;

use super::access::Visitor;
use super::{Fault, Site};
use crate::reply::{self, VERDICTS};
use crate::store::{Freshness, Totals, WAIT_BOUNDS};

/// Each with its type and its help. No name may be the start of another.
const METRICS: [(&str, &str, &str); 8] = [
    ("queue_depth", "gauge", "Jobs that are due or running."),
    ("queue_age_seconds", "gauge", "How long the oldest of them has been due."),
    ("jobs_parked", "gauge", "Jobs that failed too often to be tried again."),
    ("rate_limit_remaining", "gauge", "Calls to GitHub that the installation has left this hour."),
    ("last_poll_age_seconds", "gauge", "How long ago the last completed poll began."),
    ("last_build_age_seconds", "gauge", "How long ago the newest known run of main ended."),
    ("verdicts", "gauge", "Verdicts that stand on pull requests."),
    ("time_to_reply_seconds", "histogram", "From storing a report to posting the first reply."),
];

pub async fn show(
    State(site): State<Arc<Site>>,
    visitor: Visitor,
) -> Result<impl IntoResponse, Fault> {
    let store = &site.sources.store;
    let mut totals = store.totals().await?;
    // Work that belongs to no repository has an empty label.
    let mut samples = Samples { now: site.sources.clock.now(), ..Samples::default() };
    samples.add_queue(&totals.remove(&0).unwrap_or_default());
    for repo in store.repos().await?.into_iter().filter(|repo| visitor.may_see(repo)) {
        let totals = totals.remove(&repo.id).unwrap_or_default();
        let is_polled = site.options.poll.is_some() && repo.installation.is_some();
        samples.repository = repo.name.replace(['\\', '"', '\n'], "_");
        samples.add_queue(&totals);
        samples.add_replies(&totals);
        samples.add_ages(&store.freshness(repo.id).await?, is_polled);
    }
    let mut page = String::new();
    for (name, kind, help) in METRICS {
        page += &format!("# HELP alibi_{name} {help}\n# TYPE alibi_{name} {kind}\n");
        let lines = samples.lines.iter().filter(|line| line.starts_with(name));
        page.extend(lines.map(|line| format!("alibi_{line}\n")));
    }
    Ok(([("content-type", "text/plain; version=0.0.4; charset=utf-8")], page))
}

#[derive(Default)]
struct Samples {
    now: Timestamp,
    /// The one whose samples are being added.
    repository: String,
    lines: Vec<String>,
}

impl Samples {
    fn add(&mut self, name: &str, label: Option<(&str, &str)>, value: impl Display) {
        let label = label.map(|(key, value)| format!(",{key}=\"{value}\"")).unwrap_or_default();
        self.lines.push(format!("{name}{{repository=\"{}\"{label}}} {value}", self.repository));
    }

    fn add_queue(&mut self, totals: &Totals) {
        let age = totals.oldest_due.map(|due| self.now.duration_since(due).as_secs_f64());
        self.add("queue_depth", None, totals.jobs_due);
        self.add("queue_age_seconds", None, age.unwrap_or_default());
        self.add("jobs_parked", None, totals.jobs_parked);
    }

    fn add_replies(&mut self, totals: &Totals) {
        if let Some(calls) = totals.calls_left {
            self.add("rate_limit_remaining", None, calls);
        }
        for verdict in VERDICTS {
            let count = totals.verdicts.get(&verdict).unwrap_or(&0);
            self.add("verdicts", Some(("verdict", reply::key(verdict))), count);
        }
        for (bound, count) in WAIT_BOUNDS.iter().zip(totals.replies_within) {
            self.add("time_to_reply_seconds_bucket", Some(("le", &bound.to_string())), count);
        }
        self.add("time_to_reply_seconds_bucket", Some(("le", "+Inf")), totals.replies);
        self.add("time_to_reply_seconds_sum", None, totals.waited_ms as f64 / 1000.0);
        self.add("time_to_reply_seconds_count", None, totals.replies);
    }

    fn add_ages(&mut self, freshness: &Freshness, is_polled: bool) {
        let now = self.now;
        let age = |time| now.duration_since(time).as_secs().max(0).to_string();
        if is_polled {
            self.add("last_poll_age_seconds", None, freshness.polled_at.map_or("+Inf".into(), age));
        }
        for (source, last) in [("buildbot", freshness.last_build), ("actions", freshness.last_job)]
        {
            if let Some(last) = last {
                self.add("last_build_age_seconds", Some(("source", source)), age(last));
            }
        }
    }
}
