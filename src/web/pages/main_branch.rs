//! Whether main is red: each red builder or job, since when and why, and how old that knowledge is.

use maud::{Markup, html};

use super::parts::{self, ago, line, moment};
use super::visit::Visit;
use crate::bot::overview::{Builder, Overview, RedBuilder};
use crate::model::{LogState, Run};
use crate::reply::counted;
use crate::reply::listing;

/// The red builders beyond these are in a fold.
const ROWS: usize = 12;
const INCIDENTS_IN_A_ROW: usize = 3;

/// Says when the repository was last read, loudly if that is long ago.
pub fn age(visit: &Visit, overview: &Overview) -> Markup {
    html! {
        @if let Some(read_at) = overview.freshness.stale_since(visit.now) {
            p role="alert" {
                "Alibi last read this repository " (ago(read_at, visit.now))
                ". This page shows how things stood at " (moment(read_at)) "."
            }
        }
    }
}

pub fn state(visit: &Visit, overview: &Overview, all: &[Builder], red: &[RedBuilder]) -> Markup {
    let on_main = || all.iter().filter(|builder| builder.is_on_main());
    let branch = visit.repo.default_branch.as_deref().unwrap_or("main");
    let (noun, count) = (parts::noun(on_main().map(|it| &it.latest.source)), on_main().count());
    let (shown, folded) = red.split_at(red.len().min(ROWS));
    html! {
        @if let Some(newest) = on_main().map(|builder| builder.latest.ended_at).max() {
            h2 {
                code { (line(branch)) } " is "
                @if red.is_empty() { span.badge.unrelated { "green" } } @else { span.badge.related { "red" } }
                " on " @if !red.is_empty() { (red.len()) " of " }
                a href=(visit.path("/builders")) { (counted(count, noun)) }
            }
            p { small {
                "Its newest run ended " (ago(newest, visit.now)) ". Last read "
                (ago(overview.as_of, visit.now)) "."
            } }
        } @else {
            h2 { "The state of " code { (line(branch)) } " is unknown" }
            p { "None of its runs is stored." }
        }
        @if !shown.is_empty() { (table(visit, shown)) }
        @if !folded.is_empty() {
            details { summary { (folded.len()) " more, red for longer" } (table(visit, folded)) }
        }
    }
}

fn table(visit: &Visit, red: &[RedBuilder]) -> Markup {
    html! {
        table.cards {
            thead { tr { th { "Red" } th { "Why" } th { "Since" } } }
            tbody {
                @for red in red {
                    tr {
                        td.name { strong { (parts::builder(visit, &red.builder.name)) } }
                        td.main { (why(visit, red)) }
                        td data-label="Since" { (since(visit, red)) }
                    }
                }
            }
        }
    }
}

pub fn since(visit: &Visit, red: &RedBuilder) -> Markup {
    let (latest, runs) = (&red.builder.latest, counted(red.streak.runs, "run"));
    html! {
        (ago(red.streak.since, visit.now)) ", "
        a href=[visit.context.run_address(&latest.source, latest.job)] title="Its latest run" { (runs) }
    }
}

pub fn why(visit: &Visit, red: &RedBuilder) -> Markup {
    let latest = &red.builder.latest;
    let is_of_latest = red.streak.last_read.as_ref().is_some_and(|run| run.id == latest.id);
    html! {
        @for incident in red.incidents.iter().take(INCIDENTS_IN_A_ROW) {
            div { a href=(visit.incident_path(incident.id)) { (listing::title(incident)) } }
        }
        @if red.incidents.len() > INCIDENTS_IN_A_ROW { small { "and more" } " " }
        @if red.incidents.is_empty() {
            (unexplained(latest))
        } @else if !is_of_latest {
            small { "From an earlier run: the latest one's log is not read." }
        }
    }
}

/// What can be said of a failed run that belongs to no incident.
pub fn unexplained(run: &Run) -> Markup {
    html! {
        @if let Some(step) = &run.steps.failed { "Step " code { (line(step)) } " failed. " }
        @match run.log {
            LogState::Pending => "Its log is being read.",
            LogState::Unavailable => "Its log could not be read so far.",
            LogState::Gone => "Its log has expired, or Alibi may not read it.",
            LogState::NotAsked => "Its log was not read.",
            LogState::Read | LogState::Cut => "No cause is known from its log yet.",
        }
    }
}
