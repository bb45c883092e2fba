//! What other reports say of a failure: seen elsewhere, broken on main, again, or only here.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::change::Change;
use super::decide::{Support, last_word};
use super::keys::{self, Key};
use super::likeness::{Match, Systems, compare, is_deterministic, is_distinctive, is_telling};
use super::reverts::references;
use super::site::Site;
use super::timeline::{BREAK, FRESH, Timeline};
use super::{Discount, Evidence, Likeness, Sighting, Witness, near, touch};
use crate::profile::Profile;
use crate::report::Source;

/// How many witnesses a reply names.
const NAMED: usize = 3;
/// How many authors it takes where a few could agree by chance.
const SEVERAL: usize = 3;
/// How many of one report's failures are compared under one key. A crash can fail thousands of tests alike.
const PER_KEY: usize = 4;

pub struct History<'a> {
    profile: &'a Profile,
    change: &'a Change<'a>,
    timeline: Timeline,
    entries: Vec<Entry<'a>>,
    /// Positions of a sighting and of its failure.
    by_key: HashMap<Key, Vec<(usize, usize)>>,
}

struct Entry<'a> {
    seen: &'a Sighting,
    kinship: OnceCell<Kinship>,
    change: OnceCell<Change<'a>>,
    blamed: RefCell<HashMap<usize, bool>>,
}

/// What another report's pull request is to this one.
#[derive(Clone, Copy, PartialEq)]
enum Kinship {
    Own,
    EarlierLanding,
    Tainted(Discount),
    Stranger,
}

/// A sighting of the failure.
#[derive(Clone, Copy)]
struct Hit<'a> {
    entry: &'a Entry<'a>,
    failure: usize,
    likeness: Likeness,
}

/// All that the history says of one failure.
#[derive(Default)]
pub struct Testimony {
    pub support: Support,
    pub again: Option<Evidence>,
    pub only_here: Option<Evidence>,
    /// Someone else had it before.
    pub seen_before: bool,
    /// A build on main that failed the same way after the merge.
    pub recurred: Option<u64>,
}

impl<'a> History<'a> {
    pub fn new(history: &'a [Sighting], change: &'a Change<'a>, timeline: Timeline, profile: &'a Profile) -> Self {
        let mut by_key: HashMap<_, Vec<(usize, usize)>> = HashMap::new();
        for (at, seen) in history.iter().enumerate() {
            for (position, failure) in seen.report.failures.iter().enumerate() {
                for key in keys::of_failure(failure) {
                    let known = by_key.entry(key).or_default();
                    if known.iter().rev().take_while(|(sighting, _)| *sighting == at).count() < PER_KEY {
                        known.push((at, position));
                    }
                }
            }
        }
        let entry =
            |seen| Entry { seen, kinship: OnceCell::new(), change: OnceCell::new(), blamed: RefCell::default() };
        Self { profile, change, timeline, entries: history.iter().map(entry).collect(), by_key }
    }

    pub fn testify(&'a self, site: &Site, diff_is_clear: &dyn Fn() -> bool) -> Testimony {
        let (hits, other_symptom) = self.hits(site);
        let (kin, hits): (Vec<_>, Vec<_>) = hits.into_iter().partition(|hit| hit.likeness == Likeness::Family);
        let with = |kinship| hits.iter().copied().filter(move |hit| self.kinship(hit.entry) == kinship);
        let landing = with(Kinship::EarlierLanding).next();
        let landed = landing.and_then(|hit| hit.seen().pull_request.merged_at.or(hit.seen().at));

        let (mut sound, mut suspects, mut discounted) = (Vec::new(), Vec::new(), Vec::new());
        for hit in hits.iter().copied().filter(|hit| self.is_in_memory(hit)) {
            match self.kinship(hit.entry) {
                Kinship::Own | Kinship::EarlierLanding => {}
                Kinship::Tainted(why) => discounted.push((hit, why)),
                Kinship::Stranger if landed.is_some() && hit.seen().at >= landed => {
                    discounted.push((hit, Discount::MayContainThis))
                }
                Kinship::Stranger if self.is_suspect(hit, &hits) => suspects.push(hit),
                Kinship::Stranger => sound.push(hit),
            }
        }
        let seen_before = sound.iter().chain(&suspects).any(|hit| !self.timeline.is_after_report(hit.seen().at));
        let alone = sound.is_empty() && suspects.is_empty();

        let mut support = match suspects.iter().find(|hit| self.broke_main(hit, site)) {
            Some(&culprit) => broken_on_main(culprit, site),
            None => self.weigh(&without_victims(sound, &suspects), site),
        };
        if !support.excuses() {
            support.absorb(self.weigh_family(&kin, site, diff_is_clear));
        }
        if support.evidence.is_empty() {
            let suspects = suspects.iter().map(|&hit| (hit, Discount::Suspect));
            let other_symptom = other_symptom.map(|hit| (hit, Discount::OtherSymptom));
            // The earliest, so that the reply stays the same as more come in.
            let first =
                suspects.chain(discounted.iter().copied()).chain(other_symptom).min_by_key(|(hit, _)| hit.seen().at);
            support.evidence.extend(first.map(|(hit, why)| Evidence::Discounted { witness: hit.witness(), why }));
        }
        Testimony {
            support,
            again: landing.map(|hit| Evidence::Again { landing: hit.witness() }),
            only_here: only_here(site, with(Kinship::Own)).filter(|_| alone),
            seen_before,
            recurred: discounted.iter().find_map(|(hit, _)| self.recurrence(hit, site)),
        }
    }

