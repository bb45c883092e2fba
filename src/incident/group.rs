//! Sorts all occurrences of one failure into incidents, and says what kind each is.

use std::collections::{BTreeSet, HashSet};

use super::chance::Background;
use super::culprit::cause_of;
use super::episode::Episode;
use super::index::{Hit, Index};
use super::likeness::{Nature, nature};
use super::outage::{known_trouble, outages};
use super::streak::{Cure, Streak, streaks};
use super::{Cause, Incident, IncidentId, IncidentKind, keys};
use crate::impact::{self, Site};
use crate::model::windows::{
    IMPLAUSIBLE_CHANCE, LONGEST_UNSEEN_BREAK, RUNS_TO_PROVE, SEVERAL_AUTHORS,
};
use crate::model::{Kind, Run};

/// All incidents of the failure at `site`, given the runs that have it. Each belongs to exactly
/// one.
///
/// Replies, pages and issues all take their incidents from here.
pub fn incidents<'a>(index: &Index<'a>, site: &Site, hits: &[Hit<'a>]) -> Vec<Incident<'a>> {
    let episodes = episodes(index, streaks(index, site, hits));
    let background = Background::of(episodes.iter().flat_map(|episode| &episode.streaks));
    let unaided = unaided_starts(&episodes);
    let (mut incidents, mut rest) = (Vec::new(), Vec::new());
    for episode in episodes {
        let comes_and_goes = || comes_and_goes(&episode, &unaided);
        if is_break(index, site, &episode, &background, comes_and_goes) {
            let cause = cause_of(index, site, &episode, comes_and_goes());
            incidents.push(a_break(episode, cause));
        } else {
            rest.push(episode);
        }
    }

    let mut on_pulls = Vec::new();
    for &hit in hits.iter().filter(|hit| !hit.run.is_on_main() && hit.likeness().is_some()) {
        match incidents.iter_mut().rfind(|it| it.episodes[0].covers(index, hit.run)) {
            Some(incident) => incident.on_pulls.push(hit),
            None => on_pulls.push(hit),
        }
    }
    incidents.extend(break_while_main_is_idle(index, &mut on_pulls));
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
            let passed_before = |pass: &Run| pass.ended_at < first.first().started_at;
            let was_good_before = match streak.good_until(index) {
                Some(good) if good == began => streak.last_pass.is_some_and(passed_before),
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

/// The first run of each streak that ended with no fix.
fn unaided_starts<'a>(episodes: &[Episode<'a>]) -> Vec<&'a Run> {
    let streaks = episodes.iter().flat_map(|episode| &episode.streaks);
    streaks.filter(|streak| streak.went_away_by_itself()).map(Streak::first).collect()
}

/// Whether it has come and gone by itself at any other time.
fn comes_and_goes(episode: &Episode, unaided: &[&Run]) -> bool {
    unaided.iter().any(|start| !episode.has(start.id))
}

fn is_break(
    index: &Index,
    site: &Site,
    episode: &Episode,
    background: &Background,
    comes_and_goes: impl Fn() -> bool,
) -> bool {
    let runs = episode.failed().count();
    let is_long = runs >= RUNS_TO_PROVE;
    let was_reverted = runs > 1 && episode.revert().is_some();
    match nature(site.failure) {
        Nature::Deterministic => {
            let passed_on_same_tree = episode.streaks.iter().any(Streak::ended_on_same_tree);
            let has_ended = episode.streaks.iter().any(|streak| streak.cure().is_some());
            is_long || !passed_on_same_tree && (runs > 1 || has_ended)
        }
        // A sick machine stays red too, but it takes no other builder with it and strikes any
        // target.
        Nature::MayBeMachine => {
            let targets = BTreeSet::from_iter(episode.failed().map(|hit| hit.failure.label()));
            let is_stuck_on_a_target = site.failure.kind != Kind::Step && is_long;
            let looks_like_code = was_reverted || episode.streaks.len() > 1 || is_stuck_on_a_target;
            let went_away_by_itself = episode.streaks.iter().all(Streak::went_away_by_itself);
            let has_changed_package = episode.failed().any(|hit| !hit.failure.packages.is_empty());
            targets.len() == 1
                && known_trouble(site).is_none()
                && (has_changed_package || looks_like_code && !went_away_by_itself)
        }
        Nature::MayFlake => {
            let is_beyond_chance = || {
                let own = HashSet::<_>::from_iter(episode.failed().map(|hit| hit.run.id));
                let began = episode.streaks[0].first().started_at;
                let odds = background.odds(index, began, |run| !own.contains(&run.id));
                odds.of_streaks(runs) < IMPLAUSIBLE_CHANCE
            };
            was_reverted && !comes_and_goes() || is_long && is_beyond_chance()
        }
    }
}

