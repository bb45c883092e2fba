//! Incidents in a list: for the pages, the feed, the terminal and programs. Titles are plain text,
//! not Markdown.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::context::link;
use super::inert::{code, visible};
use super::page::{bullets, counted};
use super::row::{outcome, short_name};
use super::{Context, sentence};
use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::{State, Summary};
use crate::incident::{IncidentId, IncidentKind};
use crate::model::{ChangedPackage, Kind, Source};
use crate::text::{re, shorten};

const NAME_BYTES: usize = 200;

pub fn title(incident: &Summary) -> String {
    let mut example = incident.example.clone();
    // The latest run may have junit's spelling of a test, or another of the tests. The title stays
    // the same.
    if let Some(first) = incident.failures.first().filter(|_| example.kind == Kind::Test) {
        example.name = first.clone();
        example.case.take_if(|_| incident.failures.len() > 1);
    }
    let (example, name) = (&example, short_name(&example));
    let name = shorten(&name, NAME_BYTES);
    let subject = match (incident.failures.len(), example.kind) {
        (0 | 1, Kind::Step) => format!("Step {name}"),
        (0 | 1, _) => name.into_owned(),
        (count, _) => format!("{name} and {} more", count - 1),
    };
    let is_of_machine =
        incident.kind != IncidentKind::Break && nature(example) == Nature::MayBeMachine;
    let title = match (&incident.trouble, incident.kind) {
        (Some(trouble), _) if is_of_machine => format!("{}: {trouble}", machine(incident)),
        (_, IncidentKind::Outage) => format!("Outage of {}", machine(incident)),
        (_, IncidentKind::Flake) => format!("{subject} is flaky"),
        _ => format!("{subject} {}", outcome(example)),
    };
    visible(&title).replace(['\n', '\t'], " ")
}

/// The builder, and its worker if only one of them is struck. A worker is often named after its
/// builder.
fn machine(incident: &Summary) -> String {
    if matches!(incident.latest.source, Source::Job { .. }) && incident.builders.len() > 1 {
        return counted(incident.builders.len(), "job");
    }
    let builder = incident.latest.source.builder();
    match incident.workers.first().filter(|_| incident.workers.len() == 1) {
        Some(worker) if worker.contains(&builder) => worker.clone(),
        Some(worker) => format!("{builder} ({worker})"),
        None => builder,
    }
}

/// The first line of its error. Folders, or the function that holds an assertion, would leave no
/// room for the words.
pub fn error(incident: &Summary) -> Option<String> {
    let line = incident.error().trim().lines().next()?;
    let line = line.find("Assertion `").map_or(line, |start| &line[start..]);
    Some(
        visible(&shorten(&re!(r"(^|\s)\S*[/\\]\S*[/\\]").replace_all(line, "$1"), NAME_BYTES))
            .into_owned(),
    )
}

pub fn kind(kind: IncidentKind) -> &'static str {
    match kind {
        IncidentKind::Break => "break",
        IncidentKind::Outage => "outage",
        IncidentKind::Flake => "flake",
        IncidentKind::Unknown => "unknown",
    }
}

pub fn state(state: State) -> &'static str {
    match state {
        State::Active => "active",
        State::Quiet => "quiet",
        State::Fixed => "fixed",
    }
}

/// What is known of it, as sentences in Markdown.
pub fn facts(incident: &Summary, context: &Context) -> Vec<String> {
    let mut facts = sentence::course(incident, context);
    facts.extend(incident.issue.map(|issue| format!("Tracked in {}.", context.issue(issue))));
    facts
}

/// One paragraph for each active incident, and one line for each of the others.
pub fn markdown(incidents: &[Summary], now: Timestamp, context: &Context) -> String {
    let opening = |incident: &Summary| {
        let address = context.run_address(&incident.latest.source, incident.latest.job);
        format!(
            "{} ({}, {}): {} hit, last seen {}.",
            code(&title(incident)),
            kind(incident.kind),
            state(incident.state(now)),
            counted(incident.pulls.len(), "pull request"),
            link(incident.last_seen.strftime("%F %H:%M UTC").to_string(), address),
        )
    };
    let (active, ended): (Vec<_>, Vec<_>) =
        incidents.iter().partition(|it| it.state(now) == State::Active);
    let mut blocks = vec![match active.len() {
        0 => "**No active incident.**".into(),
        count => format!("**{}**, worst first.", counted(count, "active incident")),
    }];
    blocks.extend(active.into_iter().map(|it| {
        format!(
            "{}\n{}",
            opening(it),
            bullets(error(it).map(|line| code(&line)).into_iter().chain(facts(it, context)))
        )
    }));
    if !ended.is_empty() {
        blocks.push(format!("**Fixed or quiet**\n{}", bullets(ended.into_iter().map(opening))));
    }
    Vec::from_iter(blocks.iter().map(|block| block.trim_end())).join("\n\n")
}

/// The JSON of `alibi incidents` and of the route.
#[derive(Serialize)]
struct Listing<'a> {
    incidents: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: IncidentId,
    kind: IncidentKind,
    state: State,
    title: String,
    failures: &'a BTreeSet<String>,
    builders: &'a BTreeSet<String>,
    pull_requests: &'a BTreeSet<u64>,
    first_seen: Timestamp,
    last_seen: Timestamp,
    cause: Option<&'static str>,
    culprit: Option<&'a str>,
    packages: &'a [ChangedPackage],
    issue: Option<u64>,
}

pub fn json(incidents: &[Summary], now: Timestamp) -> serde_json::Result<String> {
    let entries = incidents.iter().map(|incident| Entry {
        id: incident.id,
        kind: incident.kind,
        state: incident.state(now),
        title: title(incident),
        failures: &incident.failures,
        builders: &incident.builders,
        pull_requests: &incident.pulls,
        first_seen: incident.first_seen,
        last_seen: incident.last_seen,
        cause: match incident.culprit {
            Some(_) => Some("commit"),
            None => incident.is_outside.then_some("outside"),
        },
        culprit: incident.culprit.as_ref().and_then(|culprit| culprit.sha.as_deref()),
        packages: &incident.packages,
        issue: incident.issue,
    });
    serde_json::to_string_pretty(&Listing { incidents: entries.collect() })
}
