//! The issue that `/alibi file` opens: the failure, its sightings and the block that matches it later.

use super::Context;
use super::inert::{code_up_to, fence, shell};
use super::page::{Page, bullets, small_print};
use super::row::{Row, outcome, short_name};
use crate::verdict::{Evidence, IssueText, Judged, Ruling, Witness, pin};

const MOST_SIGHTINGS: usize = 10;
pub const PIN_INTRO: &str = "Alibi matches later failures by this block, if someone with triage rights asked for it:";

pub fn issue(judged: &Judged, ruling: &Ruling, asker: &str, context: &Context) -> IssueText {
    let (failure, source, row) = (&ruling.failure, &judged.report.source, Row::new(judged, ruling));
    // GitHub takes 256 characters, and breaking up commands makes a name longer.
    let title = format!("[CI] {} {}", code_up_to(&short_name(failure), 110), outcome(failure));

    let mut page = Page::default();
    page.add(row.what_happened(context));
    page.add(row.decisive_line());
    page.add(format!("Seen on:\n{}", bullets(sightings(judged, ruling, context))));
    page.extend(ruling.reproduce.as_deref().and_then(shell).map(|command| format!("To reproduce it:\n\n{command}")));
    let pin = Some(pin::block(failure, source)).filter(|pin| !pin.is_empty());
    page.extend(pin.map(|pin| format!("{PIN_INTRO}\n\n{pin}")));
    page.fold("Output", (!failure.output.is_empty()).then(|| fence(&failure.output)));
    page.add(small_print([format!("Filed by Alibi at the request of {}.", code_up_to(asker, 100))]));
    IssueText { title, body: page.finish("") }
}

fn sightings(judged: &Judged, ruling: &Ruling, context: &Context) -> Vec<String> {
    let facts = &judged.facts;
    let here = Witness {
        pull_request: facts.pull_request.number,
        comment_id: None,
        at: facts.at,
        builder: judged.report.source.builder(),
        passed_on_rerun: facts.findings.passed_on_rerun,
        cleared_by: None,
    };
    let elsewhere = ruling.evidence.iter().flat_map(|evidence| match evidence {
        Evidence::SeenElsewhere { witnesses, .. } => &witnesses[..],
        Evidence::BrokenOnMain { began_with, .. } => std::slice::from_ref(began_with),
        _ => &[],
    });
    let line = |witness: &Witness| {
        let day = witness.at.map(|at| format!(", {}", at.strftime("%Y-%m-%d"))).unwrap_or_default();
        let rerun = if witness.passed_on_rerun { " (a re-run passed)" } else { "" };
        format!("{}, {}{day}{rerun}", context.witness(witness), code_up_to(&witness.builder, 100))
    };
    [&here].into_iter().chain(elsewhere).take(MOST_SIGHTINGS).map(line).collect()
}
