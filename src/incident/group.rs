//! Sorts all occurrences of one failure into incidents, and says what kind each is.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;

use super::episode::Episode;
use super::frequency::Frequency;
use super::index::{Hit, Index};
use super::keys;
use super::likeness::{Nature, nature};
use super::streak::{Cure, End, Streak, streaks};
use super::{Incident, IncidentId, IncidentKind};
use crate::impact::{self, Change, Site};
use crate::model::windows::{OUTAGE_GAP, PLAUSIBLE_CHANCE, RUNS_TO_PROVE, UNCOUNTED_RATE};
use crate::model::{Commit, History, Kind, Pull, Run};

/// All incidents of the failure at `site`. Each run that had the same failure belongs to exactly one.
///
/// Replies, pages and issues all take their incidents from here.
pub fn incidents<'a>(index: &Index<'a>, site: &Site) -> Vec<Incident<'a>> {
    let hits = &index.hits(site.failure);
    let episodes = episodes(index, streaks(index, site, hits));
    let background = Background::of(index, &episodes);
    let (breaks, rest): (Vec<_>, Vec<_>) =
        episodes.into_iter().partition(|episode| is_break(site, episode, &background));
    let mut incidents: Vec<_> =
        breaks.into_iter().map(|episode| a_break(index, site, episode, &background)).collect();

    let coverages: Vec<_> =
        incidents.iter().map(|incident| incident.episodes[0].coverage(index)).collect();
    let mut on_pulls = Vec::new();
    for &hit in hits.iter().filter(|hit| !hit.run.is_on_main() && hit.likeness().is_some()) {
        let (base, builder) = (index.history.position(hit.run), index.on_main(&hit.run.source));
        match coverages.iter().rposition(|coverage| coverage.includes(base, &builder)) {
            Some(place) => incidents[place].on_pulls.push(hit),
            None => on_pulls.push(hit),
        }
    }
    if nature(site.failure) == Nature::MayBeMachine {
        incidents.extend(outages(index, site, rest, on_pulls));
    } else if !rest.is_empty() || !on_pulls.is_empty() {
        incidents.push(flake_or_unknown(index, site, rest, on_pulls));
    }
    incidents
}

/// `streaks` are in the order of their first failure's place on main.
fn episodes<'a>(index: &Index<'a>, streaks: Vec<Streak<'a>>) -> Vec<Episode<'a>> {
    let mut episodes: Vec<Episode> = Vec::new();
    for streak in streaks {
        let could_share_a_cause = |episode: &&mut Episode| {
            let first = &episode.streaks[0];
            let began = index.history.position(first.first());
            let was_good_before = match streak.good_until(index) {
                Some(good) => good < began,
                // With no pass to go by, it is enough that the two overlap.
                None => first
                    .good_from(index)
                    .is_none_or(|good| index.history.position(streak.first()) < good),
            };
            was_good_before && episode.streaks.iter().all(|other| other.builder != streak.builder)
        };
        match episodes.last_mut().filter(could_share_a_cause) {
            Some(episode) => episode.streaks.push(streak),
            None => episodes.push(Episode { streaks: vec![streak] }),
        }
    }
    episodes
}

/// How often the failure comes and goes by itself.
struct Background<'a> {
    history: &'a History,
    /// By builder, the first run of each streak that ended with no fix.
    unaided: BTreeMap<String, Vec<&'a Run>>,
    frequency: Frequency,
}

impl<'a> Background<'a> {
    fn of(index: &Index<'a>, episodes: &[Episode<'a>]) -> Self {
        let streaks = || episodes.iter().flat_map(|episode| &episode.streaks);
        let mut unaided: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for streak in streaks().filter(|streak| streak.went_away_by_itself()) {
            unaided.entry(streak.builder.clone()).or_default().push(streak.first());
        }
        Self { history: index.history, unaided, frequency: Frequency::of(streaks()) }
    }

    /// The other times that it came and went on a streak's builder.
    fn apart_from(&self, streak: &Streak) -> impl Iterator<Item = &'a Run> {
        let starts = self.unaided.get(&streak.builder).into_iter().flatten().copied();
        starts.filter(|start| start.id != streak.first().id)
    }

    /// Whether it has come and gone on the episode's builders at any other time, however long ago.
    fn comes_and_goes(&self, episode: &Episode) -> bool {
        episode.streaks.iter().any(|streak| self.apart_from(streak).next().is_some())
    }

    /// The highest rate on the episode's builders, apart from the episode itself.
    fn rate(&self, episode: &Episode) -> f64 {
        let rate = |streak: &Streak| match self.history.run_counts.get(&streak.builder) {
            Some(count) => {
                let failed = self.apart_from(streak).filter(|start| count.includes(start)).count();
                failed as f64 / count.runs.max(1) as f64
            }
            None => self.apart_from(streak).next().map_or(0.0, |_| UNCOUNTED_RATE),
        };
        episode.streaks.iter().map(rate).fold(0.0, f64::max).min(1.0)
    }
}

