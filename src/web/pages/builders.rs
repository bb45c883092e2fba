//! `GET /repos/{owner}/{repo}/builders?q=&page=`: the builders and jobs, red ones first.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::parts::{self, ago, line};
use super::visit::Visit;
use super::{main_branch, paging};
use crate::bot::overview::{Builder, Overview};
use crate::reply::scorecard::percent;
use crate::store::Tally;
use crate::web::Fault;

const ROWS: usize = 50;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let content = visit.cached(format!("builders?{}", visit.query(&["q", "page"])), build).await?;
    Ok(visit.page(if visit.context.has_builders { "Builders and jobs" } else { "Jobs" }, content))
}

/// Whether a name holds each of the words, in any case.
pub fn is_named(builder: &Builder, words: &str) -> bool {
    let name = builder.name.to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| name.contains(word))
}

async fn build(visit: Visit) -> Result<Markup> {
    let (overview, wanted) = (visit.overview().await?, visit.parameter("q"));
    let mut builders = overview.builders().await?;
    builders.retain(|builder| is_named(builder, wanted));
    let (shown, pager) = paging::page(&visit, &builders, ROWS, &["q"]);
    Ok(html! {
        (main_branch::age(&visit, &overview))
        form.filter {
            label { "Name " input type="search" name="q" value=(wanted); }
            button { "Filter" }
        }
        @if !shown.is_empty() {
            (table(&visit, &overview, shown).await?) (pager)
        } @else if wanted.is_empty() {
            p { "No run is stored." }
        } @else {
            p { "No name holds " code { (line(wanted)) } "." }
        }
    })
}

pub async fn table(visit: &Visit, overview: &Overview<'_>, builders: &[Builder]) -> Result<Markup> {
    let mut rows = Vec::new();
    for builder in builders {
        rows.push((builder, overview.weeks(&builder.name, 2, None).await?));
    }
    Ok(html! {
        table.cards {
            thead { tr {
                th { "Name" } th { "On main" } th { "Last run" }
                th.number { "Failed, last 7 days" } th.number { "The 7 before" }
            } }
            tbody {
                @for (builder, weeks) in rows {
                    tr {
                        td.main { (parts::builder(visit, &builder.name)) }
                        td { (state(builder)) }
                        td { @if builder.latest.is_watched() { (ago(builder.latest.ended_at, visit.now)) } }
                        @for ((_, week), label) in weeks.iter().rev().zip(["Failed", "Week before"]) {
                            td.number data-label=(label) { (rate(week)) }
                        }
                    }
                }
            }
        }
    })
}

pub fn state(builder: &Builder) -> Markup {
    let (class, word) = match (builder.latest.is_watched(), builder.is_retired) {
        (false, _) => ("plain", "no run of main"),
        (true, true) => ("plain", "no longer runs"),
        (true, false) if !builder.is_on_main() => ("plain", "not judged"),
        (true, false) if builder.is_red() => ("related", "red"),
        (true, false) => ("unrelated", "green"),
    };
    html! { span.badge.(class) { (word) } }
}

fn rate(week: &Tally) -> Markup {
    html! {
        @if let Some(share) = percent(week.failed, week.runs) {
            (share) " " small { "of " (week.runs) }
        }
    }
}
