//! `GET /repos/{owner}/{repo}/incidents/{id}`: one incident, with its builders' runs of main.

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

use super::parts::{self, ago, line, markdown, moment};
use super::visit::Visit;
use super::{chart, main_branch, strip};
use crate::bot::overview::{Joined, Overview};
use crate::incident::summary::{CommitRef, State, Summary};
use crate::incident::{IncidentId, IncidentKind};
use crate::reply::{self, counted, listing};
use crate::status::length;
use crate::web::Fault;

/// Of the pull requests hit, the latest that are linked, and those of them that are not in a fold.
const PULLS: usize = 200;
const PULLS_IN_SIGHT: usize = 12;
const SUSPECTS: u32 = 10;
/// The names of failures beyond these are in a fold.
const NAMES: usize = 10;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let found = match IncidentId::try_from(visit.item.clone()) {
        Ok(id) => visit.overview().await?.incident(id).await?,
        Err(_) => None,
    };
    let Some((incident, closed_issue)) = found else {
        let reason = html! {
            "There is no incident " code { (line(&visit.item)) } ". It may be older than what is kept. "
            a href=(visit.path("/incidents")) { "See the recent ones." }
        };
        return Ok(visit.missing("No such incident", reason));
    };
    let (title, name) =
        (listing::title(&incident.summary), format!("incidents/{}", incident.summary.id));
    let content = visit.cached(name, |visit| build(visit, incident, closed_issue));
    Ok(visit.page(&title, content.await?))
}

async fn build(visit: Visit, mut joined: Joined, closed_issue: Option<u64>) -> Result<Markup> {
    let overview = visit.overview().await?;
    let on_main = on_main(&visit, &overview, &mut joined).await?;
    let incident = &joined.summary;
    let (error, facts) = (incident.error().trim(), listing::facts(incident, &visit.context));
    Ok(html! {
        (main_branch::age(&visit, &overview))
        p { (parts::state(incident, visit.now)) " " (meaning(incident.kind)) }
        @if !facts.is_empty() { (markdown(&format!("- {}", facts.join("\n- ")))) }
        @if !error.is_empty() { pre { (reply::visible(error)) } }
        (particulars(&visit, incident, closed_issue))
        (suspects(&visit, incident).await?)
        h2 { "On main" }
        (on_main)
        @if !incident.pulls.is_empty() {
            h2 { (counted(incident.pulls.len(), "pull request")) " hit" }
            (pulls(&visit, incident.pulls.iter().rev().take(PULLS_IN_SIGHT)))
        }
        @if incident.pulls.len() > PULLS_IN_SIGHT {
            details {
                summary { "Earlier ones" }
                (pulls(&visit, incident.pulls.iter().rev().take(PULLS).skip(PULLS_IN_SIGHT)))
                @if incident.pulls.len() > PULLS { p { "And " (incident.pulls.len() - PULLS) " more." } }
            }
        }
        h2 { "What failed" }
        (names(incident.failures.iter().take(NAMES)))
        @if incident.failures.len() > NAMES {
            details {
                summary { (incident.failures.len() - NAMES) " more" }
                (names(incident.failures.iter().skip(NAMES)))
            }
        }
    })
}

fn pulls<'a>(visit: &Visit, numbers: impl Iterator<Item = &'a u64>) -> Markup {
    html! { p.items { @for &number in numbers { a href=(visit.pull_path(number)) { "#" (number) } " " } } }
}

fn names<'a>(names: impl Iterator<Item = &'a String>) -> Markup {
    html! { ul { @for name in names { li { code { (line(name)) } } } } }
}

