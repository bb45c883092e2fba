//! `GET /repos/{owner}/{repo}/scorecard`, and the parts of it that other pages show.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::response::Response;
use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, ago, badge, line, markdown, moment};
use super::visit::Visit;
use crate::bot::score::{self, Extent};
use crate::clock::days;
use crate::model::windows::SHOWN_DAYS;
use crate::reply::scorecard::{self, counted, percent};
use crate::verdict::replay::{Replayed, Scorecard};
use crate::verdict::settle::Settlement;
use crate::web::Fault;

/// How many of the latest failed runs are scored, of a repository and of one builder.
const RUNS_OF_REPOSITORY: u32 = 500;
const RUNS_OF_BUILDER: u32 = 50;
/// How long a page that has more to show waits for its scorecard.
const PATIENCE: Duration = Duration::from_secs(3);
const BUILDER_ROWS: usize = 8;
const ALARM_ROWS: usize = 10;

pub struct Scored {
    pub card: Scorecard,
    at: Timestamp,
}

impl Scored {
    pub fn extent(&self) -> Markup {
        html! { "the latest " (counted(self.card.alarms().count(), "alarm")) ", as of " (moment(self.at)) }
    }
}

/// A builder's alarms by how they turned out.
#[derive(Default)]
pub struct Noise {
    pub false_alarms: usize,
    pub real_breaks: usize,
    pub unsettled: usize,
}

impl Noise {
    pub fn add(&mut self, alarm: &Replayed) {
        match alarm.outcome() {
            Settlement::FalseAlarm => self.false_alarms += 1,
            Settlement::RealBreak => self.real_breaks += 1,
            Settlement::Unsettled => self.unsettled += 1,
        }
    }

    pub fn settled(&self) -> usize {
        self.false_alarms + self.real_breaks
    }
}

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let (kept, clock) = (&visit.site.pages.scorecards, &visit.site.sources.clock);
    let scored =
        kept.get((visit.repo.id, String::new()), clock, build(visit.clone(), None)).await?;
    let content = html! {
        @if scored.card.pulls.is_empty() {
            p { "No pull request has had a CI failure yet." }
        } @else {
            p { small { "Of " (scored.extent()) ". " code { "alibi score" } " covers all that is stored." } }
            (figures(&scored.card))
            .scorecard { (markdown(&scorecard::details(&scored.card, &visit.context))) }
        }
    };
    Ok(visit.page("Scorecard", content))
}

/// The scorecard of the repository or of one builder, unless the first one is still being worked out.
pub async fn if_ready(visit: &Visit, builder: Option<&str>) -> Result<Option<Arc<Scored>>> {
    let (kept, clock) = (&visit.site.pages.scorecards, &visit.site.sources.clock);
    let key = (visit.repo.id, builder.unwrap_or_default().to_owned());
    kept.get_within(PATIENCE, key, clock, build(visit.clone(), builder.map(str::to_owned))).await
}

async fn build(visit: Visit, builder: Option<String>) -> Result<Arc<Scored>> {
    let extent = match builder.as_deref() {
        None => {
            Extent::Latest { runs: RUNS_OF_REPOSITORY, since: Timestamp::UNIX_EPOCH, builder: None }
        }
        // The same days as the incidents beside it: a builder that was mended long ago is not noisy now.
        builder => {
            Extent::Latest { runs: RUNS_OF_BUILDER, since: visit.now - days(SHOWN_DAYS), builder }
        }
    };
    let settings = visit.site.sources.settings(&visit.repo);
    let card = score::scorecard(visit.store(), &visit.repo, &settings.profile, extent).await?;
    Ok(Arc::new(Scored { card, at: visit.now }))
}

pub fn figures(card: &Scorecard) -> Markup {
    html! { .figures { @for it in scorecard::figures(card) { (figure(it.name, it.count, it.of)) } } }
}

pub fn figure(name: &str, count: usize, of: usize) -> Markup {
    let share = percent(count, of).unwrap_or("–".into());
    html! { p { strong { (share) } span { (name) ": " (count) " of " (of) } } }
}

/// Those with the most false alarms first.
pub fn builders(visit: &Visit, card: &Scorecard) -> Markup {
    let mut by_name: BTreeMap<String, Noise> = BTreeMap::new();
    card.alarms()
        .for_each(|alarm| by_name.entry(alarm.run.source.builder()).or_default().add(alarm));
    let mut builders = Vec::from_iter(by_name);
    builders.sort_by_key(|(_, noise)| Reverse((noise.false_alarms, noise.unsettled)));
    html! {
        table.cards {
            thead { tr { th { "Builder" } th.number { "False alarms" } th.number { "Real breaks" } th.number { "Unsettled" } } }
            tbody {
                @for (name, noise) in builders.iter().take(BUILDER_ROWS) {
                    tr {
                        td.main { (parts::builder(visit, name)) }
                        td.number data-label="False" { (noise.false_alarms) }
                        td.number data-label="Real" { (noise.real_breaks) }
                        td.number data-label="Unsettled" { (noise.unsettled) }
                    }
                }
            }
        }
    }
}

/// Each pull request by its latest alarm.
pub fn latest(visit: &Visit, card: &Scorecard) -> Markup {
    let mut latest: Vec<_> =
        card.pulls.iter().filter_map(|pull| Some((pull, pull.alarms.last()?))).collect();
    latest.sort_by_key(|(_, alarm)| Reverse(alarm.at));
    html! {
        table.cards {
            thead { tr { th { "Pull request" } th { "Raised" } th { "First verdict" } th { "Turned out" } } }
            tbody {
                @for (pull, alarm) in latest.into_iter().take(ALARM_ROWS) {
                    tr {
                        td.main { a href=(visit.pull_path(pull.number)) { "#" (pull.number) } " " (line(&pull.title)) }
                        td { (ago(alarm.at, visit.now)) }
                        td { (badge(alarm.first.verdict)) }
                        td { small { (scorecard::settlement(alarm.proof())) } }
                    }
                }
            }
        }
    }
}