fn is_break(site: &Site, episode: &Episode, background: &Background) -> bool {
    let runs = episode.failed().count();
    let went_away_by_itself = episode.streaks.iter().all(Streak::went_away_by_itself);
    let was_reverted = episode.revert().is_some();
    let is_on_several_builders = episode.streaks.len() > 1;
    match nature(site.failure) {
        Nature::Deterministic => {
            let passed_on_same_commit = episode.streaks.iter().any(|streak| match streak.end {
                End::Passed { run, .. } => {
                    run.main_commit().is_some() && run.main_commit() == streak.last().main_commit()
                }
                _ => false,
            });
            let has_ended = episode.streaks.iter().any(|streak| streak.cure().is_some());
            !passed_on_same_commit && (runs > 1 || has_ended)
        }
        // A sick machine stays red too, but it takes no other builder with it and strikes any target.
        Nature::MayBeMachine => {
            let targets: BTreeSet<_> = episode.failed().map(|hit| hit.failure.label()).collect();
            let is_one_target = targets.len() == 1;
            let is_stuck_on_a_target = site.failure.kind != Kind::Step && runs >= RUNS_TO_PROVE;
            let looks_like_code =
                was_reverted && runs > 1 || is_on_several_builders || is_stuck_on_a_target;
            is_one_target
                && known_trouble(site).is_none()
                && !went_away_by_itself
                && looks_like_code
        }
        Nature::MayFlake => {
            let comes_and_goes = || background.comes_and_goes(episode);
            let chance = || {
                background
                    .rate(episode)
                    .max(background.frequency.around(episode))
                    .powi(runs as i32 - 1)
            };
            let flake_explains_it =
                || comes_and_goes() && (went_away_by_itself || chance() >= PLAUSIBLE_CHANCE);
            let is_long = runs >= RUNS_TO_PROVE;
            runs > 1 && was_reverted && !comes_and_goes() || is_long && !flake_explains_it()
        }
    }
}

fn a_break<'a>(
    index: &Index<'a>,
    site: &Site,
    episode: Episode<'a>,
    background: &Background,
) -> Incident<'a> {
    let first = episode.streaks[0].first();
    // Reach is a matter of the builder that failed, which need not be the one that is being judged.
    let site = Site::new(index.profile, &first.source, site.failure);
    let can_reach = |commit: &&'a Commit| {
        index.change(commit).is_none_or(|change| impact::out_of_reach(change, &site).is_none())
    };
    let suspects: Option<Vec<_>> =
        episode.range().map(|range| range.into_iter().filter(can_reach).collect());
    let comes_and_goes = background.comes_and_goes(&episode);
    // A builder that was not seen to turn red may have been red for long.
    let seen_to_begin = episode.streaks.iter().filter(|streak| streak.good_until(index).is_some());
    let is_proved = seen_to_begin.map(|streak| streak.failed.len()).sum::<usize>() >= RUNS_TO_PROVE
        && !comes_and_goes;
    let culprit = match (episode.revert(), suspects.as_deref()) {
        (Some((_, reverted)), _) => Some(reverted),
        (None, Some(&[only])) if is_proved => Some(only),
        _ => None,
    };
    // Tests that turn red together are one incident, so the failure is no part of the id.
    let id = IncidentId::of(&["break", first.main_commit().unwrap_or(&first.id.0.to_string())]);
    Incident {
        id,
        kind: IncidentKind::Break,
        episodes: vec![episode],
        on_pulls: Vec::new(),
        culprit,
    }
}

