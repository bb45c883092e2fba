//! `GET /repos/{owner}/{repo}/scorecard`, and the parts of it that other pages show.
//!
//! Like `alibi score` it replays all that is stored. That can take minutes, so it is done in the
//! background and no page waits for it long.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use axum::response::{IntoResponse, Response};
use futures_util::TryFutureExt;
use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, ago, badge, line, markdown};
use super::visit::Visit;
use crate::bot::score;
use crate::model::windows::SHOWN_DAYS;
use crate::reply::counted;
use crate::reply::scorecard::{self, percent};
use crate::verdict::Verdict;
use crate::verdict::replay::{Replayed, ReplayedPull};
use crate::verdict::settle::{Proof, Settlement};
use crate::web::Fault;

const BUILDER_ROWS: usize = 5;
const ALARM_ROWS: usize = 10;
const BEING_WORKED_OUT: &str = "It is being worked out. Load the page again in a moment.";

/// What the pages show of a scorecard. The alarms themselves would be too many to keep.
pub struct Scored {
    at: Timestamp,
    /// Absent if there is no alarm.
    period: Option<(Timestamp, Timestamp)>,
    figures: Markup,
    details: Markup,
    all: Noise,
    /// Of the days that the pages show: a builder that was mended long ago is not noisy now.
    by_builder: BTreeMap<String, Noise>,
}

/// Some alarms by how they turned out.
#[derive(Default)]
struct Noise {
    false_alarms: usize,
    real_breaks: usize,
    unsettled: usize,
    /// Newest first, and one for each pull request.
    latest: Vec<Row>,
}

struct Row {
    number: u64,
    title: String,
    at: Timestamp,
    first: Verdict,
    present: Verdict,
    proof: Option<Proof>,
}

impl Noise {
    /// Alarms must come newest first.
    fn add(&mut self, pull: &ReplayedPull, alarm: &Replayed) {
        match alarm.outcome() {
            Settlement::FalseAlarm => self.false_alarms += 1,
            Settlement::RealBreak => self.real_breaks += 1,
            Settlement::Unsettled => self.unsettled += 1,
        }
        let is_new = self.latest.iter().all(|row| row.number != pull.number);
        if self.latest.len() < ALARM_ROWS && is_new {
            self.latest.push(Row {
                number: pull.number,
                title: line(&pull.title),
                at: alarm.at,
                first: alarm.first.verdict,
                present: alarm.last.verdict,
                proof: alarm.proof(),
            });
        }
    }
}

/// The latest scorecard, unless the first one is still being worked out.
pub async fn if_ready(visit: &Visit) -> Option<Arc<Scored>> {
    let build = build(visit.clone()).inspect_err(|error| {
        tracing::error!(error = format!("{error:#}"), "cannot work out a scorecard")
    });
    visit.site.pages.scorecards.latest((visit.repo.id, String::new()), build).await
}

async fn build(visit: Visit) -> Result<Arc<Scored>> {
    let (settings, since) =
        (visit.site.sources.settings(&visit.repo), visit.overview().await?.since());
    // One pull request at a time, which leaves the other connections to replies.
    let card =
        score::scorecard(visit.store(), &visit.repo, &settings.profile, Timestamp::UNIX_EPOCH, 1)
            .await?;
    let mut alarms: Vec<_> = card.by_pull().collect();
    alarms.sort_by_key(|(_, alarm)| Reverse(alarm.at));
    let (mut all, mut by_builder) = (Noise::default(), BTreeMap::<_, Noise>::new());
    for (pull, alarm) in alarms {
        all.add(pull, alarm);
        if alarm.at >= since {
            by_builder.entry(alarm.run.source.builder()).or_default().add(pull, alarm);
        }
    }
    let figures = html! {
        .figures { @for it in scorecard::figures(&card) { (figure(it.name, it.count, it.of, &it.of_pulls)) } }
    };
    let details = markdown(&scorecard::details(&card, &visit.context));
    Ok(Arc::new(Scored { at: visit.now, period: card.period(), figures, details, all, by_builder }))
}

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let Some(scored) = if_ready(&visit).await else {
        let page = visit.page("Scorecard", html! { p { (BEING_WORKED_OUT) } });
        return Ok(([("refresh", "5")], page).into_response());
    };
    let content = html! {
        @if scored.period.is_none() {
            p { "No pull request has had a CI failure yet." }
        } @else {
            p { small {
                "Of all that is stored, as " code { "alibi score" } " gives it. Worked out "
                (ago(scored.at, visit.now)) "."
            } }
            (scored.figures)
            .scorecard { (scored.details) }
            h2 { "Latest alarms" }
            (latest(&visit, &scored.all))
        }
    };
    Ok(visit.page("Scorecard", content))
}

