//! `GET /repos/{owner}/{repo}/pull/{number}`: every failure and piece of evidence, judged from what is stored today.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use jiff::Timestamp;
use maud::{Markup, html};

use super::{badge, markdown, moment};
use crate::bot::{Dossier, Sources};
use crate::reply::{self, Context};
use crate::store::{StoredRepo, StoredReport};
use crate::text::shorten;
use crate::verdict::{self, Judged, Ruling};
use crate::web::access::Visitor;
use crate::web::{Fault, Site, layout};

/// Of the reports that no longer stand, the latest that are shown.
const EARLIER_REPORTS: usize = 10;
/// Of a report's failures, the first that are shown with their output.
const OUTPUTS: usize = 50;
const OUTPUT_BYTES: usize = 8000;

pub async fn show(
    State(site): State<Arc<Site>>,
    visitor: Visitor,
    Path((owner, name, number)): Path<(String, String, String)>,
) -> Result<Response, Fault> {
    let repo = super::visible_repo(&site, visitor, &owner, &name).await?;
    let Some((repo, number)) = repo.zip(number.parse().ok()) else { return Ok(super::not_found().await) };
    if !site.sources.store.has_reports(repo.id, Some(number)).await? {
        return Ok(super::not_found().await);
    }
    let title = format!("Pull request {number}");
    let content =
        site.pages.get((repo.id, Some(number)), &site.sources.clock, build(site.sources.clone(), repo, number));
    Ok(layout::page(StatusCode::OK, &title, content.await?))
}

async fn build(sources: Arc<Sources>, repo: StoredRepo, number: u64) -> Result<Markup> {
    let (store, now, settings) = (&sources.store, sources.clock.now(), sources.settings(&repo));
    let dossier = Dossier::load(store, &repo, number).await?;
    let cases = dossier.cases(store, &settings.profile, now).await?;
    let past: Vec<_> = dossier.reports.iter().filter(|report| report.failed() && !dossier.is_current(report)).collect();
    let mut earlier = Vec::new();
    for &report in past.iter().rev().take(EARLIER_REPORTS) {
        let facts = dossier.facts(store, report, now, Timestamp::MAX).await?;
        earlier.push((report, verdict::judge(report.report.clone(), facts, &settings.profile)));
    }
    let page = Page { url: format!("{}/{}/pull/{number}", sources.web, repo.name), context: sources.wording(&repo) };
    Ok(html! {
        (page.about(&dossier))
        @if cases.iter().all(|case| case.verdict().is_none()) { p { "No failure stands on this pull request." } }
        @for case in cases.iter().rev() {
            @if let Some(verdict) = case.verdict() {
                h2 { (reply::heading(case.stage)) " " (badge(verdict)) }
                @for (&position, judged) in case.positions.iter().zip(&case.judged) {
                    (page.report(&dossier.reports[position], judged))
                }
            }
        }
        @if !earlier.is_empty() {
            h2 {
                "Earlier reports " small { "that were replaced or are about an earlier commit" }
                @if past.len() > earlier.len() { small { ": the latest " (earlier.len()) " of " (past.len()) } }
            }
            @for (report, judged) in &earlier { (page.report(report, judged)) }
        }
        p { small { "Judged with what was known at " (moment(now)) "." } }
    })
}

struct Page {
    /// The pull request on GitHub.
    url: String,
    context: Context,
}

impl Page {
    fn about(&self, dossier: &Dossier) -> Markup {
        let (name, about) = (&dossier.repo.name, &dossier.pull.about);
        html! {
            p {
                strong { (reply::visible(&about.title)) } br;
                small {
                    a href={ "/repos/" (name) } { (name) }
                    @if !about.author.is_empty() { " · by " (about.author) }
                    @if let Some(merged) = about.merged_at { " · merged " (moment(merged)) }
                    @if let Some(reverted) = about.reverted_at { " · reverted " (moment(reverted)) }
                    " · " a href=(self.url) { "on GitHub" }
                }
            }
        }
    }

    fn report(&self, report: &StoredReport, judged: &Judged) -> Markup {
        html! {
            section {
                h3 {
                    (reply::visible(&report.report.source.builder())) " "
                    small { a href={ (self.url) "#issuecomment-" (report.comment) } { (moment(report.at)) } }
                }
                @if judged.judgement.failures.is_empty() { p { "The report names no failure." } }
                @for (position, ruling) in judged.judgement.failures.iter().enumerate() {
                    (markdown(&reply::evidence(judged, ruling, &self.context)))
                    @if position < OUTPUTS { (output(ruling)) }
                }
                (markdown(&reply::unchecked(std::slice::from_ref(judged))))
            }
        }
    }
}

fn output(ruling: &Ruling) -> Markup {
    let output = &ruling.failure.output;
    html! {
        @if !output.trim().is_empty() {
            details { summary { "Output" } pre { (reply::visible(&shorten(output, OUTPUT_BYTES))) } }
        }
    }
}
