//! `GET /metrics`, in Prometheus's text format. The figures come from the database, so all replicas
//! show the same.

use std::fmt::Write;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use jiff::Timestamp;

use super::access::Visitor;
use super::{Fault, Site};
use crate::store::{Freshness, Totals, WAIT_BOUNDS};
use crate::verdict::Verdict;

const VERDICTS: [(Verdict, &str); 3] = [
    (Verdict::Unrelated, "unrelated"),
    (Verdict::Unclear, "unclear"),
    (Verdict::Related, "related"),
];

pub async fn show(
    State(site): State<Arc<Site>>,
    visitor: Visitor,
) -> Result<impl IntoResponse, Fault> {
    let (store, now) = (&site.sources.store, site.sources.clock.now());
    let mut totals = store.totals().await?;
    // Work that belongs to no repository has an empty label.
    let mut repos = vec![(
        String::new(),
        Figures { totals: totals.remove(&0).unwrap_or_default(), ..Figures::default() },
    )];
    for repo in store.repos().await?.into_iter().filter(|repo| visitor.may_see(repo)) {
        let figures = Figures {
            totals: totals.remove(&repo.id).unwrap_or_default(),
            freshness: store.freshness(repo.id).await?,
            is_polled: site.options.poll.is_some() && repo.installation.is_some(),
        };
        repos.push((repo.name.replace(['\\', '"', '\n'], "_"), figures));
    }
    let mut page = String::new();
    let mut family = |name: &str,
                      kind: &str,
                      help: &str,
                      skip: usize,
                      samples: &dyn Fn(&Figures) -> Vec<Sample>| {
        writeln!(page, "# HELP alibi_{name} {help}\n# TYPE alibi_{name} {kind}")?;
        for (repo, figures) in repos.iter().skip(skip) {
            for Sample { suffix, label, value } in samples(figures) {
                let value = if value.is_infinite() { "+Inf".into() } else { value.to_string() };
                writeln!(page, "alibi_{name}{suffix}{{repository=\"{repo}\"{label}}} {value}")?;
            }
        }
        Ok::<_, std::fmt::Error>(())
    };
    let one = |value: f64| vec![Sample { suffix: "", label: String::new(), value }];
    family("queue_depth", "gauge", "Jobs that are due or running.", 0, &|it| {
        one(it.totals.jobs_due as f64)
    })?;
    family("queue_age_seconds", "gauge", "How long the oldest of them has been due.", 0, &|it| {
        one(it.totals.oldest_due.map_or(0.0, |due| now.duration_since(due).as_secs_f64()))
    })?;
    family("jobs_parked", "gauge", "Jobs that failed too often to be tried again.", 0, &|it| {
        one(it.totals.jobs_parked as f64)
    })?;
    family(
        "rate_limit_remaining",
        "gauge",
        "Calls to GitHub that the installation has left this hour.",
        1,
        &|it| it.totals.calls_left.map(|left| one(left as f64)).unwrap_or_default(),
    )?;
    let age = |time: Timestamp| now.duration_since(time).as_secs().max(0) as f64;
    family(
        "last_poll_age_seconds",
        "gauge",
        "How long ago the last completed poll began.",
        1,
        &|it| {
            if it.is_polled {
                one(it.freshness.polled_at.map_or(f64::INFINITY, age))
            } else {
                Vec::new()
            }
        },
    )?;
    family(
        "last_build_age_seconds",
        "gauge",
        "How long ago the newest known run of main ended.",
        1,
        &|it| {
            let sources =
                [("buildbot", it.freshness.last_build), ("actions", it.freshness.last_job)];
            let sample = |source, last| Sample {
                suffix: "",
                label: format!(",source=\"{source}\""),
                value: age(last),
            };
            sources.into_iter().filter_map(|(source, last)| Some(sample(source, last?))).collect()
        },
    )?;
    family("verdicts", "gauge", "Verdicts that stand on pull requests.", 1, &verdicts)?;
    family(
        "time_to_reply_seconds",
        "histogram",
        "From storing a report to posting the first reply.",
        1,
        &waits,
    )?;
    Ok(([("content-type", "text/plain; version=0.0.4; charset=utf-8")], page))
}

/// What is known of one repository.
#[derive(Default)]
struct Figures {
    totals: Totals,
    freshness: Freshness,
    is_polled: bool,
}

struct Sample {
    suffix: &'static str,
    /// A label beside the repository's, with its comma.
    label: String,
    value: f64,
}

fn verdicts(Figures { totals, .. }: &Figures) -> Vec<Sample> {
    let count = |verdict| totals.verdicts.get(&verdict).copied().unwrap_or(0) as f64;
    VERDICTS
        .map(|(verdict, name)| Sample {
            suffix: "",
            label: format!(",verdict=\"{name}\""),
            value: count(verdict),
        })
        .into()
}

fn waits(Figures { totals, .. }: &Figures) -> Vec<Sample> {
    let bucket = |bound: &str, count: u64| Sample {
        suffix: "_bucket",
        label: format!(",le=\"{bound}\""),
        value: count as f64,
    };
    let bounded = WAIT_BOUNDS.iter().zip(totals.replies_within);
    let mut samples: Vec<_> =
        bounded.map(|(seconds, count)| bucket(&seconds.to_string(), count)).collect();
    samples.extend([
        bucket("+Inf", totals.replies),
        Sample { suffix: "_sum", label: String::new(), value: totals.waited_ms as f64 / 1000.0 },
        Sample { suffix: "_count", label: String::new(), value: totals.replies as f64 },
    ]);
    samples
}
