//! Gathers the reports' failures into rows: one for each failure, however many builders show it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::Context;
use super::inert::{code, fence};
use super::page::list;
use super::sentence;
use crate::report::{Agreement, Class, Failure, Kind, Source, Symptom};
use crate::text::re;
use crate::verdict::{Evidence, Gap, Judged, Ruling, Side, Verdict};

pub struct Row<'a> {
    /// The report in which the failure looks worst for the pull request, and its ruling there.
    pub judged: &'a Judged,
    pub ruling: &'a Ruling,
    sources: Vec<&'a Source>,
}

/// Worst first, and otherwise in the reports' order.
pub fn rows(reports: &[Judged]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut by_label: HashMap<String, Vec<usize>> = HashMap::new();
    for judged in reports {
        for ruling in &judged.judgement.failures {
            let namesakes = by_label.entry(ruling.failure.label()).or_default();
            if let Some(&at) = namesakes.iter().find(|&&at| rows[at].takes(ruling)) {
                rows[at].add(judged, ruling);
            } else {
                namesakes.push(rows.len());
                rows.push(Row::new(judged, ruling));
            }
        }
    }
    rows.sort_by_key(|row| Reverse(row.ruling.verdict));
    rows
}

/// What could not be checked in any of the reports.
pub fn gaps(reports: &[Judged]) -> BTreeSet<Gap> {
    reports.iter().flat_map(|judged| judged.judgement.gaps.iter().copied()).collect()
}

/// Reports of a failure that name none.
pub fn without_details(reports: &[Judged]) -> impl Iterator<Item = &Judged> {
    reports.iter().filter(|judged| judged.judgement.verdict.is_some() && judged.judgement.failures.is_empty())
}

impl<'a> Row<'a> {
    pub fn new(judged: &'a Judged, ruling: &'a Ruling) -> Self {
        Self { judged, ruling, sources: vec![&judged.report.source] }
    }

    fn takes(&self, other: &Ruling) -> bool {
        Symptom::compare(self.ruling.failure.symptom.as_ref(), other.failure.symptom.as_ref()) != Agreement::Conflict
    }

    fn add(&mut self, judged: &'a Judged, ruling: &'a Ruling) {
        let source = &judged.report.source;
        if self.sources.iter().all(|known| known.builder() != source.builder()) {
            self.sources.push(source);
        }
        if ruling.verdict > self.ruling.verdict {
            (self.judged, self.ruling) = (judged, ruling);
        }
    }

    pub fn name(&self) -> String {
        code(&short_name(&self.ruling.failure))
    }

    pub fn places(&self, context: &Context) -> String {
        list(self.sources.iter().map(|source| context.place(source)))
    }

    /// "`x` timed out on `y`."
    pub fn what_happened(&self, context: &Context) -> String {
        let failure = &self.ruling.failure;
        let step = if failure.kind == Kind::Step { "Step " } else { "" };
        let hidden = if self.ruling.from_log { " Only the full log shows it." } else { "" };
        format!("{step}{} {} on {}.{hidden}", self.name(), outcome(failure), self.places(context))
    }

    pub fn decisive_line(&self) -> String {
        self.ruling.failure.symptom.as_ref().map(|symptom| fence(&symptom.line)).unwrap_or_default()
    }

    pub fn say(&self, evidence: &Evidence, context: &Context) -> String {
        sentence::evidence(evidence, &self.judged.report.source, context)
    }

    /// The evidence that a reader should see first, and the rest. The first part is led by what decided, and holds
    /// the best issue, the strongest point of the other side and the author's claim.
    pub fn split_evidence(&self) -> (Vec<&'a Evidence>, Vec<&'a Evidence>) {
        let mut all: Vec<&Evidence> = self.ruling.evidence.iter().collect();
        let leading = if self.ruling.verdict == Verdict::Unrelated { Side::For } else { Side::Against };
        all.sort_by_key(|evidence| (evidence.side() == Side::Neither, evidence.side() != leading));
        let first = |wanted: &dyn Fn(&Evidence) -> bool| all.iter().copied().find(|evidence| wanted(evidence));
        let best_issue = self.ruling.issues.first().copied();
        let essential = [
            first(&|evidence| evidence.side() == Side::For),
            first(&|evidence| evidence.side() == Side::Against),
            first(&|evidence| best_issue.is_some() && issue_of(evidence) == best_issue),
            first(&|evidence| matches!(evidence, Evidence::Claimed { .. })),
        ];
        let (mut shown, mut rest) = (Vec::new(), Vec::new());
        for evidence in all.iter().copied() {
            let decides = evidence.side() == leading || self.ruling.verdict == Verdict::Unclear;
            let has_room = shown.len() < 3 && issue_of(evidence).is_none();
            if essential.contains(&Some(evidence)) || decides && has_room { &mut shown } else { &mut rest }
                .push(evidence);
        }
        (shown, rest)
    }
}

pub fn issue_of(evidence: &Evidence) -> Option<u64> {
    match evidence {
        Evidence::Tracked { issue, .. } | Evidence::Linked { issue, .. } => Some(*issue),
        Evidence::Corrected { correction } | Evidence::Claimed { correction } => correction.issue,
        _ => None,
    }
}

/// A ninja rule goes by its first output, and a googletest shard by the case that failed.
pub fn short_name(failure: &Failure) -> Cow<'_, str> {
    match (failure.kind, &failure.case) {
        (Kind::Test, Some(case)) => re!(r"(/[._]/[^/]+)/[0-9]+/[0-9]+$")
            .replace(&failure.name, |found: &regex::Captures| format!("{}/{case}", &found[1])),
        (Kind::Test | Kind::Step, _) => failure.name.as_str().into(),
        (Kind::Compile | Kind::Link | Kind::Build, _) => failure.name.split(' ').next().unwrap_or("").into(),
    }
}

pub fn outcome(failure: &Failure) -> &'static str {
    match (failure.kind, failure.class()) {
        (_, Some(Class::Timeout)) => "timed out",
        (Kind::Test, Some(Class::UnexpectedPass)) => "passed unexpectedly",
        (Kind::Test, Some(Class::Assertion)) => "hit an assertion",
        (Kind::Test, Some(Class::Sanitizer)) => "failed a sanitizer check",
        (Kind::Test | Kind::Step, _) => "failed",
        (Kind::Compile, _) => "failed to compile",
        (Kind::Link, _) => "failed to link",
        (Kind::Build, _) => "failed to build",
    }
}
