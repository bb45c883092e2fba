//! Tracked: an issue about this failure, which came before the change could have caused it.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::change::Change;
use super::decide::Support;
use super::issue_text::{IssueReading, Topic};
use super::keys::{self, Key};
use super::likeness::{Systems, family, is_distinctive, is_telling};
use super::mention::{self, Mention, Naming, Spot};
use super::reverts::references;
use super::site::Site;
use super::timeline::{FRESH, HINDSIGHT, MEMORY, Timeline};
use super::{Discount, Evidence, Issue, IssueState, Likeness};
use crate::report::{Agreement, Class, Identity, Kind, Symptom};
use crate::text::re;

/// How many issues one failure is linked to.
const LINKS: usize = 3;

pub struct Trackers<'a> {
    change: &'a Change<'a>,
    timeline: Timeline,
    entries: Vec<Entry<'a>>,
    by_key: HashMap<Key, Vec<usize>>,
    /// The issues that the pull request says it fixes.
    fixes: Vec<u64>,
}

struct Entry<'a> {
    issue: &'a Issue,
    reading: IssueReading,
    original: OnceCell<Option<IssueReading>>,
    reference: OnceCell<Reference>,
}

/// What an issue says of this pull request or of an earlier landing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reference {
    None,
    Mentions,
    Blames,
}

/// What else is known of the failure.
pub struct Circumstances<'a> {
    pub touched: bool,
    pub seen_lately: bool,
    pub diff_is_clear: &'a dyn Fn() -> bool,
}

/// An issue that matches.
#[derive(Clone, Copy)]
pub struct Fit {
    likeness: Likeness,
    agreement: Agreement,
    /// Why it cannot count, whenever it was written.
    flaw: Option<Discount>,
    /// It may be about something else, so it is linked only if it names the pull request.
    doubtful: bool,
}

impl<'a> Trackers<'a> {
    pub fn new(issues: &'a [Issue], change: &'a Change<'a>, timeline: Timeline) -> Self {
        let read = |issue: &'a Issue| IssueReading::new(&issue.title, &issue.body, &issue.labels);
        let entry =
            |issue| Entry { issue, reading: read(issue), original: OnceCell::new(), reference: OnceCell::new() };
        let entries: Vec<_> = issues.iter().map(entry).collect();
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for (at, entry) in entries.iter().enumerate() {
            keys::of_issue(&entry.reading).into_iter().for_each(|key| by_key.entry(key).or_default().push(at));
        }
        let claim = re!(r"(?i)(?-u:\b)(?:fix|clos|resolv|address|part of|towards|work ?around|re-?enabl|deflak)[^\n]*");
        let claims = claim.find_iter(&change.pull.body).map(|found| found.as_str()).chain([change.pull.title.as_str()]);
        Self { change, timeline, entries, by_key, fixes: claims.flat_map(references).collect() }
    }

    /// The issues about a failure, the best first.
    pub fn about(&self, site: &Site, known: &Circumstances) -> Support {
        let wanted = keys::issue_wanted(site.source, site.failure);
        let candidates: BTreeSet<_> = wanted.iter().filter_map(|key| self.by_key.get(key)).flatten().collect();
        let mut found: Vec<_> = (candidates.into_iter().map(|&at| &self.entries[at]))
            .filter_map(|entry| {
                let fit = fit(&entry.reading, entry.issue.trusted, site)?;
                let discount = self.discount(entry, fit, site, known);
                (discount.is_none() || self.is_worth_a_link(entry, fit, site, known)).then_some((entry, fit, discount))
            })
            .collect();
        found.sort_by_key(|&(entry, fit, discount)| {
            let distance = self.timeline.age(entry.issue.created_at).map(|age| age.abs());
            let named = self.reference(entry) != Reference::None;
            let stale = discount == Some(Discount::Weak) && self.timeline.is_forgotten(entry.issue.created_at);
            let remote =
                !named && (stale || fit.flaw == Some(Discount::OtherSymptom) || fit.likeness == Likeness::Builder);
            let closed = entry.issue.state == IssueState::Closed;
            let labelled = entry.issue.labels.iter().any(|label| label == "infrastructure");
            (discount.is_some(), remote, closed, !named, Reverse(fit.likeness), !labelled, distance, entry.issue.number)
        });

        let mut support = Support::default();
        for (position, (entry, fit, discount)) in found.into_iter().enumerate() {
            let (issue, open) = (entry.issue.number, entry.issue.state == IssueState::Open);
            let earlier = !self.timeline.is_since_report(entry.issue.created_at);
            support.family |=
                fit.likeness == Likeness::Family && discount.is_none_or(|why| why == Discount::DiffNotClear);
            support.firm |= discount.is_none() && earlier && is_firm(&entry.reading, fit, site);
            support.doubt |= fit.flaw.is_none()
                && matches!(discount, Some(Discount::Weak | Discount::ClosedBefore))
                && entry.reading.flaky;
            if position < LINKS {
                support.evidence.push(match discount {
                    None => Evidence::Tracked { issue, open, likeness: fit.likeness },
                    Some(why) => Evidence::Linked { issue, open, why },
                });
            }
        }
        support
    }

