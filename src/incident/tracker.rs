//! Which issue tracks a failure. No other module decides that; a verdict only asks whether the
//! issue also excuses.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};

use super::comments::with_comments;
use super::keys::{self, Key, key};
use super::likeness::{Likeness, family, is_distinctive, says_why, trouble_of, trouble_words};
use super::pin::{self, Pin};
use crate::impact::Site;
use crate::model::windows::{HINDSIGHT, MEMORY, RECENT_ISSUE};
use crate::model::{Agreement, Class, Identity, Issue, Kind, Symptom};
use crate::prose::issue::{IssueReading, Topic};
use crate::prose::mention::{self, Mention, Naming, Spot};
use crate::prose::systems::Systems;
use crate::prose::test_name;
use crate::text::re;

/// An issue, read.
pub struct Tracker<'a> {
    pub issue: &'a Issue,
    /// The issue's present or original text.
    body: &'a str,
    pub reading: IssueReading,
    pub pins: Vec<Pin>,
}

/// How an issue's text matches a failure.
#[derive(Clone, Copy)]
pub struct Fit {
    pub likeness: Likeness,
    pub agreement: Agreement,
    pub flaw: Option<Flaw>,
    /// It matches by an error alone, which any test can print.
    pub names_no_test: bool,
    /// It may be about something else altogether.
    is_doubtful: bool,
}

/// Why a match is not good enough to go by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// The same test, failing in another way.
    OtherSymptom,
    /// The issue is old and silent, or matches too loosely.
    Weak,
}

/// An issue that matches a failure at some time.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub tracker: &'a Tracker<'a>,
    pub fit: Fit,
    /// Its text matches, and it is too old or too vague to show that this is the same failure.
    pub is_stale: bool,
    /// A reader would want the link.
    pub is_worth_a_link: bool,
}

pub struct Trackers<'a> {
    all: Vec<Tracker<'a>>,
    by_key: HashMap<Key, Vec<usize>>,
}

impl<'a> Trackers<'a> {
    pub fn new(issues: &'a [Issue]) -> Self {
        let all: Vec<_> = issues.iter().map(Tracker::new).collect();
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for (at, tracker) in all.iter().enumerate() {
            keys_of_tracker(tracker)
                .into_iter()
                .for_each(|key| by_key.entry(key).or_default().push(at));
        }
        Self { all, by_key }
    }

    /// The issues that match a failure of that time, the best first. `seen_lately`: it has hit
    /// others too.
    pub fn candidates(
        &'a self,
        site: &Site,
        at: Timestamp,
        seen_lately: bool,
    ) -> Vec<Candidate<'a>> {
        let wanted = keys::of_trackers(site.source, site.failure);
        let positions: BTreeSet<_> =
            wanted.iter().filter_map(|key| self.by_key.get(key)).flatten().collect();
        let candidate = |tracker: &'a Tracker<'a>| {
            let fit = tracker.fit(site)?;
            let is_stale = tracker.is_stale(fit, site, at, seen_lately);
            let is_worth_a_link = tracker.is_worth_a_link(fit, site, at, seen_lately);
            Some(Candidate { tracker, fit, is_stale, is_worth_a_link })
        };
        let mut found: Vec<_> =
            positions.into_iter().filter_map(|&at| candidate(&self.all[at])).collect();
        found.sort_by_key(|candidate| {
            let issue = candidate.tracker.issue;
            let is_labelled = issue.labels.iter().any(|label| label == "infrastructure");
            let distance = issue.created_at.map(|opened| at.duration_since(opened).abs());
            (
                candidate.is_remote(at),
                !issue.is_open(),
                Reverse(candidate.fit.likeness),
                !is_labelled,
                distance,
                issue.number,
            )
        });
        found
    }
}