/// For the repository's page.
pub fn summary(visit: &Visit, scored: Option<&Scored>) -> Markup {
    let Some(scored) = scored else { return html! { h2 { "Scorecard" } p { (BEING_WORKED_OUT) } } };
    let Some((from, to)) = scored.period else { return html! {} };
    let mut builders = Vec::from_iter(&scored.by_builder);
    builders.sort_by_key(|(_, noise)| Reverse((noise.false_alarms, noise.unsettled)));
    html! {
        h2 { "Scorecard " small {
            (from.strftime("%F")) " to " (to.strftime("%F")) " · "
            a href=(visit.path("/scorecard")) { "details" }
        } }
        (scored.figures)
        @if !builders.is_empty() {
            h2 { "Noisiest " (visit.context.job()) "s " small { "by their alarms of the last " (SHOWN_DAYS) " days" } }
            table.cards {
                thead { tr {
                    th { "Name" } th.number { "False alarms" } th.number { "Real breaks" }
                    th.number { "Unsettled" }
                } }
                tbody { @for (name, noise) in builders.iter().take(BUILDER_ROWS) {
                    tr {
                        td.main { (parts::builder(visit, name)) }
                        td.number data-label="False" { (noise.false_alarms) }
                        td.number data-label="Real" { (noise.real_breaks) }
                        td.number data-label="Unsettled" { (noise.unsettled) }
                    }
                } }
            }
        }
    }
}

/// For a builder's page.
pub fn of_builder(visit: &Visit, scored: Option<&Scored>, builder: &str) -> Markup {
    html! {
        h2 { "Alarms on pull requests" }
        @match scored.map(|scored| scored.by_builder.get(builder)) {
            None => p { (BEING_WORKED_OUT) },
            Some(None) => p { "It has raised none in the last " (SHOWN_DAYS) " days." },
            Some(Some(noise)) => {
                @let settled = noise.false_alarms + noise.real_breaks;
                @let all = settled + noise.unsettled;
                p { "It has raised " (counted(all, "alarm")) " in the last " (SHOWN_DAYS) " days." }
                .figures {
                    (figure("False, of those settled", noise.false_alarms, settled, ""))
                    (figure("Still unsettled", noise.unsettled, all, ""))
                }
                (latest(visit, noise))
            }
        }
    }
}

fn figure(name: &str, count: usize, of: usize, remark: &str) -> Markup {
    html! {
        p {
            strong { (percent(count, of).unwrap_or("–".into())) }
            span { (name) ": " (count) " of " (of) }
            @if !remark.is_empty() { br; small { (remark) } }
        }
    }
}

fn latest(visit: &Visit, noise: &Noise) -> Markup {
    html! {
        table.cards {
            thead { tr {
                th { "Pull request" } th { "Raised" } th { "First verdict" } th { "Verdict now" }
                th { "Turned out" }
            } }
            tbody { @for row in &noise.latest {
                tr {
                    td.main { a href=(visit.pull_path(row.number)) { "#" (row.number) } " " (row.title) }
                    td { (ago(row.at, visit.now)) }
                    td data-label="First" { (badge(row.first)) }
                    td data-label="Now" { (badge(row.present)) }
                    td { small { (scorecard::settlement(row.proof)) } }
                }
            } }
        }
    }
}
