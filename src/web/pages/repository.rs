//! `GET /repos/{owner}/{repo}`: recurring failures, the noisiest builders and the scorecard.

use std::borrow::Cow;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};

use super::{badge, markdown, moment};
use crate::bot::overview::{DAYS, HITS, Overview, Recurring, SCORED_PULLS, Tally};
use crate::reply::{self, Context, scorecard};
use crate::text::{re, shorten};
use crate::verdict::IssueState;
use crate::verdict::replay::Scorecard;
use crate::web::access::Visitor;
use crate::web::{Fault, Site, layout};

const LATEST_PULLS: usize = 15;
const LINE_BYTES: usize = 140;
/// In a chart, the width of a day and the height of the tallest bar.
const DAY_WIDTH: usize = 5;
const HEIGHT: usize = 26;

pub async fn show(
    State(site): State<Arc<Site>>,
    visitor: Visitor,
    Path((owner, name)): Path<(String, String)>,
) -> Result<Response, Fault> {
    let Some(repo) = super::visible_repo(&site, visitor, &owner, &name).await? else {
        return Ok(super::not_found().await);
    };
    let (sources, shown) = (site.sources.clone(), repo.clone());
    let build = async move {
        let (settings, now) = (sources.settings(&shown), sources.clock.now());
        let overview = Overview::load(&sources.store, &shown, &settings.profile, now).await?;
        let links = Links { name: &shown.name, context: &sources.wording(&shown) };
        Ok(html! { (links.content(&overview)) p { small { "As of " (moment(now)) "." } } })
    };
    let content = html! {
        @if visitor.is_operator { (super::settings_error(&repo)) }
        (site.pages.get((repo.id, None), &site.sources.clock, build).await?)
    };
    Ok(layout::page(StatusCode::OK, &repo.name, content))
}

/// What the page's links are made of.
struct Links<'a> {
    name: &'a str,
    context: &'a Context,
}

impl Links<'_> {
    fn content(&self, overview: &Overview) -> Markup {
        let card = &overview.scorecard;
        let period = html! {
            "in the last " (DAYS) " days" @if overview.is_cut { ", as far as the latest " (HITS) " failures reach" }
        };
        html! {
            h2 { "Recurring failures " small { (period) } }
            (self.failures(&overview.failures))
            @if !overview.builders.is_empty() {
                h2 { "Noisiest builders " small { (period) } }
                (builders(&overview.builders))
            }
            @if !card.pulls.is_empty() {
                h2 { "Scorecard " small { "of the latest pull requests that failed, " (SCORED_PULLS) " at most" } }
                .scorecard { (markdown(&scorecard::markdown(card, self.context))) }
                h2 { "Latest pull requests" }
                (self.latest(card))
            }
        }
    }

    fn failures(&self, failures: &[Recurring]) -> Markup {
        if failures.is_empty() {
            return html! { p { "No failure has hit more than one pull request." } };
        }
        let tallest = tallest(failures.iter().map(|recurring| &recurring.tally));
        html! {
            table {
                thead { tr { th { "Failure" } th.number { "Pull requests" } th.chart { "By day" } th { "Issue" } } }
                tbody {
                    @for Recurring { tally, failure, issue } in failures {
                        tr {
                            td.main {
                                a href=(self.pull(tally.latest.pull)) { code { (line(&reply::short_name(failure))) } }
                                @if let Some(symptom) = &failure.symptom { small.line { (line(&without_folders(&symptom.line))) } }
                            }
                            td.number { (tally.pulls) }
                            td.chart { (chart(tally, tallest)) }
                            td {
                                @if let Some(issue) = issue {
                                    a href={ (self.context.web) "/" (self.name) "/issues/" (issue.number) }
                                        title=(issue.title) { "#" (issue.number) }
                                    @if issue.state == IssueState::Closed { " " small { "closed" } }
                                } @else {
                                    span.badge.unclear { "untracked" }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// Each by its latest report.
    fn latest(&self, card: &Scorecard) -> Markup {
        let mut latest: Vec<_> = card.pulls.iter().filter_map(|pull| Some((pull, pull.reports.last()?))).collect();
        latest.sort_by_key(|(_, report)| std::cmp::Reverse(report.at));
        html! {
            table {
                thead { tr { th { "Pull request" } th.aside { "Latest report" } th { "First verdict" } th.aside { "Later" } } }
                tbody {
                    @for (pull, report) in latest.into_iter().take(LATEST_PULLS) {
                        tr {
                            td.main { a href=(self.pull(pull.number)) { "#" (pull.number) } " " (line(&pull.title)) }
                            td.aside { small { (moment(report.at)) } }
                            td { (badge(report.verdict)) }
                            td.aside { small { (scorecard::sequel(report.sequel)) } }
                        }
                    }
                }
            }
        }
    }

    fn pull(&self, number: u64) -> String {
        format!("/repos/{}/pull/{number}", self.name)
    }
}

fn builders(builders: &[Tally]) -> Markup {
    let tallest = tallest(builders.iter());
    html! {
        table {
            thead { tr { th { "Builder" } th.number { "Pull requests" } th.chart { "By day" } th { "Reports" } } }
            tbody {
                @for tally in builders {
                    tr {
                        td.main { code { (line(&tally.name)) } }
                        td.number { (tally.pulls) }
                        td.chart { (chart(tally, tallest)) }
                        td { (tally.reports) }
                    }
                }
            }
        }
    }
}

/// A builder's long paths would leave no room for the error.
fn without_folders(line: &str) -> Cow<'_, str> {
    re!(r"^\S*[/\\]").replace(line.trim_start(), "")
}

fn line(text: &str) -> String {
    reply::visible(&shorten(text, LINE_BYTES)).into_owned()
}

/// The charts of one table share a scale, on which a single hit stays small.
fn tallest<'a>(tallies: impl Iterator<Item = &'a Tally>) -> usize {
    tallies.flat_map(|tally| tally.daily).fold(3, usize::max)
}

fn chart(tally: &Tally, tallest: usize) -> Markup {
    let days = || tally.daily.into_iter().enumerate().filter(|&(_, count)| count > 0);
    let label = format!("Hit pull requests on {} of the last {DAYS} days", days().count());
    html! {
        svg width=(DAYS * DAY_WIDTH) height=(HEIGHT + 1) role="img" aria-label=(label) {
            rect.axis y=(HEIGHT) width=(DAYS * DAY_WIDTH) height="1" {}
            @for (day, count) in days() {
                @let height = (count * HEIGHT / tallest).max(2);
                rect x=(day * DAY_WIDTH) y=(HEIGHT - height) width=(DAY_WIDTH - 1) height=(height) {
                    title { "Days ago: " (DAYS - 1 - day) ". Pull requests: " (count) "." }
                }
            }
        }
    }
}
