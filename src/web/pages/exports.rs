//! The incidents for programs: `GET /api/repos/{owner}/{repo}/incidents`, and an Atom feed of the
//! new ones.

use std::cmp::Reverse;

use anyhow::Result;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use maud::{Markup, PreEscaped, html};

use super::visit::Visit;
use crate::incident::IncidentKind;
use crate::incident::summary::Summary;
use crate::reply::{self, listing};
use crate::web::{Fault, layout};

pub async fn json(visit: Visit) -> Result<Response, Fault> {
    let text = visit.cached_text("json".into(), |visit| async move {
        Ok(listing::json(&visit.overview().await?.all_incidents().await?, visit.now)?)
    });
    Ok((layout::HEADERS, [("content-type", "application/json")], text.await?).into_response())
}

pub async fn feed(visit: Visit) -> Result<Response, Fault> {
    let text = visit.cached_text("feed".into(), atom).await?;
    Ok((layout::HEADERS, [("content-type", "application/atom+xml; charset=utf-8")], text)
        .into_response())
}

/// Its links are relative, since the server does not know its public address.
async fn atom(visit: Visit) -> Result<String> {
    let mut incidents = visit.overview().await?.shared_incidents().await?;
    // One failed run is no news yet. It enters the feed when it comes again, or turns out to be a
    // flake.
    incidents.retain(|it| it.kind != IncidentKind::Unknown || it.pulls.len() > 1);
    incidents.sort_by_key(|incident| Reverse(incident.first_seen));
    let feed = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="utf-8"?>"#))
        feed xmlns="http://www.w3.org/2005/Atom" {
            id { "urn:alibi:" (visit.repo.id) ":incidents" }
            title { "Incidents of " (visit.repo.name) }
            updated { (incidents.iter().map(updated).max().unwrap_or(Timestamp::UNIX_EPOCH)) }
            author { name { "Alibi" } }
            link rel="self" href=(visit.path("/incidents.atom")) {}
            link href=(visit.path("")) {}
            @for incident in &incidents { (entry(&visit, incident)) }
        }
    };
    // XML has no way to write these two.
    Ok(feed.into_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

/// One more failure does not count, or readers would show the entry as new each time.
fn updated(incident: &Summary) -> Timestamp {
    incident.fixed.as_ref().map_or(incident.first_seen, |fixed| fixed.green.at)
}

fn entry(visit: &Visit, incident: &Summary) -> Markup {
    let content = html! {
        @if let Some(error) = listing::error(incident) { pre { (error) } }
        p { "On " (reply::visible(&Vec::from_iter(incident.builders.iter().map(String::as_str)).join(", "))) "." }
        @for fact in listing::facts(incident, &visit.context) { (super::parts::markdown(&fact)) }
    };
    html! {
        entry {
            id { "urn:alibi:" (visit.repo.id) ":incident:" (incident.id) }
            title { @if incident.fixed.is_some() { "Fixed: " } (listing::title(incident)) }
            link href=(visit.incident_path(incident.id)) {}
            category term=(listing::kind(incident.kind)) {}
            published { (incident.first_seen) }
            updated { (updated(incident)) }
            content type="html" { (content.into_string()) }
        }
    }
}