fn flake_or_unknown<'a>(
    index: &Index<'a>,
    site: &Site,
    episodes: Vec<Episode<'a>>,
    on_pulls: Vec<Hit<'a>>,
) -> Incident<'a> {
    let streaks = || episodes.iter().flat_map(|episode| &episode.streaks);
    // One pass after a commit that could be the fix proves nothing. That it keeps coming back does.
    let was_seen_to_end = |episode: &&Episode| {
        episode.revert().is_none()
            && episode.streaks.iter().any(|it| matches!(it.cure(), Some(Cure::Perhaps)))
    };
    let keeps_coming_back = episodes.iter().filter(was_seen_to_end).count() >= RUNS_TO_PROVE;
    let passed_on_same_tree = on_pulls.iter().any(|hit| index.passed_on_same_tree(hit));
    let is_flake =
        streaks().any(Streak::went_away_by_itself) || keeps_coming_back || passed_on_same_tree;
    let kind = if is_flake { IncidentKind::Flake } else { IncidentKind::Unknown };
    let id = IncidentId::of(&["failure", &keys::cause(site.failure).0.to_string()]);
    Incident { id, kind, episodes, on_pulls, culprit: None }
}

/// One incident for each spell of the error on each builder, a premerge job and its twin counting as one.
fn outages<'a>(
    index: &Index<'a>,
    site: &Site,
    episodes: Vec<Episode<'a>>,
    on_pulls: Vec<Hit<'a>>,
) -> Vec<Incident<'a>> {
    enum Part<'a> {
        Main(Streak<'a>),
        Pull(Hit<'a>),
    }
    let streaks = episodes.into_iter().flat_map(|episode| episode.streaks);
    let streaks = streaks.map(|streak| (streak.first(), streak.last(), Part::Main(streak)));
    let mut parts: Vec<_> = streaks
        .chain(on_pulls.into_iter().map(|hit| (hit.run, hit.run, Part::Pull(hit))))
        .collect();
    parts.sort_by_cached_key(|(first, ..)| {
        (index.on_main(&first.source), first.started_at, first.id)
    });

    let mut incidents: Vec<Incident> = Vec::new();
    let mut latest: Option<(String, Timestamp)> = None;
    for (first, last, part) in parts {
        let builder = index.on_main(&first.source);
        let goes_on = latest
            .filter(|(known, until)| *known == builder && first.started_at < *until + OUTAGE_GAP);
        if goes_on.is_none() {
            let cause = keys::cause(site.failure).0.to_string();
            let id = IncidentId::of(&["outage", &cause, &builder, &first.started_at.to_string()]);
            let (episodes, on_pulls) = Default::default();
            incidents.push(Incident {
                id,
                kind: IncidentKind::Unknown,
                episodes,
                on_pulls,
                culprit: None,
            });
        }
        latest =
            Some((builder, goes_on.map_or(last.ended_at, |(_, until)| until.max(last.ended_at))));
        if let Some(incident) = incidents.last_mut() {
            match part {
                Part::Main(streak) => incident.episodes.push(Episode { streaks: vec![streak] }),
                Part::Pull(hit) => incident.on_pulls.push(hit),
            }
        }
    }
    for incident in incidents.iter_mut().filter(|incident| strikes_unlike_changes(site, incident)) {
        incident.kind = IncidentKind::Outage;
    }
    incidents
}

/// Many authors make the same mistake, so pull requests alone show an outage only with an error that we know.
fn strikes_unlike_changes(site: &Site, incident: &Incident) -> bool {
    let trees: HashSet<_> =
        incident.hits().map(|hit| (hit.run.pull, hit.run.main_commit(), hit.run.head())).collect();
    let was_observed_on_main = incident.on_main().any(|hit| hit.run.reported.is_none());
    trees.len() > 1 && (was_observed_on_main || known_trouble(site).is_some())
}

/// The profile's words for what is wrong with the machine, whatever change it was building.
pub fn known_trouble(site: &Site) -> Option<String> {
    let trouble = impact::machine_trouble(&Change::new(&Pull::default(), site.profile), site)?;
    (!trouble.is_hint).then_some(trouble.phrase)
}
