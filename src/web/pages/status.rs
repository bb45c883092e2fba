//! The operator's status on the home page.

use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, markdown};
use crate::reply::counted;
use crate::reply::visible;
use crate::status::{Activity, Case, Problem, RepoStatus, Severity, Status, ago};
use crate::text::shorten;
use crate::web::Site;

/// How many cases of one problem are shown.
const CASES: usize = 10;
const CAUSE_BYTES: usize = 1000;

pub fn problems(status: &Status, now: Timestamp) -> Markup {
    let (faults, warnings) = (status.count(Severity::Fault), status.count(Severity::Warning));
    html! {
        p.lead {
            @if faults == 0 {
                span.badge.unrelated { "No fault" }
            } @else {
                span.badge.related { (counted(faults, "fault")) }
            }
            @if warnings > 0 { " " span.badge.unclear { (counted(warnings, "warning")) } }
        }
        @for (problem, cases) in &status.problems { (card(problem, cases, now)) }
    }
}

fn card(problem: &Problem, cases: &[Case], now: Timestamp) -> Markup {
    let class = if problem.severity() == Severity::Fault { "fault" } else { "warning" };
    html! {
        section.(class) {
            h3 { span.unseen { (class) ": " } (problem.title()) }
            (markdown(&problem.remedy()))
            @for shown in cases.iter().take(CASES) { (case(shown, now)) }
            @if cases.len() > CASES { p { small { "And " (cases.len() - CASES) " more." } } }
        }
    }
}

fn case(case: &Case, now: Timestamp) -> Markup {
    let link = case.link.as_ref().filter(|link| link.starts_with("http"));
    html! {
        p.items {
            @if let Some(place) = &case.place { strong { (place) } " " }
            @if let Some(since) = case.since { small { "began " (parts::ago(since, now)) } " " }
            @if let Some(link) = link { a href=(link) { "The installation's settings" } }
        }
        @if let Some(cause) = &case.cause { pre { (visible(&shorten(cause, CAUSE_BYTES))) } }
    }
}

pub fn repositories(site: &Site, status: &Status) -> Markup {
    html! {
        table.cards {
            thead { tr {
                th { "Repository" } th { "State" } th { "Last poll" } th { "Last run of main" }
            } }
            tbody { @for repo in &status.repos { (row(site, repo)) } }
        }
    }
}

fn row(site: &Site, RepoStatus { repo, activity, reading }: &RepoStatus) -> Markup {
    let (now, freshness) = (site.sources.clock.now(), &reading.freshness);
    let class = match activity {
        Activity::Replying => "unrelated",
        Activity::Blocked | Activity::Suspended => "related",
        Activity::RateLimited(_) | Activity::Indexing => "unclear",
        Activity::NotInstalled | Activity::Hidden | Activity::Shadow => "plain",
    };
    html! {
        tr {
            td.main {
                a href={ "/repos/" (repo.name) } { (repo.name) }
                @if !repo.public { " " span.badge { "private" } }
                br; small { "Back-fill: " (reading.backfill) }
            }
            td { span.badge.(class) { (activity) } }
            td data-label="Last poll" {
                @if site.options.poll.is_some() { (ago(freshness.polled_at, now)) } @else { "off" }
            }
            td data-label="Main" {
                @if freshness.last_build.is_some() {
                    "Buildbot: " (ago(freshness.last_build, now)) br;
                }
                "Actions: " (ago(freshness.last_job, now))
            }
        }
    }
}
