//! `GET /repos/{owner}/{repo}/incidents?state=&kind=&builder=&page=`: the whole list.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::visit::Visit;
use super::{main_branch, paging, parts};
use crate::incident::IncidentKind;
use crate::incident::summary::State;
use crate::model::windows::SHOWN_DAYS;
use crate::reply::listing;
use crate::web::Fault;

const ROWS: usize = 25;
const FILTERS: [&str; 3] = ["state", "kind", "builder"];
const STATES: [State; 3] = [State::Active, State::Quiet, State::Fixed];
const KINDS: [IncidentKind; 4] =
    [IncidentKind::Break, IncidentKind::Outage, IncidentKind::Flake, IncidentKind::Unknown];

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let name = format!("incidents?{}&{}", visit.query(&FILTERS), visit.query(&["page"]));
    let content = visit.cached(name, build).await?;
    Ok(visit.page(&format!("Incidents of the last {SHOWN_DAYS} days"), content))
}

async fn build(visit: Visit) -> Result<Markup> {
    let overview = visit.overview().await?;
    let [state, kind, builder] = FILTERS.map(|name| visit.parameter(name));
    let part_of_name = builder.to_lowercase();
    let mut incidents = overview.shared_incidents().await?;
    incidents.retain(|incident| {
        ["", listing::state(incident.state(visit.now))].contains(&state)
            && ["", listing::kind(incident.kind)].contains(&kind)
            && incident.builders.iter().any(|name| name.to_lowercase().contains(&part_of_name))
    });
    let (shown, pager) = paging::page(&visit, &incidents, ROWS, &FILTERS);
    Ok(html! {
        (main_branch::age(&visit, &overview))
        form.filter {
            label { "State " (choice("state", STATES.map(listing::state), state)) }
            label { "Kind " (choice("kind", KINDS.map(listing::kind), kind)) }
            label { "Builder or job " input type="search" name="builder" value=(builder); }
            button { "Filter" }
        }
        @if shown.is_empty() { p { "No incident." } } @else { (parts::incidents(&visit, shown)) }
        (pager)
        (parts::exports(&visit))
    })
}

fn choice(name: &str, options: impl IntoIterator<Item = &'static str>, chosen: &str) -> Markup {
    html! {
        select name=(name) {
            option value="" { "any" }
            @for option in options { option selected[option == chosen] { (option) } }
        }
    }
}