    fn discount(&self, entry: &Entry, fit: Fit, site: &Site, known: &Circumstances) -> Option<Discount> {
        let (issue, pull) = (entry.issue, self.change.pull);
        let tolerated = if fit.likeness == Likeness::Pin { Reference::Mentions } else { Reference::None };
        let written_before =
            issue.edited_at.or(issue.created_at).zip(pull.created_at).is_some_and(|(written, opened)| written < opened);
        let closed_later = issue.closed_at.zip(self.timeline.base).is_some_and(|(closed, base)| closed > base);
        let discounts = [
            (Discount::BlamesThis, self.reference(entry) > tolerated),
            (Discount::FixedByThis, self.fixes.contains(&issue.number)),
            (Discount::SameAuthor, self.change.is_by(&issue.author) && !written_before),
            (Discount::TooLate, !self.was_in_time(entry, fit, site)),
            (Discount::ClosedBefore, issue.state == IssueState::Closed && !closed_later),
            (fit.flaw.unwrap_or(Discount::Weak), fit.flaw.is_some() || self.is_weak(entry, fit, site, known)),
            (Discount::Alone, self.may_be_about_this_run(entry, fit, site)),
            (Discount::DiffNotClear, fit.likeness == Likeness::Family && !(known.diff_is_clear)()),
        ];
        discounts.into_iter().find(|(_, applies)| *applies).map(|(discount, _)| discount)
    }

    fn reference(&self, entry: &Entry) -> Reference {
        *entry.reference.get_or_init(|| {
            let landings =
                self.change.references.iter().filter(|&&number| self.change.is_reland && number != entry.issue.number);
            let ours: Vec<_> = self.change.pull.number.iter().chain(landings).collect();
            let blame =
                re!(r"(?i)caus|broke|break|since|introduc|after|bisect|regress|revert|culprit|due to|bega?n|start");
            let lines = entry.issue.body.lines().chain([entry.issue.title.as_str()]);
            let naming = lines.filter(|text| references(text).iter().any(|number| ours.contains(&number)));
            naming
                .map(|text| if blame.is_match(text) { Reference::Blames } else { Reference::Mentions })
                .max()
                .unwrap_or(Reference::None)
        })
    }

    /// Whether the text that matches was there before the merge, and soon enough after the report.
    fn was_in_time(&self, entry: &Entry, now: Fit, site: &Site) -> bool {
        let issue = entry.issue;
        let in_time = |moment| self.timeline.before_merge(moment) && !self.timeline.is_past_hindsight(moment);
        let matched_before_edit = || {
            let read = || issue.original.as_ref().map(|text| IssueReading::new(&text.title, &text.body, &issue.labels));
            let original = entry.original.get_or_init(read).as_ref();
            original.is_some_and(|original| {
                let then = fit(original, issue.trusted, site);
                original.flaky >= entry.reading.flaky
                    && then.is_some_and(|then| then.flaw.is_none() && then.likeness >= now.likeness)
            })
        };
        in_time(issue.created_at) && (issue.edited_at.is_none() || in_time(issue.edited_at) || matched_before_edit())
    }