fn a_break<'a>(episode: Episode<'a>, cause: Option<Cause<'a>>) -> Incident<'a> {
    let first = episode.streaks[0].first();
    // Tests that turn red together are one incident, so the failure is no part of the id.
    let id = IncidentId::of(&["break", first.main_commit().unwrap_or(&first.id.0.to_string())]);
    Incident { episodes: vec![episode], cause, ..Incident::new(id, IncidentKind::Break) }
}

/// Takes out the failures of a new release that main has not met, if several authors have.
fn break_while_main_is_idle<'a>(
    index: &Index<'a>,
    on_pulls: &mut Vec<Hit<'a>>,
) -> Option<Incident<'a>> {
    let author_if_struck = |hit: &Hit| {
        let pull = &index.history.pulls.get(&hit.run.id)?.pull;
        let is_struck = impact::unasked(pull, hit.failure).next().is_some();
        is_struck.then(|| pull.author.to_ascii_lowercase())
    };
    let latest = on_pulls.iter().rfind(|hit| author_if_struck(hit).is_some()).copied()?;
    let is_victim = |hit: &Hit| {
        let is_recent = latest.run.ended_at.duration_since(hit.run.ended_at) < LONGEST_UNSEEN_BREAK;
        is_recent && author_if_struck(hit).is_some()
    };
    let victims = on_pulls.iter().filter(|hit| is_victim(hit));
    if victims.filter_map(author_if_struck).collect::<HashSet<_>>().len() < SEVERAL_AUTHORS {
        return None;
    }
    let package = latest.failure.packages.first()?;
    let id = IncidentId::of(&["release", &package.name, &package.to]);
    let on_pulls = on_pulls.extract_if(.., |hit| is_victim(hit)).collect();
    Some(Incident {
        on_pulls,
        cause: Some(Cause::Outside),
        ..Incident::new(id, IncidentKind::Break)
    })
}

fn flake_or_unknown<'a>(
    index: &Index<'a>,
    site: &Site,
    episodes: Vec<Episode<'a>>,
    on_pulls: Vec<Hit<'a>>,
) -> Incident<'a> {
    let mut streaks = episodes.iter().flat_map(|episode| &episode.streaks);
    // One pass after a commit that could be the fix proves nothing. That it keeps coming back does.
    let was_seen_to_end = |episode: &&Episode| {
        episode.revert().is_none()
            && episode.streaks.iter().any(|it| matches!(it.cure(), Some(Cure::Perhaps)))
    };
    let keeps_coming_back = episodes.iter().filter(was_seen_to_end).count() >= RUNS_TO_PROVE;
    let passed_on_same_tree = on_pulls.iter().any(|hit| index.passed_on_same_tree(hit));
    let is_flake =
        streaks.any(Streak::went_away_by_itself) || keeps_coming_back || passed_on_same_tree;
    let kind = if is_flake { IncidentKind::Flake } else { IncidentKind::Unknown };
    let id = IncidentId::of(&["failure", &keys::cause(site.failure).0.to_string()]);
    Incident { episodes, on_pulls, ..Incident::new(id, kind) }
}
