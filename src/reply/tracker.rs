//! What Alibi says on an issue: what it matches, that its failure is back, and that it has gone
//! quiet.
//!
//! Dates are absolute, so that the passing of time changes no text.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::Context;
use super::inert::{code, code_up_to};
use super::page::{Page, bullets, counted, list, list_up_to, small_print};
use super::row::short_name;
use super::sentence::{self, Terms};
use crate::incident::IncidentKind;
use crate::incident::summary::{RunRef, Summary};

const BUILDERS: usize = 10;

/// Why an issue matches no failure.
#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    NamesNothing,
    PinRefused,
    PinUntrusted,
    /// With the name of the test or target.
    OtherError(String),
    TooLoose(String),
    NotSeen,
}

/// The answer to `/alibi` on an issue. `miss` is shown if there are no incidents.
pub fn matches(incidents: &[Summary], miss: &Miss, context: &Context) -> String {
    let mut page = Page::default();
    if incidents.is_empty() {
        page.add("**This issue matches no CI failure**");
        page.add(why_not(miss, context.job()));
    } else {
        let names = BTreeSet::from_iter(incidents.iter().flat_map(|incident| &incident.failures));
        page.add(format!(
            "**This issue matches failures of {}**",
            list(names.into_iter().map(|name| code(name)))
        ));
        page.add(facts(incidents, context));
    }
    page.finish(&small_print(["Alibi updates this answer, at most once an hour.".into()]))
}

fn why_not(miss: &Miss, job: &str) -> String {
    let paste = "Paste the failure from the log, with the test's full name and its error.";
    match miss {
        Miss::NamesNothing => {
            format!("It names no test, error or {job} of this project's CI. {paste}")
        }
        Miss::PinRefused => "Its `alibi` block is malformed or too broad. It takes the keys \
                             `test`, `error` and `builder`, and the error must be more than stock \
                             words."
            .into(),
        Miss::PinUntrusted => "Its `alibi` block counts only once someone with triage rights has \
                               written or edited the description."
            .into(),
        Miss::OtherError(name) => {
            format!("{} has failed, but with another error than the one here.", code(name))
        }
        Miss::TooLoose(name) => format!(
            "It resembles a failure of {}, but is too old or too vague to go by. {paste}",
            code(name)
        ),
        Miss::NotSeen => {
            "Nothing that it names has failed in the runs of the last 90 days that Alibi knows."
                .into()
        }
    }
}

/// How much, where and when, over all of an issue's incidents; and what the latest is.
pub fn facts(incidents: &[Summary], context: &Context) -> String {
    let Some(latest) = incidents.iter().max_by_key(|incident| incident.last_seen) else {
        return String::new();
    };
    let first_seen =
        incidents.iter().map(|incident| incident.first_seen).fold(latest.first_seen, Ord::min);
    let pulls = BTreeSet::from_iter(incidents.iter().flat_map(|incident| &incident.pulls));
    let builders = BTreeSet::from_iter(incidents.iter().flat_map(|incident| &incident.builders));
    let on_main: usize = incidents.iter().map(|incident| incident.runs_on_main).sum();

    let newest_pulls = pulls.iter().rev().take(3).map(|&&number| context.pull(Some(number), None));
    let examples = match pulls.len() {
        0 => String::new(),
        1..=3 => format!(": {}", list(newest_pulls)),
        _ => format!(", among them {}", list(newest_pulls)),
    };
    let mut lines = vec![format!("Hit **{}**{examples}.", counted(pulls.len(), "pull request"))];
    let Terms { main, run, .. } = Terms::of(&latest.latest, context);
    lines.extend((on_main > 0).then(|| format!("Failed {} of {main}.", counted(on_main, run))));
    lines.push(format!(
        "Seen on {}.",
        list_up_to(BUILDERS, builders.into_iter().map(|name| code_up_to(name, 100)))
    ));
    let last = place(&latest.latest, context);
    lines.push(format!(
        "First seen on {}, last seen on {} ({last}).",
        day(first_seen),
        day(latest.last_seen)
    ));
    lines.extend(sentence::course(latest, context));
    bullets(lines)
}

/// The one comment on a closed issue.
pub fn came_back(run: &RunRef, incident: &Summary, context: &Context) -> String {
    let (name, place) = (code(&short_name(&incident.example)), place(run, context));
    let what = if incident.kind == IncidentKind::Outage {
        "The same error came".into()
    } else {
        format!("{name} failed the same way")
    };
    format!(
        "**This failure is back**\n\n{what} on {}, on {place}, which tested {} as it was \
         after this issue was closed.\n\n\
         Reopen the issue if it still applies. Alibi will not comment again unless it is closed anew.",
        day(run.at),
        Terms::of(run, context).main,
    )
}

/// The one comment on an open issue of ours. `latest` is the incident that was seen last.
pub fn gone_quiet(latest: &Summary, context: &Context) -> String {
    let source = &latest.latest.source;
    let recovery = latest.fixed.as_ref().map(|fixed| sentence::recovery(fixed, source, context));
    let recovery = recovery.map(|sentence| format!(" {sentence}")).unwrap_or_default();
    format!(
        "**This failure has gone quiet**\n\nIt was last seen on {} ({}).{recovery}\n\n\
         If nothing is left to do, this issue can be closed. Alibi will say so here if the failure then comes back.",
        day(latest.last_seen),
        place(&latest.latest, context)
    )
}

fn place(run: &RunRef, context: &Context) -> String {
    context.place(&run.source, run.job)
}

fn day(time: Timestamp) -> String {
    time.strftime("%-d %B %Y").to_string()
}