    /// Whether all that the issue has seen may be this pull request's own failure, whoever wrote it down.
    fn may_be_about_this_run(&self, entry: &Entry, fit: Fit, site: &Site) -> bool {
        let (issue, reading) = (entry.issue, &entry.reading);
        let older = issue.created_at.zip(self.change.pull.created_at).is_some_and(|(issue, pull)| issue < pull);
        // The builder was green until this change, so a test that premerge fails every time was not broken on main.
        let of_premerge = site.source.after_merge() && !reading.flaky && !older;
        // Without our number, a pull request that it names may be this one.
        let widespread = reading.widespread && self.change.pull.number.is_some();
        let independent = fit.likeness == Likeness::Pin || widespread || names_builder(reading, site);
        !independent && (of_premerge || self.timeline.is_since_report(issue.created_at))
    }

    fn is_weak(&self, entry: &Entry, fit: Fit, site: &Site, known: &Circumstances) -> bool {
        let (issue, reading) = (entry.issue, &entry.reading);
        let fresh = self.timeline.is_within(FRESH, issue.created_at);
        // Activity after the report may be about this very failure.
        let updated = issue.updated_at.filter(|&updated| !self.timeline.is_after_report(Some(updated)));
        let silent = self.timeline.is_forgotten(issue.created_at.max(updated));
        let on_this_builder = names_builder(reading, site);
        let elsewhere = reading.systems.conflict(Systems::of(site.source));
        // The issue may well be about the first landing, whether or not it says so.
        if self.change.is_reland && !reading.flaky && fit.likeness != Likeness::Pin {
            return true;
        }
        match fit.likeness {
            Likeness::Pin => false,
            Likeness::NameAndSymptom if site.failure.class() != Some(Class::Crash) => {
                !(reading.flaky || fresh || on_this_builder || reading.topic == Topic::Ci && !silent)
            }
            Likeness::NameAndSymptom | Likeness::Name => {
                elsewhere || silent && !known.seen_lately || !(reading.flaky || fresh || on_this_builder)
            }
            Likeness::Symptom => reading.topic != Topic::Ci || !(reading.flaky || fresh),
            Likeness::Family => elsewhere || issue.state == IssueState::Closed,
            Likeness::Builder => {
                let recurring =
                    fit.agreement == Agreement::Same && (reading.flaky || is_telling(site.failure)) && !silent;
                !recurring && !self.timeline.is_within(HINDSIGHT, issue.created_at)
            }
        }
    }

    fn is_worth_a_link(&self, entry: &Entry, fit: Fit, site: &Site, known: &Circumstances) -> bool {
        let (issue, reading) = (entry.issue, &entry.reading);
        let lately = |span| self.timeline.at.is_none() || self.timeline.is_within(span, issue.created_at);
        if self.reference(entry) != Reference::None || self.fixes.contains(&issue.number) {
            return true;
        }
        let same_symptom = fit.agreement == Agreement::Same && is_telling(site.failure);
        let long_closed =
            issue.state == IssueState::Closed && self.timeline.is_forgotten(issue.closed_at.or(issue.created_at));
        let on_topic = match fit.likeness {
            Likeness::Pin | Likeness::NameAndSymptom => true,
            Likeness::Name => reading.flaky || lately(FRESH) || lately(MEMORY) && fit.flaw.is_none(),
            Likeness::Symptom => reading.topic == Topic::Ci && lately(MEMORY) || reading.flaky,
            Likeness::Family => !reading.systems.conflict(Systems::of(site.source)),
            Likeness::Builder => lately(HINDSIGHT) || fit.agreement == Agreement::Same && reading.flaky,
        };
        on_topic && !fit.doubtful && !long_closed && (!known.touched || same_symptom)
    }
}

/// Whether it shows that this very symptom is older than the change.
fn is_firm(reading: &IssueReading, fit: Fit, site: &Site) -> bool {
    let by_symptom = fit.likeness == Likeness::NameAndSymptom || fit.likeness == Likeness::Symptom && reading.flaky;
    fit.likeness == Likeness::Pin || by_symptom && is_telling(site.failure)
}

fn names_builder(reading: &IssueReading, site: &Site) -> bool {
    mention::builder_names(site.source).iter().any(|name| reading.builders.contains(name))
}