impl Candidate<'_> {
    /// Whether it is the issue of a failure that was first seen at that time: one that needs no
    /// other filed.
    pub fn tracks(&self, first_seen: Timestamp) -> bool {
        let issue = self.tracker.issue;
        let was_open = issue.is_open() || issue.closed_at.is_some_and(|closed| closed > first_seen);
        let is_sound = self.fit.flaw.is_none() && !self.is_stale;
        was_open && self.fit.flaw != Some(Flaw::OtherSymptom) && (is_sound || self.is_worth_a_link)
    }

    /// Whether it comes last among the links: it is about another error, a whole builder, or long
    /// ago.
    pub fn is_remote(&self, at: Timestamp) -> bool {
        let is_weak = self.is_stale || self.fit.flaw == Some(Flaw::Weak);
        let is_forgotten = is_weak && is_older_than(MEMORY, self.tracker.issue.created_at, at);
        is_forgotten
            || self.fit.flaw == Some(Flaw::OtherSymptom)
            || self.fit.likeness == Likeness::Builder
    }
}

fn is_within(span: SignedDuration, moment: Option<Timestamp>, at: Timestamp) -> bool {
    moment.is_some_and(|moment| at.duration_since(moment).abs() <= span)
}

fn is_older_than(span: SignedDuration, moment: Option<Timestamp>, at: Timestamp) -> bool {
    moment.is_some_and(|moment| at.duration_since(moment) > span)
}

impl<'a> Tracker<'a> {
    pub fn new(issue: &'a Issue) -> Self {
        Self::of_text(issue, &issue.title, &issue.body)
    }

    /// The issue as it read before it was edited, where that is known.
    pub fn original(issue: &'a Issue) -> Option<Self> {
        issue.original.as_ref().map(|text| Self::of_text(issue, &text.title, &text.body))
    }

    fn of_text(issue: &'a Issue, title: &str, body: &'a str) -> Self {
        Self {
            issue,
            body,
            reading: IssueReading::new(title, body, &issue.labels),
            pins: pin::read(body),
        }
    }

    pub fn names_builder(&self, site: &Site) -> bool {
        let twin = site.profile.twin(site.source);
        self.reading.builders.contains(&twin) || site.source.is_buildbot() && self.names_job(site)
    }

    /// Whether it names the builder, or else the premerge job, which every pull request runs.
    fn names_job(&self, site: &Site) -> bool {
        mention::builder_names(site.source).iter().any(|name| self.reading.builders.contains(name))
    }

    pub fn fit(&self, site: &Site) -> Option<Fit> {
        let pins = if self.issue.trusted { &self.pins[..] } else { &[] };
        let matching = pins.iter().filter(|pin| pin.matches(site.failure, site.source));
        if let Some(names_no_test) = matching.map(Pin::names_no_test).min() {
            return Some(Fit { names_no_test, ..Fit::new(Likeness::Pin, Agreement::Same) });
        }
        let fit = self.free_form(site)?;
        // A pin says exactly which failures its issue covers.
        Some(if pins.is_empty() { fit } else { Fit { flaw: Some(Flaw::OtherSymptom), ..fit } })
    }

    fn free_form(&self, site: &Site) -> Option<Fit> {
        if site.failure.is_test_of_another_tool() {
            return self.by_test_name(site);
        }
        let agreement = agreement(&self.reading, site.failure.symptom.as_ref());
        let ways = [
            Self::by_name,
            Self::by_symptom,
            Self::by_family,
            Self::by_trouble,
            Self::by_builder,
            Self::by_link,
        ];
        ways.iter()
            .filter_map(|way| way(self, site, agreement))
            .max_by_key(|fit| (fit.flaw.is_none(), fit.likeness))
    }

    fn by_name(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let (failure, key) = (site.failure, mention::key_of(site.failure)?);
        let mentions = self.reading.mentions.iter().filter(|mention| mention.key == key);
        // A command names its inputs whether or not they failed.
        let (is_said, naming) = mentions
            .filter_map(|mention| Some((mention.spot > Spot::Command, mention.names(site)?)))
            .max()?;
        let is_shard = matches!(failure.identity, Identity::Shard { .. });
        let flawed = |flaw| Fit {
            flaw: Some(flaw),
            is_doubtful: !is_said,
            ..Fit::new(Likeness::Name, agreement)
        };
        Some(match agreement {
            Agreement::Same if says_why(failure) || is_said && !is_shard => {
                Fit::new(Likeness::NameAndSymptom, agreement)
            }
            Agreement::Conflict => flawed(Flaw::OtherSymptom),
            _ if is_said && naming == Naming::Same && failure.kind == Kind::Test => {
                Fit::new(Likeness::Name, agreement)
            }
            _ => flawed(Flaw::Weak),
        })
    }