fn particulars(visit: &Visit, incident: &Summary, closed_issue: Option<u64>) -> Markup {
    let latest = &incident.latest;
    html! {
        dl {
            dt { "First seen" } dd { (moment(incident.first_seen)) }
            dt { "Last seen" }
            dd {
                a href=[visit.context.run_address(&latest.source, latest.job)] { (ago(incident.last_seen, visit.now)) }
                ", on " (line(&latest.source.builder()))
            }
            @if let Some(fixed) = &incident.fixed {
                dt { "Lasted" } dd { (length(fixed.green.at.duration_since(incident.first_seen))) }
            }
            @if incident.kind == IncidentKind::Outage && latest.source.is_buildbot() && !incident.workers.is_empty() {
                dt { "Workers" } dd.items { @for name in &incident.workers { span { (line(name)) } " " } }
            }
            @if !incident.packages.is_empty() {
                dt { "Packages that changed" }
                dd { @for package in &incident.packages {
                    div { code { (line(&package.name)) } " from " (line(&package.from)) " to " (line(&package.to)) }
                } }
            }
            @if incident.issue.is_none() && incident.state(visit.now) == State::Active {
                dt { "Issue" }
                dd {
                    "No open issue is known to track it."
                    @if let Some(number) = closed_issue { " " (parts::issue(visit, number)) " did, and is closed." }
                }
            }
        }
    }
}

/// The commits in which a break began, unless one is proved. No author is named.
async fn suspects(visit: &Visit, incident: &Summary) -> Result<Markup> {
    let Some(range) = incident.range.as_ref().filter(|_| incident.culprit.is_none()) else {
        return Ok(html! {});
    };
    let commits = visit.store().commits_in(visit.repo.id, range, SUSPECTS).await?;
    Ok(html! {
        @if !commits.is_empty() {
            h2 { "Suspects " small { "what landed between the last pass and the first failure" } }
            ul {
                @for commit in &commits { li { (parts::commit(visit, commit)) " " (line(title(commit))) } }
                @if range.commits > commits.len() { li { "and " (range.commits - commits.len()) " earlier" } }
            }
        }
    })
}

/// Without the number that a squash merge adds, which the link beside it shows.
fn title(commit: &CommitRef) -> &str {
    let suffix = commit.pull_request.map(|number| format!(" (#{number})")).unwrap_or_default();
    commit.title.strip_suffix(&suffix).unwrap_or(&commit.title)
}

/// Also gives a flake the rate that its drawing shows.
async fn on_main(visit: &Visit, overview: &Overview<'_>, joined: &mut Joined) -> Result<Markup> {
    let profile = &visit.site.sources.settings(&visit.repo).profile;
    let (drawing, drawn): (_, Vec<_>) = if joined.summary.kind == IncidentKind::Flake {
        let scatters = overview.scatters(profile, &joined.summary).await?;
        let highest = scatters.first().map(|scatter| scatter.rate.clone());
        joined.summary.rate = highest.filter(|rate| rate.failed > 0);
        (strip::scatter(visit, &scatters), scatters.into_iter().map(|it| it.rate.builder).collect())
    } else {
        let strips = overview.strips(profile, joined).await?;
        (strip::draw(visit, &strips, true), strips.into_iter().map(|it| it.builder).collect())
    };
    let others: Vec<_> =
        joined.summary.builders.iter().filter(|name| !drawn.contains(name)).collect();
    let mut by_week = html! {};
    if let Some(builder) = drawn.first() {
        let weeks = overview.weeks(builder, chart::WEEKS, Some(&joined.ids)).await?;
        if weeks.iter().any(|(_, week)| week.failed > 0) {
            let caption = html! { "Runs of " (line(builder)) " that had this failure, by week" };
            by_week = chart::by_week(caption, &weeks);
        }
    }
    Ok(html! {
        @if drawn.is_empty() { p { "No run of main is stored where and when it failed." } }
        (drawing)
        (by_week)
        @if !others.is_empty() {
            p.items {
                @if drawn.is_empty() { "It failed on: " } @else { "It also failed on: " }
                @for name in others { (parts::builder(visit, name)) " " }
            }
        }
    })
}

fn meaning(kind: IncidentKind) -> &'static str {
    match kind {
        IncidentKind::Break => "A change, in the repository or outside it, made it fail.",
        IncidentKind::Outage => "The machine failed, whatever it was building.",
        IncidentKind::Flake => "It fails and passes with no fix between.",
        IncidentKind::Unknown => "It has been seen too little to tell a flake from a break.",
    }
}
