//! The answer to `/alibi` on a reland: what broke last time, and what has passed since.

use std::collections::BTreeSet;

use super::Context;
use super::inert::code;
use super::page::{Page, list};
use crate::incident::summary::RunRef;

const ROWS: usize = 20;

/// What an earlier landing broke on one builder.
#[derive(Clone, Debug, PartialEq)]
pub struct Broke {
    pub landing: u64,
    pub run: RunRef,
    pub failures: BTreeSet<String>,
    pub retest: Retest,
}

/// The latest run with the reland, by that builder or by the job that does the same before the
/// merge.
#[derive(Clone, Debug, PartialEq)]
pub enum Retest {
    Passed(RunRef),
    Failed(RunRef),
    NotRun,
}

pub fn reland(broken: &[Broke], context: &Context) -> String {
    let landings = BTreeSet::from_iter(broken.iter().map(|broke| broke.landing));
    let landings = list(landings.into_iter().map(|number| context.pull(Some(number), None)));
    let mut table =
        String::from("| Failed last time | On | With this pull request |\n|---|---|---|");
    for Broke { run, failures, retest, .. } in broken.iter().take(ROWS) {
        let now = match retest {
            Retest::Passed(run) => format!("passed on {}", context.place(&run.source, run.job)),
            Retest::Failed(run) => format!("**red** on {}", context.place(&run.source, run.job)),
            Retest::NotRun => "not run yet".into(),
        };
        let (names, place) =
            (list(failures.iter().map(|name| code(name))), context.place(&run.source, run.job));
        table += &format!("\n| {names} | {place} | {now} |");
    }
    let mut page = Page::default();
    page.add(format!("**This relands {landings}**"));
    page.add(table);
    if broken.iter().any(|broke| broke.retest == Retest::NotRun) {
        let job = context.job();
        page.add(format!(
            "Green checks on this pull request say nothing of a {job} that has not run."
        ));
    }
    page.finish("")
}