pub fn fit(reading: &IssueReading, trusted: bool, site: &Site) -> Option<Fit> {
    let pins = if trusted { &reading.pins[..] } else { &[] };
    if pins.iter().any(|pin| pin.matches(site.failure, site.source)) {
        return Some(Fit { likeness: Likeness::Pin, agreement: Agreement::Same, flaw: None, doubtful: false });
    }
    let fit = free_form(reading, site)?;
    // A pin says exactly which failures its issue covers.
    Some(if pins.is_empty() { fit } else { Fit { flaw: Some(Discount::OtherSymptom), ..fit } })
}

fn free_form(reading: &IssueReading, site: &Site) -> Option<Fit> {
    let failure = site.failure;
    let agreement = agreement(reading, failure.symptom.as_ref());
    let same = agreement == Agreement::Same;
    let fit = |likeness| Fit { likeness, agreement, flaw: None, doubtful: false };
    let is_shard = matches!(failure.identity, Identity::Shard { .. });
    let key = mention::key_of(failure);
    let mentions = reading.mentions.iter().filter(|mention| Some(&mention.key) == key.as_ref());
    let named = mentions.filter_map(|mention| Some((mention.spot > Spot::Command, mention.names(site)?))).max();
    let by_name = named.map(|(said, naming)| match agreement {
        Agreement::Same if is_telling(failure) || said && !is_shard => fit(Likeness::NameAndSymptom),
        Agreement::Conflict => Fit { flaw: Some(Discount::OtherSymptom), doubtful: !said, ..fit(Likeness::Name) },
        _ if said && naming == Naming::Same && failure.kind == Kind::Test => fit(Likeness::Name),
        _ => Fit { flaw: Some(Discount::Weak), doubtful: !said, ..fit(Likeness::Name) },
    });
    let distinctive = same
        && is_distinctive(failure)
        && reading.symptoms.iter().any(|symptom| {
            symptom.distinctive && Symptom::compare(Some(symptom), failure.symptom.as_ref()) == Agreement::Same
        });
    let by_symptom = distinctive.then(|| fit(Likeness::Symptom));
    let by_family =
        family(failure).filter(|ours| reading.families().any(|theirs| theirs == *ours)).map(|_| fit(Likeness::Family));
    let by_builder = (failure.kind != Kind::Test && names_builder(reading, site)).then(|| {
        // An outage explains a step that died, and never an error in the code or an issue about tests.
        let died = matches!(failure.class(), None | Some(Class::Tool | Class::Timeout));
        let says_nothing = failure.kind == Kind::Step && !is_telling(failure) && agreement == Agreement::Unknown;
        let about_builder = reading.outage && !reading.mentions.iter().any(Mention::is_test);
        let outage = died && (same || says_nothing && about_builder);
        Fit { flaw: (!outage).then_some(Discount::Weak), doubtful: !outage, ..fit(Likeness::Builder) }
    });
    let of_other_tests = failure.kind != Kind::Step && reading.mentions.iter().any(Mention::is_test);
    let by_link = mention::build_link(site.source)
        .filter(|link| reading.builds.contains(link) && !of_other_tests)
        .map(|_| Fit { flaw: Some(Discount::Weak), ..fit(Likeness::Builder) });
    [by_name, by_symptom, by_family, by_builder, by_link]
        .into_iter()
        .flatten()
        .max_by_key(|fit| (fit.flaw.is_none(), fit.likeness))
}

fn agreement(reading: &IssueReading, ours: Option<&Symptom>) -> Agreement {
    let quoted = reading.symptoms.iter().map(|theirs| Symptom::compare(ours, Some(theirs))).max();
    match ours.filter(|_| reading.hangs) {
        Some(ours) if ours.class == Class::Timeout => Agreement::Same,
        // A test may keep its own time, and then ends in an error.
        Some(ours) if re!(r"time[sd]? ?out").is_match(&ours.text) => quoted.unwrap_or(Agreement::Unknown),
        Some(_) => quoted.unwrap_or(Agreement::Conflict),
        None => quoted.unwrap_or(Agreement::Unknown),
    }
}