    /// The best match in each sighting, the earliest first, and a recent sighting of the test failing otherwise.
    fn hits(&'a self, site: &Site) -> (Vec<Hit<'a>>, Option<Hit<'a>>) {
        let mut best = BTreeMap::new();
        for &(at, position) in keys::of_failure(site.failure).iter().filter_map(|key| self.by_key.get(key)).flatten() {
            let seen = self.entries[at].seen;
            if let Some(found) = compare(site.failure, &seen.report.failures[position]) {
                let known = best.entry((seen.at, seen.pull_request.number, at)).or_insert((found, position));
                *known = (found, position).max(*known);
            }
        }
        let (mut hits, mut other_symptom) = (Vec::new(), None);
        for ((_, _, at), (found, failure)) in best {
            let hit = Hit { entry: &self.entries[at], failure, likeness: Likeness::Name };
            match found {
                Match::Alike(likeness) => hits.push(Hit { likeness, ..hit }),
                Match::OtherSymptom if self.is_in_memory(&hit) && self.kinship(hit.entry) == Kinship::Stranger => {
                    other_symptom = Some(hit)
                }
                Match::OtherSymptom => {}
            }
        }
        (hits, other_symptom)
    }

    fn is_in_memory(&self, hit: &Hit) -> bool {
        !self.timeline.is_forgotten(hit.seen().at) && !self.timeline.is_past_hindsight(hit.seen().at)
    }

    fn kinship(&self, entry: &Entry) -> Kinship {
        *entry.kinship.get_or_init(|| {
            let (ours, theirs) = (self.change.pull, &*entry.seen.pull_request);
            let told_apart = match ours.number.zip(theirs.number) {
                Some((ours, theirs)) if ours == theirs => return Kinship::Own,
                Some(_) => true,
                None => !ours.author.is_empty() && !theirs.author.is_empty(),
            };
            let names_us = |number| {
                theirs.parents.contains(&number)
                    || [&theirs.title, &theirs.body].iter().any(|text| references(text).contains(&number))
            };
            let same_change = self.change.is_landing_of(theirs);
            let may_contain = !told_apart
                || same_change
                || !self.timeline.before_merge(entry.seen.at)
                || theirs.stacked
                || ours.number.is_some_and(names_us)
                || theirs.number.is_some_and(|number| ours.parents.contains(&number))
                || self.change.overlaps(&theirs.files);
            if same_change && was_merged_as_tested(entry.seen) && !self.timeline.is_after_report(entry.seen.at) {
                Kinship::EarlierLanding
            } else if may_contain {
                Kinship::Tainted(Discount::MayContainThis)
            } else if self.change.is_by(&theirs.author) {
                Kinship::Tainted(Discount::SameAuthor)
            } else {
                Kinship::Stranger
            }
        })
    }

    /// Whether the other pull request may have caused the failure there.
    fn is_suspect(&self, hit: Hit<'a>, all: &[Hit]) -> bool {
        let (seen, failure) = (hit.seen(), &hit.seen().report.failures[hit.failure]);
        if let Some(word) = last_word(&seen.corrections, failure) {
            return word.related;
        }
        let on_another_builder = |other: &Hit| {
            let (other, source) = (other.seen(), &seen.report.source);
            let same_pull =
                other.pull_request.number.is_some() && other.pull_request.number == seen.pull_request.number;
            same_pull
                && other.report.source.after_merge()
                && source.after_merge()
                && other.report.source.builder() != source.builder()
        };
        let blamed = || {
            let change = hit.entry.change.get_or_init(|| Change::new(&seen.pull_request, self.profile));
            let site = Site::new(self.profile, &seen.report.source, failure);
            touch::touches(change, &site).or_else(|| near::near(change, &site)).is_some()
        };
        seen.pull_request.reverted_at.is_some()
            || all.iter().any(on_another_builder)
            || *hit.entry.blamed.borrow_mut().entry(hit.failure).or_insert_with(blamed)
    }

