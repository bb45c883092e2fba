//! Gathers the alarms' failures into rows: one for each cause, however many tests and builders show
//! it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::inert::{code, fence};
use super::page::{counted, list};
use super::{Context, evidence, sentence};
use crate::incident::IncidentId;
use crate::incident::keys::{self, Key};
use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::Fixed;
use crate::model::{Agreement, Class, Failure, Kind, Run, Symptom};
use crate::text::re;
use crate::verdict::{AlarmVerdict, Evidence, Fact, FailureVerdict, Finding, Gap, Side, Verdict};

/// How many of a row's failures are named as examples.
const EXAMPLES: usize = 3;

pub struct Row<'a> {
    /// The failure that stands for the row, and the alarm in which it looks worst for the pull
    /// request.
    pub judged: &'a AlarmVerdict,
    pub ruling: &'a FailureVerdict,
    /// One for each failure of the row, that one included.
    pub members: Vec<&'a FailureVerdict>,
    runs: Vec<&'a Run>,
}

/// What failures must share to be one row.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Break(IncidentId),
    /// One assertion, or one error of a compiler, a linker or a sanitizer, even if it is a common
    /// one.
    Message(String),
    /// One test, with several sets of parameters.
    Cases(String),
    Error(Key),
}

impl Cause {
    fn of(ruling: &FailureVerdict) -> Self {
        let is_of_a_break = ruling.culprit().is_some() || ruling.is_known_to_fail_on_main();
        let (failure, test) = (&ruling.failure, without_parameters(&ruling.failure));
        match (ruling.incident.filter(|_| is_of_a_break), Self::in_the_log(failure)) {
            (Some(incident), _) => Self::Break(incident),
            (None, Self::Error(_)) if test != failure.name => Self::Cases(test.to_owned()),
            (None, cause) => cause,
        }
    }

    fn in_the_log(failure: &Failure) -> Self {
        let is_code_error =
            |symptom: &&Symptom| symptom.class >= Class::Cmake && !symptom.is_vague();
        let symptom = failure.symptom.as_ref().filter(is_code_error);
        match symptom.filter(|_| nature(failure) != Nature::MayBeMachine) {
            Some(symptom) => Self::Message(symptom.text.clone()),
            None => Self::Error(keys::cause(failure)),
        }
    }
}

/// Worst first, and otherwise in the alarms' order.
pub fn rows(reports: &[AlarmVerdict]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut by_cause = BTreeMap::new();
    for row in one_for_each_failure(reports) {
        let at = *by_cause.entry((row.ruling.verdict, Cause::of(row.ruling))).or_insert(rows.len());
        match rows.get_mut(at) {
            Some(known) => known.join(row),
            None => rows.push(row),
        }
    }
    rows.sort_by_key(|row| Reverse(row.ruling.verdict));
    rows
}

fn one_for_each_failure(reports: &[AlarmVerdict]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut by_label: HashMap<String, Vec<usize>> = HashMap::new();
    for judged in reports {
        for ruling in &judged.failures {
            let namesakes = by_label.entry(ruling.failure.label()).or_default();
            if let Some(&at) = namesakes.iter().find(|&&at| rows[at].is_same_failure(ruling)) {
                rows[at].add_repeat(judged, ruling);
            } else {
                namesakes.push(rows.len());
                rows.push(Row::new(judged, ruling));
            }
        }
    }
    rows
}

/// What could not be checked in any of the reports.
pub fn gaps(reports: &[AlarmVerdict]) -> BTreeSet<Gap> {
    reports.iter().flat_map(|judged| judged.gaps.iter().copied()).collect()
}

/// Reports of a failure that name none.
pub fn without_details(reports: &[AlarmVerdict]) -> impl Iterator<Item = &AlarmVerdict> {
    reports.iter().filter(|judged| judged.failures.is_empty())
}

impl<'a> Row<'a> {
    pub fn new(judged: &'a AlarmVerdict, ruling: &'a FailureVerdict) -> Self {
        Self { judged, ruling, members: vec![ruling], runs: vec![&judged.run] }
    }

