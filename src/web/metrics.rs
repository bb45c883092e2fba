//! `GET /metrics`, in Prometheus's text format. The figures come from the database, so all replicas show the same.

use std::fmt::Write;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;

use super::access::Visitor;
use super::{Fault, Site};
use crate::store::Totals;
use crate::verdict::Verdict;

/// The upper bounds, in seconds, of the buckets of the time to reply.
const BUCKETS: [u64; 7] = [5, 15, 60, 180, 900, 3600, 14400];
const VERDICTS: [(Verdict, &str); 3] =
    [(Verdict::Unrelated, "unrelated"), (Verdict::Unclear, "unclear"), (Verdict::Related, "related")];

pub async fn show(State(site): State<Arc<Site>>, visitor: Visitor) -> Result<impl IntoResponse, Fault> {
    let (store, now) = (&site.sources.store, site.sources.clock.now());
    let mut totals = store.totals().await?;
    // Work that belongs to no repository has an empty label.
    let mut repos = vec![(String::new(), totals.remove(&0).unwrap_or_default())];
    for repo in store.repos().await?.into_iter().filter(|repo| visitor.may_see(repo)) {
        repos.push((repo.name.replace(['\\', '"', '\n'], "_"), totals.remove(&repo.id).unwrap_or_default()));
    }
    let mut page = String::new();
    let mut family = |name: &str, kind: &str, help: &str, skip: usize, samples: &dyn Fn(&Totals) -> Vec<Sample>| {
        writeln!(page, "# HELP alibi_{name} {help}\n# TYPE alibi_{name} {kind}")?;
        for (repo, totals) in repos.iter().skip(skip) {
            for Sample { suffix, label, value } in samples(totals) {
                writeln!(page, "alibi_{name}{suffix}{{repository=\"{repo}\"{label}}} {value}")?;
            }
        }
        Ok::<_, std::fmt::Error>(())
    };
    let one = |value: f64| vec![Sample { suffix: "", label: String::new(), value }];
    family("queue_depth", "gauge", "Jobs that are due or running.", 0, &|it| one(it.jobs_due as f64))?;
    family("queue_age_seconds", "gauge", "How long the oldest of them has been due.", 0, &|it| {
        one(it.oldest_due.map_or(0.0, |due| now.duration_since(due).as_secs_f64()))
    })?;
    family("jobs_parked", "gauge", "Jobs that failed too often to be tried again.", 0, &|it| {
        one(it.jobs_parked as f64)
    })?;
    family("rate_limit_remaining", "gauge", "Calls to GitHub that the installation has left this hour.", 1, &|it| {
        it.calls_left.map(|left| one(left as f64)).unwrap_or_default()
    })?;
    family("verdicts", "gauge", "Verdicts that stand on pull requests.", 1, &verdicts)?;
    family("time_to_reply_seconds", "histogram", "From storing a report to posting the first reply.", 1, &waits)?;
    Ok(([("content-type", "text/plain; version=0.0.4; charset=utf-8")], page))
}

struct Sample {
    suffix: &'static str,
    /// A label beside the repository's, with its comma.
    label: String,
    value: f64,
}

fn verdicts(totals: &Totals) -> Vec<Sample> {
    let count = |verdict| totals.verdicts.get(&verdict).copied().unwrap_or(0) as f64;
    VERDICTS
        .map(|(verdict, name)| Sample { suffix: "", label: format!(",verdict=\"{name}\""), value: count(verdict) })
        .into()
}

fn waits(totals: &Totals) -> Vec<Sample> {
    let bucket = |bound: &str, count: usize| Sample {
        suffix: "_bucket",
        label: format!(",le=\"{bound}\""),
        value: count as f64,
    };
    let within = |seconds: u64| totals.waits.iter().filter(|&&waited| waited <= seconds * 1000).count();
    let mut samples: Vec<_> = BUCKETS.map(|seconds| bucket(&seconds.to_string(), within(seconds))).into();
    samples.extend([
        bucket("+Inf", totals.waits.len()),
        Sample { suffix: "_sum", label: String::new(), value: totals.waits.iter().sum::<u64>() as f64 / 1000.0 },
        Sample { suffix: "_count", label: String::new(), value: totals.waits.len() as f64 },
    ]);
    samples
}
