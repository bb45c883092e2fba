//! `GET /repos/{owner}/{repo}`: what is broken now, what ended lately, and how the alarms turned out.
//! `GET /repos/{owner}/{repo}/incidents`: the whole list.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::parts::{self, moment};
use super::scorecard;
use super::visit::Visit;
use crate::bot::overview;
use crate::incident::IncidentKind;
use crate::incident::summary::{State, Summary};
use crate::model::windows::SHOWN_DAYS;
use crate::reply::scorecard::counted;
use crate::web::Fault;

/// Those that keep a builder red are all shown, even beyond this.
const ACTIVE_ROWS: usize = 12;
const ENDED_ROWS: usize = 6;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let (incidents, scored) =
        tokio::try_join!(visit.kept("".into(), worst), scorecard::if_ready(&visit, None))?;
    let content = html! {
        @if visit.visitor.is_operator { (super::settings_error(&visit.repo)) }
        (incidents)
        @match &scored {
            Some(scored) if scored.card.pulls.is_empty() => {}
            Some(scored) => {
                h2 { "Scorecard " small { (scored.extent()) " · " a href=(visit.path("/scorecard")) { "details" } } }
                (scorecard::figures(&scored.card))
                h2 { "Noisiest builders " small { "among those alarms" } }
                (scorecard::builders(&visit, &scored.card))
                h2 { "Latest alarms" }
                (scorecard::latest(&visit, &scored.card))
            }
            None => {
                h2 { "Scorecard" }
                p { "It is being worked out. " a href=(visit.path("/scorecard")) { "Wait for it." } }
            }
        }
    };
    Ok(visit.page(&visit.repo.name, content))
}

pub async fn show_all(visit: Visit) -> Result<Response, Fault> {
    let content = visit.kept("incidents".into(), |visit| async move {
        let incidents = overview::shared_incidents(visit.store(), visit.repo.id, visit.now).await?;
        Ok(html! {
            @if incidents.is_empty() { p { "No incident." } } @else { (parts::incidents(&visit, &incidents)) }
            (footnote(&visit))
        })
    });
    Ok(visit.page(&format!("Incidents of the last {SHOWN_DAYS} days"), content.await?))
}

async fn worst(visit: Visit) -> Result<Markup> {
    let incidents = overview::shared_incidents(visit.store(), visit.repo.id, visit.now).await?;
    let (active, ended): (Vec<_>, Vec<_>) =
        incidents.iter().partition(|it| it.state(visit.now) == State::Active);
    let count = |kind| active.iter().filter(|incident| incident.kind == kind).count();
    let red = active.iter().filter(|incident| incident.keeps_a_builder_red()).count();
    let kinds = [
        (IncidentKind::Break, "break"),
        (IncidentKind::Outage, "outage"),
        (IncidentKind::Flake, "flake"),
        (IncidentKind::Unknown, "other failure"),
    ];
    let tally = kinds
        .into_iter()
        .filter(|(kind, _)| count(*kind) > 0)
        .map(|(kind, noun)| counted(count(kind), noun));
    let ended: Vec<&Summary> =
        ended.into_iter().filter(|it| it.kind != IncidentKind::Unknown).collect();
    Ok(html! {
        h2 { "Broken now " small { (Vec::from_iter(tally).join(", ")) } }
        @if active.is_empty() {
            p { "No incident is active." }
        } @else {
            @if red == 0 { p { "No break or outage is active." } }
            (parts::incidents(&visit, active.iter().copied().take(ACTIVE_ROWS.max(red))))
        }
        @if !ended.is_empty() {
            h2 { "Fixed or quiet lately" }
            (parts::incidents(&visit, ended.into_iter().take(ENDED_ROWS)))
        }
        @if !incidents.is_empty() {
            p {
                a href=(visit.path("/incidents")) {
                    "All incidents of the last " (SHOWN_DAYS) " days (" (incidents.len()) ")"
                }
            }
        }
        (footnote(&visit))
    })
}

fn footnote(visit: &Visit) -> Markup {
    html! {
        p { small {
            "As of " (moment(visit.now)) ". Also as an " a href=(visit.path("/incidents.atom")) { "Atom feed" }
            " and as " a href={ "/api" (visit.path("/incidents")) } { "JSON" } "."
        } }
    }
}
