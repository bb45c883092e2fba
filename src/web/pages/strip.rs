//! Builders' runs of main as strips of passes and failures, lined up by the commit that each built.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, moment};
use super::visit::Visit;
use crate::bot::overview::Strip;
use crate::model::RunResult;
use crate::store::MainRun;
use crate::text::head;

/// With fewer columns than this, a strip does not fill the width.
const FEWEST_COLUMNS: usize = 30;

/// How a run is drawn. Failures are taller too, for readers who cannot tell the colours apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Passed,
    FailedOtherwise,
    FailedUnread,
    Failed,
}

impl Mark {
    fn of(main: &MainRun, is_of_incident: bool) -> Self {
        match main.run.result {
            _ if main.has_incident => Self::Failed,
            RunResult::Passed | RunResult::Void => Self::Passed,
            RunResult::Failed if !is_of_incident => Self::Failed,
            RunResult::Failed if main.run.log.was_read() => Self::FailedOtherwise,
            RunResult::Failed => Self::FailedUnread,
        }
    }

    /// Its class, its height out of 10 and its meaning.
    fn look(self) -> (&'static str, u8, &'static str) {
        match self {
            Self::Passed => ("passed", 4, "passed"),
            Self::FailedOtherwise => ("otherwise", 7, "failed in another way"),
            Self::FailedUnread => ("unread", 7, "failed, log not read"),
            Self::Failed => ("failed", 10, "failed"),
        }
    }
}

/// A commit, and how many of the builder's runs built it before.
type Column = (Timestamp, usize);

fn columns_of(strip: &Strip) -> Vec<(Column, &MainRun)> {
    let mut builds: HashMap<Timestamp, usize> = HashMap::new();
    let place = |main: &MainRun| {
        let count = builds.entry(main.position).or_default();
        *count += 1;
        (main.position, *count)
    };
    let mut columns: Vec<_> = strip.runs.iter().map(place).zip(&strip.runs).collect();
    columns.sort_by_key(|(column, _)| *column);
    columns
}

/// With `is_of_incident`, other failures are set apart from the incident's.
pub fn draw(visit: &Visit, strips: &[Strip], is_of_incident: bool) -> Markup {
    let columns = strips.iter().flat_map(columns_of).map(|(column, _)| column);
    let axis = Vec::from_iter(BTreeSet::from_iter(columns));
    let Some(((first, _), (last, _))) = axis.first().zip(axis.last()) else { return html! {} };
    let marks =
        strips.iter().flat_map(|strip| &strip.runs).map(|main| Mark::of(main, is_of_incident));
    let width = (axis.len() * 100 / FEWEST_COLUMNS).min(100);
    html! {
        @for strip in strips { (one(visit, strip, &axis, is_of_incident, width)) }
        p.legend { small {
            "Main's commits from " (moment(*first)) " to " (moment(*last)) ". A bar spans the commits that its run took in, and links to the run."
            br;
            @for mark in BTreeSet::from_iter(marks) { span.key.(mark.look().0) {} (mark.look().2) " " }
        } }
    }
}

fn one(
    visit: &Visit,
    strip: &Strip,
    axis: &[Column],
    is_of_incident: bool,
    percent: usize,
) -> Markup {
    let mut bars = Vec::new();
    let mut previous = None;
    for (column, main) in columns_of(strip) {
        let end = axis.partition_point(|known| *known <= column);
        bars.push((
            Mark::of(main, is_of_incident),
            previous.replace(end).unwrap_or(end - 1)..end,
            &main.run,
        ));
    }
    // Failures are drawn last, so that a narrow one is not covered.
    bars.sort_by_key(|(mark, ..)| *mark);
    let failed = bars.iter().filter(|(mark, ..)| *mark == Mark::Failed).count();
    let tally = format!(
        "{failed} of {} runs failed{}",
        bars.len(),
        if is_of_incident { " this way" } else { "" }
    );
    html! {
        .strip {
            p { @if is_of_incident { (parts::builder(visit, &strip.builder)) " " } small { (tally) } }
            svg viewBox={ "0 0 " (axis.len()) " 10" } width={ (percent) "%" } preserveAspectRatio="none" aria-label=(tally) {
                @for (mark, span, run) in bars {
                    @let (class, height, meaning) = mark.look();
                    a href=[visit.context.run_address(&run.source, run.job)] tabindex=[(mark == Mark::Passed).then_some(-1)] {
                        rect.(class) x=(span.start) y=(10 - height) width=(format!("{}.85", span.len() - 1)) height=(height) {
                            title {
                                @if let Some(build) = run.source.build() { "Build " (build.number) } @else { "A run" }
                                @if let Some(sha) = run.main_commit() { " of " (head(sha, 10)) }
                                " " (meaning) ", " (run.ended_at.strftime("%F %H:%M UTC"))
                            }
                        }
                    }
                }
            }
        }
    }
}