    /// Whether the tested base held a pull request that is to blame for the failure.
    fn broke_main(&self, hit: &Hit, site: &Site) -> bool {
        let (seen, pull) = (hit.seen(), &hit.seen().pull_request);
        let merged = pull.merged_at.or(seen.at.filter(|_| seen.report.source.after_merge()));
        let Some((merged, base)) = merged.zip(self.timeline.base) else { return false };
        let in_base = merged <= base
            && base.duration_since(merged) <= BREAK
            && pull.reverted_at.is_none_or(|reverted| reverted > base);
        let by_symptom = hit.likeness >= Likeness::Symptom && is_telling(site.failure);
        // Buildbot reports only a builder that was green just before, so there a name is not enough.
        let by_name =
            !site.source.after_merge() && !Systems::of(site.source).conflict(Systems::of(&seen.report.source));
        in_base && was_merged_as_tested(seen) && !self.change.is_reland && (by_symptom || by_name)
    }

    fn weigh(&self, hits: &[Hit], site: &Site) -> Support {
        let comparable = |hit: &&Hit| {
            hit.likeness > Likeness::Name || !Systems::of(site.source).conflict(Systems::of(&hit.seen().report.source))
        };
        let hits: Vec<_> = hits.iter().filter(comparable).copied().collect();
        let Some(likeness) = hits.iter().map(|hit| hit.likeness).max() else { return Support::default() };
        let proven = hits.iter().any(Hit::is_proven);
        let fresh = hits.iter().any(|hit| self.is_fresh(hit));
        let (count, span) = (authors(&hits), span(&hits));
        let told = likeness >= Likeness::Symptom && is_telling(site.failure);
        let trusted = proven || count >= 2 || hits.iter().any(|hit| was_merged_as_tested(hit.seen()));
        // What fails every time, or on any test, has been fixed unless it was seen just now or keeps coming.
        let passing = is_deterministic(site.failure) || likeness == Likeness::Symptom;
        let over = passing && !(count >= SEVERAL && span > BREAK) || count >= 2 && span <= BREAK && !told;
        let of_our_area = |hit: &Hit| self.change.shares_an_area(&hit.seen().pull_request.files);
        let thin = !proven
            && (!fresh && over
                || likeness == Likeness::Name && is_distinctive(site.failure) && count < 2
                || !told && count < 2 && hits.iter().all(of_our_area)
                || self.change.is_reland && span <= FRESH);
        if !trusted || thin {
            let why = if trusted { Discount::Weak } else { Discount::Alone };
            return Support {
                evidence: vec![Evidence::Discounted { witness: hits[0].witness(), why }],
                doubt: true,
                ..Support::default()
            };
        }
        let alike: Vec<_> = hits
            .iter()
            .copied()
            .filter(|hit| hit.likeness == likeness && !self.timeline.is_after_report(hit.seen().at))
            .collect();
        let (proven, fresh, two) =
            (alike.iter().any(Hit::is_proven), alike.iter().any(|hit| self.is_fresh(hit)), authors(&alike) >= 2);
        let merged = alike.iter().any(|hit| was_merged_as_tested(hit.seen()));
        let firm = told
            && if likeness == Likeness::Symptom { proven || fresh && two } else { proven || two || fresh && merged };
        Support {
            evidence: vec![Evidence::SeenElsewhere { witnesses: self.nearest(&hits), likeness }],
            firm,
            ..Support::default()
        }
    }

    fn weigh_family(&self, kin: &[Hit<'a>], site: &Site, diff_is_clear: &dyn Fn() -> bool) -> Support {
        let same_platform = |source: &Source| Systems::of(source) == Systems::of(site.source);
        let sound = |hit: &Hit<'a>| {
            let stranger = self.is_in_memory(hit) && self.kinship(hit.entry) == Kinship::Stranger;
            stranger && same_platform(&hit.seen().report.source) && !self.is_suspect(*hit, kin)
        };
        // Many changes forget a library, and are then fixed. Only a link that failed and passed unchanged wanders.
        let wandering =
            |hit: &Hit| hit.is_proven() || !hit.seen().report.source.after_merge() && was_merged_as_tested(hit.seen());
        let hits: Vec<_> = kin.iter().copied().filter(wandering).filter(sound).collect();
        if authors(&hits) < SEVERAL {
            return Support::default();
        }
        let evidence = match diff_is_clear() {
            true => Evidence::SeenElsewhere { witnesses: self.nearest(&hits), likeness: Likeness::Family },
            false => Evidence::Discounted { witness: hits[0].witness(), why: Discount::DiffNotClear },
        };
        Support { evidence: vec![evidence], family: true, ..Support::default() }
    }

