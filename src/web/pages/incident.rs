//! `GET /repos/{owner}/{repo}/incidents/{id}`: one incident, with its builders' runs over main's commits.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::parts::{self, ago, line, markdown, moment};
use super::strip;
use super::visit::Visit;
use crate::bot::overview;
use crate::incident::summary::Summary;
use crate::incident::{IncidentId, IncidentKind};
use crate::reply::scorecard::counted;
use crate::reply::{self, listing};
use crate::web::Fault;

/// Of the pull requests hit, the latest that are linked.
const PULLS: usize = 200;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let found = match IncidentId::try_from(visit.item.clone()) {
        Ok(id) => visit.store().incident(visit.repo.id, id).await?,
        Err(_) => None,
    };
    let Some(incident) = found else {
        let reason = html! {
            "There is no incident " code { (line(&visit.item)) } ". It may be older than what is kept. "
            a href=(visit.path("/incidents")) { "See the recent ones." }
        };
        return Ok(visit.missing("No such incident", reason));
    };
    let title = listing::title(&incident);
    let content = visit.kept(format!("incidents/{}", incident.id), |visit| build(visit, incident));
    Ok(visit.page(&title, content.await?))
}

async fn build(visit: Visit, incident: Summary) -> Result<Markup> {
    let settings = visit.site.sources.settings(&visit.repo);
    let strips =
        overview::strips(visit.store(), visit.repo.id, &settings.profile, &incident).await?;
    let (error, latest) = (incident.error(), &incident.latest);
    let has_no_strip = |name: &&String| strips.iter().all(|strip| strip.builder != **name);
    let other_builders: Vec<_> = incident.builders.iter().filter(has_no_strip).collect();
    let facts = listing::facts(&incident, &visit.context);
    Ok(html! {
        p { (parts::state(&incident, visit.now)) " " (meaning(incident.kind)) }
        @if !facts.is_empty() { (markdown(&format!("- {}", facts.join("\n- ")))) }
        @if !error.trim().is_empty() { pre { (reply::visible(error.trim())) } }
        dl {
            dt { "First seen" } dd { (moment(incident.first_seen)) }
            dt { "Last seen" }
            dd {
                (ago(incident.last_seen, visit.now))
                @if let Some(address) = visit.context.run_address(&latest.source, latest.job) {
                    ", in " a href=(address) { "this run" }
                }
            }
            @if incident.kind == IncidentKind::Outage && !incident.workers.is_empty() {
                dt { "Workers" } dd.items { @for name in &incident.workers { span { (line(name)) } " " } }
            }
            @if incident.issue.is_none() { dt { "Issue" } dd { "None is known to track it." } }
        }
        h2 { "On main" }
        @if strips.is_empty() { p { "No run of main is stored for these builders at that time." } }
        (strip::draw(&visit, &strips, true))
        @if !other_builders.is_empty() {
            p.items { @if strips.is_empty() { "It failed on: " } @else { "It also failed on: " }
                @for name in other_builders { (parts::builder(&visit, name)) " " } }
        }
        h2 { (counted(incident.pulls.len(), "pull request")) " hit" }
        p.items {
            @for &number in incident.pulls.iter().rev().take(PULLS) { a href=(visit.pull_path(number)) { "#" (number) } " " }
            @if incident.pulls.len() > PULLS { "and earlier ones" }
        }
        h2 { "What failed" }
        ul { @for name in &incident.failures { li { code { (line(name)) } } } }
    })
}

fn meaning(kind: IncidentKind) -> &'static str {
    match kind {
        IncidentKind::Break => "Every build failed from some commit on.",
        IncidentKind::Outage => "The machine failed, whatever it was building.",
        IncidentKind::Flake => "It fails and passes with no fix between.",
        IncidentKind::Unknown => "It has been seen too little to tell a flake from a break.",
    }
}
