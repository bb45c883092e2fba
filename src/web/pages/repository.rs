//! `GET /repos/{owner}/{repo}`: whether main is red, what is broken now, what ended lately, and how
//! the alarms turned out.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::visit::Visit;
use super::{main_branch, parts, scorecard};
use crate::incident::IncidentKind;
use crate::incident::summary::{State, Summary};
use crate::model::windows::SHOWN_DAYS;
use crate::reply::counted;
use crate::web::Fault;

const ACTIVE_ROWS: usize = 10;
const ENDED_ROWS: usize = 5;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let (present, scored) =
        tokio::join!(visit.cached("".into(), present), scorecard::if_ready(&visit));
    let content = html! {
        @if let Some(error) = visit.repo.settings_error.as_ref().filter(|_| visit.visitor.is_operator) {
            p { code { ".github/alibi.yml" } " cannot be used:" }
            pre { (error) }
        }
        (present?)
        (scorecard::summary(&visit, scored.as_deref()))
        (parts::exports(&visit))
    };
    Ok(visit.page(&visit.repo.name, content))
}

async fn present(visit: Visit) -> Result<Markup> {
    let overview = visit.overview().await?;
    let builders = overview.builders().await?;
    let red = overview.red_builders(&builders).await?;
    let incidents = overview.shared_incidents().await?;
    let (active, mut ended): (Vec<_>, Vec<_>) =
        incidents.iter().partition(|it| it.state(visit.now) == State::Active);
    // A builder that seldom runs stays red with an incident that has long been quiet.
    let explains_a_red_builder = |incident: &Summary| {
        red.iter().flat_map(|red| &red.incidents).any(|it| it.id == incident.id)
    };
    ended.retain(|it| it.kind != IncidentKind::Unknown && !explains_a_red_builder(it));
    Ok(html! {
        (main_branch::age(&visit, &overview))
        (main_branch::state(&visit, &overview, &builders, &red))
        h2 { "Broken now " small { (tally(&active)) } }
        @if active.is_empty() {
            p { "No incident is active" @if !red.is_empty() { ", apart from what is red above" } "." }
        } @else {
            (parts::incidents(&visit, active.iter().copied().take(ACTIVE_ROWS)))
        }
        @if active.len() > ACTIVE_ROWS {
            p { a href=(visit.path("/incidents?state=active")) { "All " (active.len()) " active incidents" } }
        }
        @if !ended.is_empty() {
            h2 { "Fixed or quiet lately" }
            (parts::incidents(&visit, ended.into_iter().take(ENDED_ROWS)))
        }
        @if !incidents.is_empty() {
            p { a href=(visit.path("/incidents")) {
                "All incidents of the last " (SHOWN_DAYS) " days (" (incidents.len()) ")"
            } }
        }
    })
}

/// "1 break, 3 flakes"
fn tally(incidents: &[&Summary]) -> String {
    let kinds = [
        (IncidentKind::Break, "break"),
        (IncidentKind::Outage, "outage"),
        (IncidentKind::Flake, "flake"),
        (IncidentKind::Unknown, "other failure"),
    ];
    let counts = kinds.into_iter().filter_map(|(kind, noun)| {
        let count = incidents.iter().filter(|incident| incident.kind == kind).count();
        (count > 0).then(|| counted(count, noun))
    });
    Vec::from_iter(counts).join(", ")
}