    /// Whether it was seen on much the same main as this pull request was tested on.
    fn is_fresh(&self, hit: &Hit) -> bool {
        let near_base =
            hit.seen().at.zip(self.timeline.base).is_some_and(|(at, base)| base.duration_since(at).abs() <= BREAK);
        near_base || self.timeline.is_within(BREAK, hit.seen().at)
    }

    /// One witness for each pull request, preferring those from before the report, which do not change.
    fn nearest(&self, hits: &[Hit]) -> Vec<Witness> {
        let mut hits = hits.to_vec();
        hits.sort_by_key(|hit| {
            (self.timeline.is_after_report(hit.seen().at), self.timeline.age(hit.seen().at).map(|age| age.abs()))
        });
        let mut named = BTreeSet::new();
        hits.iter().filter(|hit| named.insert(hit.seen().pull_request.number)).take(NAMED).map(Hit::witness).collect()
    }

    fn recurrence(&self, hit: &Hit, site: &Site) -> Option<u64> {
        let Source::Buildbot { builder, build } = &hit.seen().report.source else { return None };
        build
            .as_ref()
            .filter(|_| *builder == site.source.builder() && self.timeline.is_after_report(hit.seen().at))
            .map(|build| build.number)
    }
}

impl<'a> Hit<'a> {
    fn seen(&self) -> &'a Sighting {
        self.entry.seen
    }

    fn cleared_by(&self) -> Option<&'a str> {
        let word = last_word(&self.seen().corrections, &self.seen().report.failures[self.failure]);
        word.filter(|word| !word.related).map(|word| word.by.as_str())
    }

    /// Whether the other pull request is known to be innocent.
    fn is_proven(&self) -> bool {
        self.seen().passed_on_rerun || self.cleared_by().is_some()
    }

    fn witness(&self) -> Witness {
        let seen = self.seen();
        Witness {
            pull_request: seen.pull_request.number,
            comment_id: seen.comment_id,
            at: seen.at,
            builder: seen.report.source.builder(),
            passed_on_rerun: seen.passed_on_rerun,
            cleared_by: self.cleared_by().map(str::to_owned),
        }
    }
}

/// Whether the code that failed is code that reviewers let in.
fn was_merged_as_tested(seen: &Sighting) -> bool {
    seen.report.source.after_merge() || seen.pull_request.merged_at.is_some() && !seen.pull_request.pushed_since
}

fn broken_on_main(culprit: Hit, site: &Site) -> Support {
    let reverted = culprit.seen().pull_request.reverted_at.is_some();
    let evidence = Evidence::BrokenOnMain { began_with: culprit.witness(), reverted, likeness: culprit.likeness };
    let firm = culprit.likeness == Likeness::NameAndSymptom && is_telling(site.failure);
    Support { evidence: vec![evidence], firm, ..Support::default() }
}

/// When a failure began with a merged suspect, those who had it in the next days met that break, and no flake.
fn without_victims<'a>(mut hits: Vec<Hit<'a>>, suspects: &[Hit]) -> Vec<Hit<'a>> {
    let began = suspects.iter().find(|hit| was_merged_as_tested(hit.seen())).and_then(|hit| hit.seen().at);
    if let Some(began) = began.filter(|&began| hits.first().is_some_and(|first| first.seen().at >= Some(began))) {
        hits.retain(|hit| hit.is_proven() || hit.seen().at.is_some_and(|at| at.duration_since(began) > BREAK));
    }
    hits
}

fn authors(hits: &[Hit]) -> usize {
    let named =
        hits.iter().map(|hit| hit.seen().pull_request.author.to_ascii_lowercase()).filter(|author| !author.is_empty());
    named.collect::<BTreeSet<_>>().len()
}

fn span(hits: &[Hit]) -> jiff::SignedDuration {
    let times: Vec<Timestamp> = hits.iter().filter_map(|hit| hit.seen().at).collect();
    times.last().zip(times.first()).map(|(last, first)| last.duration_since(*first)).unwrap_or_default()
}

fn only_here<'a>(site: &Site, own: impl Iterator<Item = Hit<'a>>) -> Option<Evidence> {
    let current = own.map(|hit| hit.seen()).filter(|seen| {
        seen.report.source.after_merge() == site.source.after_merge()
            && !seen.pull_request.pushed_since
            && !seen.passed_on_rerun
    });
    let builders: BTreeSet<_> =
        current.map(|seen| seen.report.source.builder()).chain([site.source.builder()]).collect();
    (builders.len() >= 2).then(|| Evidence::OnlyHere { builders: builders.into_iter().collect() })
}