    fn is_same_failure(&self, other: &FailureVerdict) -> bool {
        Symptom::compare(self.ruling.failure.symptom.as_ref(), other.failure.symptom.as_ref())
            != Agreement::Conflict
    }

    /// Adds the same failure on another builder.
    fn add_repeat(&mut self, judged: &'a AlarmVerdict, ruling: &'a FailureVerdict) {
        self.add_run(&judged.run);
        if ruling.verdict > self.ruling.verdict {
            (self.judged, self.ruling, self.members) = (judged, ruling, vec![ruling]);
        }
    }

    /// Adds another failure with the same cause. The one with the most evidence stands for all.
    fn join(&mut self, other: Self) {
        other.runs.iter().for_each(|run| self.add_run(run));
        self.members.extend(other.members);
        if other.ruling.evidence().count() > self.ruling.evidence().count() {
            (self.judged, self.ruling) = (other.judged, other.ruling);
        }
    }

    fn add_run(&mut self, run: &'a Run) {
        if self.runs.iter().all(|known| known.source.builder() != run.source.builder()) {
            self.runs.push(run);
        }
    }

    fn failures(&self) -> impl Iterator<Item = &'a Failure> {
        self.members.iter().map(|ruling| &ruling.failure)
    }

    /// "60 tests". Absent for a row of one.
    fn total(&self) -> Option<String> {
        let kind = self.ruling.failure.kind;
        let is_of_one_sort = self.failures().all(|failure| noun(failure.kind) == noun(kind));
        (self.members.len() > 1)
            .then(|| counted(self.members.len(), if is_of_one_sort { noun(kind) } else { "item" }))
    }

    pub fn name(&self) -> String {
        let name = code(&short_name(&self.ruling.failure));
        self.total().map_or(name.clone(), |total| format!("{total}, such as {name}"))
    }

    pub fn places(&self, context: &Context) -> String {
        list(self.runs.iter().map(|run| context.place(&run.source, run.job)))
    }

    /// "`x` timed out on `y`."
    pub fn what_happened(&self, context: &Context) -> String {
        let (failure, places) = (&self.ruling.failure, self.places(context));
        let Some(total) = self.total() else {
            let step = if failure.kind == Kind::Step { "Step " } else { "" };
            let hidden = if self.ruling.from_log { " Only the full log shows it." } else { "" };
            return format!("{step}{} {} on {places}.{hidden}", self.name(), outcome(failure));
        };
        let is_alike = self.failures().all(|other| outcome(other) == outcome(failure));
        let others = self.failures().filter(|other| !std::ptr::eq(*other, failure));
        let names = list(
            [failure].into_iter().chain(others).take(EXAMPLES).map(|it| code(&short_name(it))),
        );
        let lead = if self.members.len() > EXAMPLES { ", among them" } else { ":" };
        format!(
            "{total} {} on {places}{lead} {names}.",
            if is_alike { outcome(failure) } else { "failed" }
        )
    }

    pub fn decisive_line(&self) -> String {
        self.ruling.failure.symptom.as_ref().map(|symptom| fence(&symptom.line)).unwrap_or_default()
    }

    /// Whether the error says more of what failed than the name does.
    pub fn is_known_by_its_error(&self) -> bool {
        let is_one_error = self
            .failures()
            .all(|other| Cause::in_the_log(other) == Cause::in_the_log(&self.ruling.failure));
        self.members.len() > 1 && is_one_error || self.ruling.failure.class() == Some(Class::Cmake)
    }

    pub fn say(&self, finding: &Finding, context: &Context) -> String {
        evidence::say(&finding.evidence, &self.judged.run, context)
    }

    /// How main recovered from all of the row's failures, if it has.
    pub fn recovery(&self) -> Option<&'a Fixed> {
        let all: Option<Vec<_>> = self.members.iter().map(|ruling| ruling.recovery()).collect();
        all?.into_iter().max_by_key(|fixed| fixed.green.at)
    }

    /// Later events that are no evidence: main has recovered, or an issue has been opened.
    pub fn sequel(&self, context: &Context) -> Vec<String> {
        let ruling = self.ruling;
        // That a flake or a machine passed again is evidence, and has its own sentence.
        let ends_a_break = ruling.verdict == Verdict::Related || ruling.shows_broken_base();
        let recovery = self.recovery().filter(|fixed| ends_a_break || fixed.is_revert);
        let recovery =
            recovery.map(|fixed| sentence::recovery(fixed, &self.judged.run.source, context));
        let filed = ruling.tracker.filter(|issue| !ruling.issues.contains(issue));
        recovery
            .into_iter()
            .chain(filed.map(|issue| format!("It is reported in {}.", context.issue(issue))))
            .collect()
    }

    /// The findings that a reader should see first, and the rest. The first part is led by what
    /// decided, and holds the best issue, the strongest point of the other side and the
    /// author's claim.
    pub fn split_findings(&self) -> (Vec<&'a Finding>, Vec<&'a Finding>) {
        let all = &self.ruling.findings;
        let leading =
            if self.ruling.verdict == Verdict::Unrelated { Side::For } else { Side::Against };
        let first = |wanted: &dyn Fn(&Finding) -> bool| all.iter().find(|finding| wanted(finding));
        // These are not worth a reader's time once something has cleared the failure.
        let is_outweighed = |finding: &Finding| {
            leading == Side::For
                && matches!(finding.fact, Fact::Near | Fact::FailsAgain | Fact::FailsThroughout)
        };
        let best_issue = self.ruling.issues.first().copied();
        let essential = [
            first(&|finding| finding.fact == Fact::ChangedPackage),
            first(&|finding| finding.side() == Some(Side::For)),
            first(&|finding| finding.side() == Some(Side::Against) && !is_outweighed(finding)),
            first(&|finding| best_issue.is_some() && finding.issue() == best_issue),
            first(&|finding| matches!(finding.evidence, Evidence::Claimed { .. })),
        ];
        let (mut shown, mut rest) = (Vec::new(), Vec::new());
        for finding in all {
            let decides =
                finding.side() == Some(leading) || self.ruling.verdict == Verdict::Unclear;
            let has_room = shown.len() < 3 && finding.issue().is_none();
            let is_shown = essential.contains(&Some(finding)) || decides && has_room;
            if is_shown { shown.push(finding) } else { rest.push(finding) }
        }
        (shown, rest)
    }
}