    fn by_test_name(&self, site: &Site) -> Option<Fit> {
        let is_sure = self
            .reading
            .tests
            .iter()
            .filter_map(|test| test.surely_means(&site.failure.name))
            .max()?;
        let agreement = test_name::agreement(self.body, site.failure.symptom.as_ref());
        let by_name = Fit::new(Likeness::Name, agreement);
        Some(match agreement {
            Agreement::Same => Fit::new(Likeness::NameAndSymptom, agreement),
            Agreement::Conflict => Fit { flaw: Some(Flaw::OtherSymptom), ..by_name },
            _ => Fit { flaw: (!is_sure).then_some(Flaw::Weak), ..by_name },
        })
    }

    fn by_symptom(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let is_ours = |symptom: &Symptom| {
            symptom.distinctive
                && Symptom::compare(Some(symptom), site.failure.symptom.as_ref()) == Agreement::Same
        };
        let quotes_it = is_distinctive(site.failure) && self.reading.symptoms.iter().any(is_ours);
        quotes_it.then(|| Fit { names_no_test: true, ..Fit::new(Likeness::Symptom, agreement) })
    }

    fn by_family(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let ours = family(site.failure)?;
        self.reading
            .families()
            .any(|theirs| theirs == ours)
            .then(|| Fit::new(Likeness::Family, agreement))
    }

    /// It quotes the same trouble, perhaps from another builder or target. Many causes end in the
    /// same words.
    fn by_trouble(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let ours = trouble_of(site.failure)?;
        let quotes_it =
            self.reading.symptoms.iter().filter_map(trouble_words).any(|theirs| theirs == ours);
        quotes_it.then(|| Fit {
            flaw: Some(Flaw::Weak),
            names_no_test: true,
            ..Fit::new(Likeness::Symptom, agreement)
        })
    }

    fn by_builder(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let failure = site.failure;
        if failure.kind == Kind::Test || !self.names_builder(site) && !self.names_job(site) {
            return None;
        }
        // An outage explains a step that died, and never an error in the code or an issue about
        // tests.
        let died = matches!(failure.class(), None | Some(Class::Tool | Class::Timeout));
        let says_nothing =
            failure.kind == Kind::Step && !says_why(failure) && agreement == Agreement::Unknown;
        let is_about_the_builder =
            self.reading.outage && !self.reading.mentions.iter().any(Mention::is_test);
        let is_outage =
            died && (agreement == Agreement::Same || says_nothing && is_about_the_builder);
        // A builder was green before the change. A premerge job that dies in silence may always be
        // the change's doing.
        let explains_it = is_outage
            && (site.source.is_buildbot() || agreement == Agreement::Same && says_why(failure));
        Some(Fit {
            flaw: (!explains_it).then_some(Flaw::Weak),
            is_doubtful: !is_outage,
            ..Fit::new(Likeness::Builder, agreement)
        })
    }

    fn by_link(&self, site: &Site, agreement: Agreement) -> Option<Fit> {
        let is_about_other_tests =
            site.failure.kind != Kind::Step && self.reading.mentions.iter().any(Mention::is_test);
        let links_the_build = self.reading.builds.contains(&mention::build_link(site.source)?);
        (links_the_build && !is_about_other_tests)
            .then(|| Fit { flaw: Some(Flaw::Weak), ..Fit::new(Likeness::Builder, agreement) })
    }

    fn is_stale(&self, fit: Fit, site: &Site, at: Timestamp, seen_lately: bool) -> bool {
        let (issue, reading) = (self.issue, &self.reading);
        let is_recent = is_within(RECENT_ISSUE, issue.created_at, at);
        // Activity after the failure may be about this very failure.
        let active_at = issue.updated_at.filter(|&updated| updated <= at).max(issue.created_at);
        let is_silent = is_older_than(MEMORY, active_at, at);
        let is_of_another_system = reading.systems.conflict(Systems::of(site.source));
        let still_applies = reading.flaky || is_recent || self.names_builder(site);
        match fit.likeness {
            Likeness::Pin => false,
            Likeness::NameAndSymptom if site.failure.class() != Some(Class::Crash) => {
                !(still_applies || reading.topic == Topic::Ci && !is_silent)
            }
            Likeness::NameAndSymptom | Likeness::Name => {
                is_of_another_system || is_silent && !seen_lately || !still_applies
            }
            Likeness::Symptom => reading.topic != Topic::Ci || !(reading.flaky || is_recent),
            Likeness::Family => is_of_another_system || !issue.is_open(),
            Likeness::Builder => {
                let recurs = fit.agreement == Agreement::Same
                    && (reading.flaky || says_why(site.failure))
                    && !is_silent;
                !recurs && !is_within(HINDSIGHT, issue.created_at, at)
            }
        }
    }

