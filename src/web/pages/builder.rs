//! `GET /repos/{owner}/{repo}/builders/{name}`: a builder's or job's state and runs on main, its
//! incidents, and its share of false alarms.

use anyhow::Result;
use axum::response::Response;
use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, ago, line};
use super::visit::Visit;
use super::{builders, chart, main_branch, scorecard, strip};
use crate::bot::overview::{Overview, Strip};
use crate::model::windows::SHOWN_DAYS;
use crate::web::Fault;

const RUNS: u32 = 120;
const INCIDENT_ROWS: usize = 15;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let name = visit.item.as_str();
    if !visit.store().knows_builder(visit.repo.id, name).await? {
        let reason = html! {
            "No run of a builder or job called " code { (line(name)) } " is stored. "
            a href=(visit.path("/builders")) { "See those that are known." }
        };
        return Ok(visit.missing("No such builder", reason));
    }
    let (history, scored) =
        tokio::join!(visit.cached(format!("builders/{name}"), build), scorecard::if_ready(&visit));
    let alarms = scorecard::of_builder(&visit, scored.as_deref(), name);
    Ok(visit.page(&line(name), html! { (history?) (alarms) }))
}

async fn build(visit: Visit) -> Result<Markup> {
    let overview = visit.overview().await?;
    Ok(html! {
        (main_branch::age(&visit, &overview))
        (on_main(&visit, &overview).await?)
        (incidents(&visit, &overview).await?)
    })
}

async fn on_main(visit: &Visit, overview: &Overview<'_>) -> Result<Markup> {
    let name = &visit.item;
    let Some(builder) = overview.builder(name).await? else {
        return Ok(html! { p { "No run of it on main is stored." } });
    };
    let red = overview.red_builders(std::slice::from_ref(&builder)).await?;
    let runs = visit.store().main_runs(visit.repo.id, name, Timestamp::MAX, RUNS, &[]).await?;
    let weeks = overview.weeks(name, chart::WEEKS, None).await?;
    Ok(html! {
        p {
            (builders::state(&builder)) " Its latest run of main ended "
            (ago(builder.latest.ended_at, visit.now)) "."
        }
        @for red in &red {
            dl {
                dt { "Red since" } dd { (main_branch::since(visit, red)) }
                dt { "Why" } dd { (main_branch::why(visit, red)) }
            }
        }
        (strip::draw(visit, &[Strip { builder: name.clone(), runs }], false))
        (chart::by_week(html! { "Runs of main that failed, by week" }, &weeks))
    })
}

async fn incidents(visit: &Visit, overview: &Overview<'_>) -> Result<Markup> {
    let mut incidents = overview.shared_incidents().await?;
    overview.narrow_to(&visit.item, &mut incidents).await?;
    let count = incidents.len();
    incidents.truncate(INCIDENT_ROWS);
    let filter = url::form_urlencoded::byte_serialize(visit.item.as_bytes()).collect::<String>();
    Ok(html! {
        h2 { "Incidents " small { "of the last " (SHOWN_DAYS) " days" } }
        @if incidents.is_empty() { p { "None." } } @else { (parts::incidents(visit, &incidents)) }
        @if count > INCIDENT_ROWS {
            p { a href=(visit.path(&format!("/incidents?builder={filter}"))) { "All " (count) " incidents" } }
        }
    })
}