/// A test's name without the `[...]` or `(...)` that tells its cases apart.
pub fn without_parameters(failure: &Failure) -> &str {
    let parameters =
        re!(r"\w(\[.*\]|\(.+\))$").captures(&failure.name).and_then(|found| found.get(1));
    let parameters = parameters.filter(|_| failure.kind == Kind::Test);
    &failure.name[..parameters.map_or(failure.name.len(), |found| found.start())]
}

/// A ninja rule goes by its first output, and a googletest shard by the case that failed.
pub fn short_name(failure: &Failure) -> Cow<'_, str> {
    match (failure.kind, &failure.case) {
        (Kind::Test, Some(case)) => {
            let program = re!(r"^(.*/[._]/[^/]+)/[0-9]+/[0-9]+$").captures(&failure.name);
            program.map_or(failure.name.as_str().into(), |found| {
                format!("{}/{case}", &found[1]).into()
            })
        }
        (Kind::Test | Kind::Step, _) => failure.name.as_str().into(),
        (Kind::Compile | Kind::Link | Kind::Build, _) => {
            failure.name.split(' ').next().unwrap_or("").into()
        }
    }
}

pub fn outcome(failure: &Failure) -> &'static str {
    match (failure.kind, failure.class()) {
        (_, Some(Class::Timeout)) => "timed out",
        (Kind::Test, Some(Class::UnexpectedPass)) => "passed unexpectedly",
        (Kind::Test, Some(Class::Assertion)) => "hit an assertion",
        (Kind::Test, Some(Class::Sanitizer)) => "failed a sanitizer check",
        (Kind::Test | Kind::Step, _) => "failed",
        (Kind::Compile, Some(Class::Lint)) => "failed a check",
        (Kind::Compile, _) => "failed to compile",
        (Kind::Link, _) => "failed to link",
        (Kind::Build, _) => "failed to build",
    }
}

pub fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Test => "test",
        Kind::Compile | Kind::Link | Kind::Build => "target",
        Kind::Step => "step",
    }
}