    fn is_worth_a_link(&self, fit: Fit, site: &Site, at: Timestamp, seen_lately: bool) -> bool {
        let (issue, reading) = (self.issue, &self.reading);
        let opened_within = |span| is_within(span, issue.created_at, at);
        let is_long_closed =
            !issue.is_open() && is_older_than(MEMORY, issue.closed_at.or(issue.created_at), at);
        let is_on_topic = match fit.likeness {
            Likeness::Pin | Likeness::NameAndSymptom => true,
            Likeness::Name => {
                let still_fails_in_ci =
                    reading.topic == Topic::Ci && fit.flaw.is_none() && seen_lately;
                let still_applies =
                    issue.is_open() && (self.names_builder(site) || still_fails_in_ci);
                let is_fresh =
                    opened_within(RECENT_ISSUE) || opened_within(MEMORY) && fit.flaw.is_none();
                reading.flaky || still_applies || is_fresh
            }
            Likeness::Symptom => {
                reading.flaky || reading.topic == Topic::Ci && opened_within(MEMORY)
            }
            Likeness::Family => !reading.systems.conflict(Systems::of(site.source)),
            Likeness::Builder => {
                opened_within(HINDSIGHT) || fit.agreement == Agreement::Same && reading.flaky
            }
        };
        is_on_topic && !fit.is_doubtful && !is_long_closed
    }
}

impl Fit {
    fn new(likeness: Likeness, agreement: Agreement) -> Self {
        Self { likeness, agreement, flaw: None, names_no_test: false, is_doubtful: false }
    }
}

fn agreement(reading: &IssueReading, ours: Option<&Symptom>) -> Agreement {
    let quoted = reading.symptoms.iter().map(|theirs| Symptom::compare(ours, Some(theirs))).max();
    match ours.filter(|_| reading.hangs) {
        Some(ours) if ours.class == Class::Timeout => Agreement::Same,
        // A test may keep its own time, and then ends in an error.
        Some(ours) if re!(r"time[sd]? ?out").is_match(&ours.text) => {
            quoted.unwrap_or(Agreement::Unknown)
        }
        Some(_) => quoted.unwrap_or(Agreement::Conflict),
        None => quoted.unwrap_or(Agreement::Unknown),
    }
}

/// The keys of an issue's present text, of its original one and of its comments.
pub fn keys_of_issue(issue: &Issue) -> BTreeSet<Key> {
    let original = Tracker::original(issue);
    let accounts = with_comments(std::slice::from_ref(issue));
    original
        .into_iter()
        .chain(accounts.iter().map(Tracker::new))
        .flat_map(|tracker| keys_of_tracker(&tracker))
        .collect()
}

fn keys_of_tracker(tracker: &Tracker) -> BTreeSet<Key> {
    let reading = &tracker.reading;
    let names = reading.mentions.iter().map(|mention| key("name", &mention.key));
    let names = names.chain(reading.tests.iter().map(|test| key("test", &test.own)));
    let builders =
        reading.builders.iter().chain(&reading.builds).map(|builder| key("builder", builder));
    let distinctive = reading.symptoms.iter().filter(|symptom| symptom.distinctive);
    let symptoms = distinctive.map(|symptom| key("symptom", &symptom.text));
    let families = reading.families().map(|family| key("family", &family));
    let pins = tracker.pins.iter().map(|pin| key("pin", pin.key()));
    let troubles =
        reading.symptoms.iter().filter_map(trouble_words).map(|words| key("trouble", &words));
    names.chain(builders).chain(symptoms).chain(troubles).chain(families).chain(pins).collect()
}
