//! Builders' runs of main as strips of passes and failures, lined up by the commit that each built.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use maud::{Markup, html};

use super::parts::{self, moment};
use super::visit::Visit;
use crate::bot::overview::{Scatter, Strip};
use crate::model::{Run, RunResult};
use crate::reply::counted;
use crate::store::MainRun;
use crate::text::head;

/// With fewer columns than this, a strip does not fill the width.
const FEWEST_COLUMNS: usize = 30;
/// How many failed runs are linked below a strip.
const LISTED: usize = 10;
/// A flake's failures are placed by time, in this many columns.
const TIME_COLUMNS: f64 = 200.0;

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
        let start = previous.replace(end).unwrap_or(end - 1);
        bars.push((Mark::of(main, is_of_incident), start..end, &main.run));
    }
    // Failures are drawn last, so that a narrow one is not covered.
    bars.sort_by_key(|(mark, ..)| *mark);
    let failed = strip.runs.iter().filter(|main| Mark::of(main, is_of_incident) == Mark::Failed);
    let failed: Vec<_> = failed.rev().map(|main| &main.run).collect();
    let bars = html! {
        svg viewBox={ "0 0 " (axis.len()) " 10" } width={ (percent) "%" } preserveAspectRatio="none" aria-hidden="true" {
            @for (mark, span, run) in bars { (bar(visit, run, mark, span.start, span.len())) }
        }
    };
    framed(visit, is_of_incident.then_some(&strip.builder), &failed, strip.runs.len(), bars)
}

/// A flake's failures on each builder, over the days that its rate counts.
pub fn scatter(visit: &Visit, scatters: &[Scatter]) -> Markup {
    let Some((from, to)) = scatters.iter().map(|scatter| scatter.span).min() else {
        return html! {};
    };
    let column = |time: Timestamp| {
        let share = time.duration_since(from).div_duration_f64(to.duration_since(from));
        (share * (TIME_COLUMNS - 1.0)) as usize
    };
    html! {
        @for Scatter { rate, failures, span } in scatters {
            @let marks: BTreeMap<_, _> = failures.iter().map(|run| (column(run.started_at), run)).collect();
            @let bars = html! {
                svg viewBox={ "0 0 " (TIME_COLUMNS) " 10" } width="100%" preserveAspectRatio="none" aria-hidden="true" {
                    rect.axis x=(column(span.0)) y="9" width=(TIME_COLUMNS) height="1" {}
                    @for (column, run) in marks { (bar(visit, run, Mark::Failed, column, 1)) }
                }
            };
            (framed(visit, Some(&rate.builder), &Vec::from_iter(failures), rate.runs, bars))
        }
        p.legend { small {
            "From " (moment(from)) " to " (moment(to)) ". Each mark is a failure, or several close together."
        } }
    }
}

/// The bars are for the mouse. For the keyboard and screen readers, the tally opens a list of
/// links.
fn framed(
    visit: &Visit,
    builder: Option<&str>,
    failed: &[&Run],
    runs: usize,
    bars: Markup,
) -> Markup {
    let how = if builder.is_some() { " this way" } else { "" };
    let tally = format!("{} of {} failed{how}", failed.len(), counted(runs, "run"));
    html! {
        .strip {
            @if let Some(name) = builder { p { (parts::builder(visit, name)) } }
            (bars)
            @if failed.is_empty() {
                small { (tally) }
            } @else {
                details {
                    summary { small { (tally) } }
                    ul {
                        @for run in failed.iter().take(LISTED) {
                            li { a href=[visit.context.run_address(&run.source, run.job)] { (describe(run, Mark::Failed)) } }
                        }
                        @if failed.len() > LISTED { li { "and earlier ones" } }
                    }
                }
            }
        }
    }
}

fn bar(visit: &Visit, run: &Run, mark: Mark, column: usize, columns: usize) -> Markup {
    let (class, height, _) = mark.look();
    html! {
        a href=[visit.context.run_address(&run.source, run.job)] tabindex="-1" {
            rect.(class) x=(column) y=(10 - height) width={ (columns - 1) ".85" } height=(height) {
                title { (describe(run, mark)) }
            }
        }
    }
}

fn describe(run: &Run, mark: Mark) -> String {
    let name = run.source.build().map_or("Run".into(), |build| format!("Build {}", build.number));
    let commit = run.main_commit().map(|sha| format!(" of {}", head(sha, 10))).unwrap_or_default();
    format!("{name}{commit} {}, {}", mark.look().2, run.ended_at.strftime("%F %H:%M UTC"))
}
