//! The issue that Alibi files for an incident: the failure, a summary that is kept up to date, and
//! a pin.

use std::borrow::Cow;

use super::Context;
use super::inert::{code, code_up_to, fence, phrase};
use super::next::commands;
use super::page::{Page, at_most, bullets, counted, small_print};
use super::row::{noun, outcome, short_name};
use super::sentence::Terms;
use super::tracker::facts;
use crate::incident::summary::{RunRef, Summary};
use crate::incident::{IncidentKind, pin};
use crate::model::{Failure, IssueText, Kind, Run};

pub const PIN_INTRO: &str = "Alibi matches later failures by this, if someone with triage rights \
                             asked for the issue or has edited it:";
pub const SUMMARY_OPENS: &str = "<!-- alibi summary -->";
pub const SUMMARY_CLOSES: &str = "<!-- alibi summary ends -->";
/// How many of an incident's failures are listed.
const NAMES: usize = 60;

/// What an issue is written from.
pub struct Draft<'a> {
    pub run: &'a Run,
    pub failure: &'a Failure,
    pub reproduce: Option<Vec<String>>,
    pub incident: Option<&'a Summary>,
    /// One failure for each of the incident's other causes.
    pub others: &'a [Failure],
    /// Absent if it is filed because of `file_after`.
    pub asker: Option<&'a str>,
}

impl Draft<'_> {
    /// The incident, if it is the machine's.
    fn outage(&self) -> Option<&Summary> {
        let is_machines = |it: &&Summary| match it.kind {
            IncidentKind::Outage => true,
            IncidentKind::Unknown => it.trouble.is_some() && self.failure.kind != Kind::Test,
            IncidentKind::Flake | IncidentKind::Break => false,
        };
        self.incident.filter(is_machines)
    }

    /// Premerge spells a test in JUnit's way, and people search for lit's, which main's runs have.
    fn name(&self) -> Cow<'_, str> {
        let is_plain_test = self.failure.kind == Kind::Test && self.failure.case.is_none();
        let only = self
            .incident
            .filter(|it| is_plain_test && it.failures.len() == 1)
            .and_then(|it| it.failures.first());
        only.map_or_else(|| short_name(self.failure), Cow::from)
    }

    /// The incident, if it is about several tests or targets.
    fn of_several(&self) -> Option<&Summary> {
        self.incident.filter(|it| it.failures.len() > 1 && self.outage().is_none())
    }
}

pub fn issue(draft: &Draft, context: &Context) -> IssueText {
    let Draft { run, failure, .. } = *draft;
    let (name, place) = (code(&draft.name()), context.place(&run.source, run.job));
    let error = |failure: &Failure| failure.symptom.as_ref().map(|symptom| fence(&symptom.line));
    let mut page = Page::default();
    page.add(match draft.outage() {
        Some(_) => format!("{place} fails with this error on unrelated changes."),
        None if failure.kind == Kind::Step => {
            format!("Step {name} {} on {place}.", outcome(failure))
        }
        None => format!("{name} {} on {place}.", outcome(failure)),
    });
    page.extend(error(failure));
    page.add(summary(draft.incident.map_or(&[], std::slice::from_ref), context));
    if let Some(incident) = draft.of_several() {
        let names = at_most(NAMES, incident.failures.iter().map(|name| code(name)));
        page.add(format!("All that failed:\n{}", bullets(names)));
    }
    let reproduce =
        commands(run, failure, draft.reproduce.as_deref()).filter(|_| draft.outage().is_none());
    page.extend(reproduce.map(|commands| format!("To reproduce it:\n\n{commands}")));
    let pins = pins(draft);
    page.extend((!pins.is_empty()).then(|| format!("{PIN_INTRO}\n\n{pins}")));
    page.fold("Output", (!failure.output.is_empty()).then(|| fence(&failure.output)));
    page.fold("The other errors", draft.others.iter().filter_map(error));
    page.add(small_print([match draft.asker {
        Some(asker) => format!("Filed by Alibi at the request of {}.", code_up_to(asker, 100)),
        None => "Filed by Alibi, as this repository's `file_after` setting asks.".into(),
    }]));
    IssueText { title: format!("[CI] {}", title(draft, context)), body: page.finish("") }
}

/// Names are cut short, since GitHub limits a title to 256 characters.
fn title(draft: &Draft, context: &Context) -> String {
    let (failure, kind) = (draft.failure, draft.incident.map(|incident| incident.kind));
    if let Some(outage) = draft.outage() {
        let builder = code_up_to(&draft.run.source.builder(), 50);
        let has_one_worker = outage.workers.len() == 1 && draft.run.source.is_buildbot();
        let worker = outage.workers.first().filter(|_| has_one_worker);
        let worker = worker.map(|worker| format!(" on worker {}", code_up_to(worker, 30)));
        let trouble = outage.trouble.as_deref().map(phrase).filter(|words| words.len() <= 50);
        let trouble = trouble.map(|words| format!(": {words}")).unwrap_or_default();
        return format!("{builder} is failing{}{trouble}", worker.unwrap_or_default());
    }
    let (name, how) = (code_up_to(&draft.name(), 90), outcome(failure));
    let main = Terms::of(&RunRef::of(draft.run), context).main;
    let total = draft.of_several().map(|it| counted(it.failures.len(), noun(failure.kind)));
    match (kind, total) {
        (Some(IncidentKind::Flake), Some(total)) => format!("{total} are flaky, among them {name}"),
        (Some(IncidentKind::Flake), None) if how == "failed" => format!("{name} is flaky"),
        (Some(IncidentKind::Flake), None) => format!("{name} is flaky: it {how}"),
        (Some(IncidentKind::Break), Some(total)) => {
            format!("{total} broke on {main}, among them {name}")
        }
        (Some(IncidentKind::Break), None) => format!("{name} {how} on {main}"),
        (_, Some(total)) => format!("{total} failed, among them {name}"),
        (_, None) => format!("{name} {how}"),
    }
}

/// A pin shuts out every failure that it does not match, so an incident gets none unless it fits
/// the whole.
fn pins(draft: &Draft) -> String {
    let Draft { run, failure, .. } = *draft;
    match draft.outage() {
        Some(outage) => {
            let builders = outage.builders.iter().take(2);
            let pins = builders.map(|builder| pin::block_for_error(failure, Some(builder)));
            Vec::from_iter(pins.filter(|pin| !pin.is_empty())).join("\n\n")
        }
        None if !draft.others.is_empty() => String::new(),
        None if draft.of_several().is_some() => pin::block_for_error(failure, None),
        None => pin::block(failure, &run.source),
    }
}

/// The part of an issue's body that Alibi rewrites.
pub fn summary(incidents: &[Summary], context: &Context) -> String {
    let facts = if incidents.is_empty() {
        "It has not been seen lately.".into()
    } else {
        facts(incidents, context)
    };
    let note = small_print(["Alibi updates this summary, at most once an hour.".into()]);
    format!("{SUMMARY_OPENS}\n\n{facts}\n\n{note}\n\n{SUMMARY_CLOSES}")
}

/// The body with another summary in place of its own. `None` if someone has removed that.
pub fn with_summary(body: &str, summary: &str) -> Option<String> {
    let (before, rest) = body.split_once(SUMMARY_OPENS)?;
    let (_, after) = rest.split_once(SUMMARY_CLOSES)?;
    Some(format!("{before}{summary}{after}"))
}

/// What people wrote. The summary only repeats what we know, so it is no evidence, and a change to
/// it is no edit.
pub fn without_summary(body: &str) -> Cow<'_, str> {
    with_summary(body, "").map_or(body.into(), Cow::Owned)
}
