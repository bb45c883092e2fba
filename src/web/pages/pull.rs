//! `GET /repos/{owner}/{repo}/pull/{number}`: the reply as it would read today, and then all the
//! evidence.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use axum::response::Response;
use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{badge, line, markdown, moment};
use super::visit::Visit;
use crate::bot::{JudgeContext, KnownPull, StageVerdict, score};
use crate::model::RunId;
use crate::reply::{self, Context};
use crate::status::is_shadow;
use crate::store::Subject;
use crate::text::shorten;
use crate::verdict::{AlarmVerdict, FailureVerdict, Verdict};
use crate::web::Fault;

/// Of the alarms that no longer stand, the latest that are shown.
const EARLIER_ALARMS: usize = 10;
/// Of an alarm's failures, the first that are shown with their output.
const OUTPUTS: usize = 50;
const OUTPUT_BYTES: usize = 8000;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let Ok(number) = visit.item.parse() else {
        let reason = html! { code { (line(&visit.item)) } " is not a pull request's number." };
        return Ok(visit.missing("No such pull request", reason));
    };
    let is_hidden = visit.store().is_absent(visit.repo.id, Subject::Thread(number)).await?;
    if is_hidden || !visit.store().has_alarms(visit.repo.id, number).await? {
        let reason = html! {
            "Alibi has seen no CI failure on pull request " (number) ". "
            a href=(visit.on_github(&format!("pull/{number}"))) { "See it on GitHub." }
        };
        return Ok(visit.missing("No failure on this pull request", reason));
    }
    let content = visit.cached(format!("pull/{number}"), |visit| build(visit, number));
    Ok(visit.page(&format!("Pull request {number}"), content.await?))
}

async fn build(visit: Visit, number: u64) -> Result<Markup> {
    let (store, settings) = (visit.store(), visit.site.sources.settings(&visit.repo));
    let known = KnownPull::load(store, &visit.repo, number).await?;
    let context = JudgeContext {
        memory: store,
        profile: &settings.profile,
        until: Timestamp::MAX,
        following_at: None,
    };
    let cases = known.cases(context).await?;
    let mut first_verdicts = HashMap::new();
    for raised in cases.iter().flat_map(|case| &case.alarms) {
        let first = score::first_verdict(&known, raised, context).await?;
        first_verdicts.insert(first.run.id, first.verdict);
    }
    let past: Vec<_> = known.alarms().into_iter().filter(|raised| !raised.is_current).collect();
    let mut earlier = Vec::new();
    for raised in past.iter().rev().take(EARLIER_ALARMS) {
        earlier.push(known.judge(raised, context).await?);
    }
    let mut context = visit.context.clone();
    // In shadow mode a command would get no answer.
    if is_shadow(&visit.site.sources, &visit.site.options, &visit.repo) {
        context.commands.clear();
    }
    let url = visit.on_github(&format!("pull/{number}"));
    let page = Page { visit: &visit, url, context, first_verdicts };
    Ok(html! {
        (page.about(&known))
        @if cases.iter().all(|case| case.verdict().is_none()) { p { "No failure stands on this pull request." } }
        @for case in cases.iter().rev() { (page.case(case)) }
        @if !earlier.is_empty() {
            h2 {
                "Earlier reports " small { "that were replaced or are about an earlier commit" }
                @if past.len() > earlier.len() { small { ": the latest " (earlier.len()) " of " (past.len()) } }
            }
            @for judged in &earlier { (page.alarm(judged, false)) }
        }
        p { small { "Judged with what was known at " (moment(visit.now)) "." } }
    })
}

struct Page<'a> {
    visit: &'a Visit,
    /// The pull request on GitHub.
    url: String,
    context: Context,
    /// Of the alarms that stand, what each was called with only what was known at the time.
    first_verdicts: HashMap<RunId, Verdict>,
}

impl Page<'_> {
    fn about(&self, known: &KnownPull) -> Markup {
        let about = &known.pull.about;
        html! {
            p {
                strong { (reply::visible(&about.title)) } br;
                small {
                    a href=(self.url) { "On GitHub" }
                    @if !about.author.is_empty() { " · by " (about.author) }
                    @if let Some(merged) = about.merged_at { " · merged " (moment(merged)) }
                    @if let Some(reverted) = about.reverted_at { " · reverted " (moment(reverted)) }
                }
            }
        }
    }

    fn case(&self, case: &StageVerdict) -> Markup {
        let Some(verdict) = case.verdict() else { return html! {} };
        let mut alarms = Vec::from_iter(&case.judged);
        alarms.sort_by_key(|judged| Reverse(judged.verdict));
        let first =
            alarms.iter().filter_map(|judged| self.first_verdicts.get(&judged.run.id)).max();
        html! {
            h2 { (reply::heading(case.stage)) " " (now_and_first(verdict, first)) }
            section.reply { (markdown(&reply::verdict(&case.judged, &self.context))) }
            @for (place, judged) in alarms.into_iter().enumerate() { (self.alarm(judged, place == 0)) }
        }
    }

    /// The failure that decides comes first.
    fn alarm(&self, judged: &AlarmVerdict, is_open: bool) -> Markup {
        let mut rulings = Vec::from_iter(&judged.failures);
        rulings.sort_by_key(|ruling| Reverse(ruling.verdict));
        let (builder, first) =
            (judged.run.source.builder(), self.first_verdicts.get(&judged.run.id));
        html! {
            details.alarm open[is_open] {
                summary {
                    strong { (line(&builder)) } " "
                    (now_and_first(judged.verdict, first.filter(|first| **first != judged.verdict)))
                }
                p {
                    small {
                        (moment(judged.at)) " · " a href=(self.visit.builder_path(&builder)) { "history" }
                        @if let Some(address) = self.context.run_address(&judged.run.source, judged.run.job) {
                            " · " a href=(address) { "run" }
                        }
                        @if let Some(comment) = judged.run.comment() {
                            " · " a href={ (self.url) "#issuecomment-" (comment) } { "report" }
                        }
                    }
                }
                @if rulings.is_empty() { p { "The report names no failure." } }
                @for (position, ruling) in rulings.into_iter().enumerate() {
                    .failure {
                        (markdown(&reply::evidence(judged, ruling, &self.context)))
                        @if let Some(incident) = ruling.incident {
                            p { a href=(self.visit.incident_path(incident)) { "Where else it has failed" } }
                        }
                        @if position < OUTPUTS { (output(ruling)) }
                    }
                }
                (markdown(&reply::unchecked(std::slice::from_ref(judged))))
            }
        }
    }
}

fn now_and_first(now: Verdict, first: Option<&Verdict>) -> Markup {
    html! {
        (badge(now))
        @if let Some(&first) = first {
            " " small { @if first == now { "the same as at first" } @else { "at first " (badge(first)) } }
        }
    }
}

fn output(ruling: &FailureVerdict) -> Markup {
    let output = &ruling.failure.output;
    html! {
        @if !output.trim().is_empty() {
            details { summary { "Output" } pre { (reply::visible(&shorten(output, OUTPUT_BYTES))) } }
        }
    }
}
