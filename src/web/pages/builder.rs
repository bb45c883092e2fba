//! `GET /repos/{owner}/{repo}/builders/{name}`: a builder's or job's latest runs, incidents and share of false alarms.

use anyhow::Result;
use axum::response::Response;
use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, ago, line};
use super::scorecard::{self, Noise};
use super::strip;
use super::visit::Visit;
use crate::bot::overview::{self, Strip};
use crate::model::windows::SHOWN_DAYS;
use crate::web::Fault;

const RUNS: u32 = 120;
const INCIDENT_ROWS: usize = 20;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let (store, repo, name) = (visit.store(), visit.repo.id, visit.item.as_str());
    let is_known = !store.main_runs(repo, name, Timestamp::MAX, 1, None).await?.is_empty()
        || !store.latest_alarms(repo, Some(name), 1).await?.is_empty();
    if !is_known {
        let reason =
            html! { "No run of a builder or job called " code { (line(name)) } " is stored." };
        return Ok(visit.missing("No such builder", reason));
    }
    let (on_main, incidents, scored) = tokio::try_join!(
        visit.kept(format!("runs-of/{name}"), on_main),
        visit.kept(format!("incidents-of/{name}"), incidents),
        scorecard::if_ready(&visit, Some(name)),
    )?;
    let mut noise = Noise::default();
    scored.iter().flat_map(|scored| scored.card.alarms()).for_each(|alarm| noise.add(alarm));
    let content = html! {
        (on_main)
        h2 { "Alarms on pull requests " @if let Some(scored) = &scored { small { (scored.extent()) } } }
        @match &scored {
            None => p { "They are being worked out. Load the page again in a moment." },
            Some(scored) if scored.card.pulls.is_empty() => p {
                "It has raised none in the last " (SHOWN_DAYS) " days."
            },
            Some(_) => {
                .figures {
                    (scorecard::figure("False, of those settled", noise.false_alarms, noise.settled()))
                    (scorecard::figure("Still unsettled", noise.unsettled, noise.settled() + noise.unsettled))
                }
            }
        }
        (incidents)
        @if let Some(scored) = scored.iter().find(|scored| !scored.card.pulls.is_empty()) {
            h2 { "Latest alarms" }
            (scorecard::latest(&visit, &scored.card))
        }
    };
    Ok(visit.page(&line(name), content))
}

async fn on_main(visit: Visit) -> Result<Markup> {
    let (store, repo, name) = (visit.store(), visit.repo.id, &visit.item);
    let strip = Strip {
        builder: name.clone(),
        runs: store.main_runs(repo, name, Timestamp::MAX, RUNS, None).await?,
    };
    Ok(html! {
        @if let Some(latest) = strip.runs.last().map(|main| &main.run) {
            p {
                @if latest.failed() { span.badge.related { "red" } } @else { span.badge.unrelated { "green" } }
                " Its latest run of main ended " (ago(latest.ended_at, visit.now)) "."
            }
        }
        @if !strip.runs.is_empty() { (strip::draw(&visit, &[strip], false)) }
    })
}

async fn incidents(visit: Visit) -> Result<Markup> {
    let mut incidents = overview::shared_incidents(visit.store(), visit.repo.id, visit.now).await?;
    incidents.retain(|incident| incident.builders.contains(&visit.item));
    Ok(html! {
        h2 {
            "Incidents " small {
                "of the last " (SHOWN_DAYS) " days"
                @if incidents.len() > INCIDENT_ROWS { ": " (INCIDENT_ROWS) " of " (incidents.len()) }
            }
        }
        @if incidents.is_empty() { p { "None." } } @else { (parts::incidents(&visit, incidents.iter().take(INCIDENT_ROWS))) }
    })
}
