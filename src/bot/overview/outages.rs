//! Joins the outages of several jobs that are one event, such as a package server that was down.

use jiff::SignedDuration;

use crate::clock::hours;
use crate::incident::summary::Summary;
use crate::incident::{IncidentId, IncidentKind};
use crate::model::mask;

/// Jobs of one run fail up to this long after each other.
const SPREAD: SignedDuration = hours(1);

/// One incident, or several that are shown as one.
pub struct Joined {
    pub summary: Summary,
    pub ids: Vec<IncidentId>,
}

/// A joined outage has the id of its earliest part.
pub fn join(mut incidents: Vec<Summary>) -> Vec<Joined> {
    incidents.sort_by_key(|incident| (incident.first_seen, incident.id));
    let (outages, others): (Vec<_>, Vec<_>) =
        incidents.into_iter().partition(|incident| incident.kind == IncidentKind::Outage);
    let alone = |summary: Summary| Joined { ids: vec![summary.id], summary };
    let mut joined: Vec<Joined> = Vec::new();
    for outage in outages {
        match joined.iter_mut().find(|earlier| is_same_event(&earlier.summary, &outage)) {
            Some(earlier) => {
                earlier.ids.push(outage.id);
                let runs_on_main = earlier.summary.runs_on_main + outage.runs_on_main;
                earlier.summary.merge(outage);
                earlier.summary.runs_on_main = runs_on_main;
            }
            None => joined.push(alone(outage)),
        }
    }
    joined.extend(others.into_iter().map(alone));
    joined
}

fn is_same_event(earlier: &Summary, later: &Summary) -> bool {
    // Buildbot's workers are separate machines, each with an owner who must mend it.
    let are_separate_machines =
        || later.latest.source.is_buildbot() && earlier.workers.is_disjoint(&later.workers);
    let has_same_trouble = || match (&earlier.trouble, &later.trouble) {
        (None, None) => mask(earlier.error()) == mask(later.error()),
        (one, other) => one == other,
    };
    later.first_seen <= earlier.last_seen + SPREAD && !are_separate_machines() && has_same_trouble()
}
