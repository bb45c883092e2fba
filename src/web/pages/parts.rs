//! Pieces that several pages show.

use jiff::Timestamp;
use maud::{Markup, PreEscaped, html};

use super::visit::Visit;
use crate::incident::IncidentKind;
use crate::incident::summary::{CommitRef, State, Summary};
use crate::model::Source;
use crate::reply::{self, counted, listing};
use crate::status;
use crate::text::{head, shorten};
use crate::verdict::Verdict;

const LINE_BYTES: usize = 200;

pub fn markdown(text: &str) -> Markup {
    PreEscaped(reply::html(text))
}

/// Text from outside, short enough for a line or two.
pub fn line(text: &str) -> String {
    reply::visible(&shorten(text, LINE_BYTES)).into_owned()
}

pub fn badge(verdict: Verdict) -> Markup {
    html! { span.badge.(reply::key(verdict)) { (reply::word(verdict)) } }
}

pub fn moment(time: Timestamp) -> Markup {
    html! { time datetime=(time) { (time.strftime("%F %H:%M UTC")) } }
}

pub fn ago(time: Timestamp, now: Timestamp) -> Markup {
    let words = status::ago(Some(time), now);
    html! { time datetime=(time) title=(time.strftime("%F %H:%M UTC")) { (words) } }
}

/// "active break", coloured by how much it asks for attention.
pub fn state(incident: &Summary, now: Timestamp) -> Markup {
    let state = incident.state(now);
    let class = match (state, incident.kind) {
        (State::Active, _) if incident.keeps_a_builder_red() => "related",
        (State::Active, IncidentKind::Flake) => "unclear",
        (State::Fixed, _) => "unrelated",
        _ => "plain",
    };
    let kind = match incident.kind {
        IncidentKind::Unknown => "failure",
        kind => listing::kind(kind),
    };
    html! { span.badge.(class) { (listing::state(state)) " " (kind) } }
}

pub fn builder(visit: &Visit, name: &str) -> Markup {
    html! { a href=(visit.builder_path(name)) { (line(name)) } }
}

/// One row for each incident. On a phone each row becomes a card, and `data-label` names its cells.
pub fn incidents<'a>(visit: &Visit, incidents: impl IntoIterator<Item = &'a Summary>) -> Markup {
    html! {
        table.cards {
            thead { tr {
                th { "Incident" } th { "State" } th { "Last seen" } th.number { "Pull requests" } th { "Culprit" } th { "Issue" }
            } }
            tbody { @for incident in incidents { (row(visit, incident)) } }
        }
    }
}

fn row(visit: &Visit, incident: &Summary) -> Markup {
    let needs_an_issue =
        incident.state(visit.now) == State::Active && incident.kind != IncidentKind::Unknown;
    html! {
        tr {
            td.main {
                a href=(visit.incident_path(incident.id)) { (listing::title(incident)) }
                small.line { (place(incident)) @if let Some(error) = listing::error(incident) { " · " (error) } }
            }
            td { (state(incident, visit.now)) }
            td { (ago(incident.last_seen, visit.now)) }
            td.number data-label="Pull requests" { (incident.pulls.len()) }
            td data-label="Culprit" { @if let Some(culprit) = &incident.culprit { (commit(visit, culprit)) } }
            td data-label="Issue" {
                @if let Some(issue) = incident.issue {
                    (self::issue(visit, issue))
                } @else if needs_an_issue {
                    small { "untracked" }
                }
            }
        }
    }
}

fn place(incident: &Summary) -> String {
    let source = &incident.latest.source;
    match (&incident.rate, incident.builders.len()) {
        (Some(rate), _) => {
            format!("{} of {} runs of {}", rate.failed, rate.runs, line(&rate.builder))
        }
        (None, 1) => line(&source.builder()),
        (None, count) => counted(count, noun([source])),
    }
}

/// What the project calls these: Buildbot has builders, and Actions has jobs.
pub fn noun<'a>(sources: impl IntoIterator<Item = &'a Source>) -> &'static str {
    if sources.into_iter().any(Source::is_buildbot) { "builder" } else { "job" }
}

pub fn issue(visit: &Visit, number: u64) -> Markup {
    html! { a href=(visit.on_github(&format!("issues/{number}"))) { "#" (number) } }
}

pub fn exports(visit: &Visit) -> Markup {
    html! {
        p { small {
            "Incidents are also an " a href=(visit.path("/incidents.atom")) { "Atom feed" } " and "
            a href={ "/api" (visit.path("/incidents")) } { "JSON" } "."
        } }
    }
}

pub fn commit(visit: &Visit, commit: &CommitRef) -> Markup {
    html! {
        @if let Some(number) = commit.pull_request {
            a href=(visit.on_github(&format!("pull/{number}"))) title=(line(&commit.title)) { "#" (number) }
        } @else if let Some(sha) = &commit.sha {
            a href=(visit.on_github(&format!("commit/{sha}"))) title=(line(&commit.title)) { code { (head(sha, 7)) } }
        }
    }
}
