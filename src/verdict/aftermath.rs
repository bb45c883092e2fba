//! What has become of a failure on main since. It decides nothing, and keeps a reply's next step true.

use super::evidence::Evidence;
use super::finding::Finding;
use super::subject::Subject;
use crate::incident::summary::Fixed;
use crate::incident::{Episode, IncidentKind};

/// How main recovered from the failure, if it has not failed that way since. One red build is too little to call a
/// break, and its author still should not be asked for a fix that has landed.
pub fn recovery(subject: &Subject, findings: &[Finding]) -> Option<Fixed> {
    let on_main = findings.iter().find_map(|finding| match &finding.evidence {
        Evidence::FailsOnMain { run, .. } => Some(run),
        _ => None,
    });
    let is_the_one = |episode: &&Episode| match on_main {
        Some(cited) => {
            episode.failed().any(|hit| hit.run.source == cited.source && hit.run.job == cited.job)
        }
        None => episode.has(subject.run().id),
    };
    let (incident, episode) =
        subject.incidents.iter().find_map(|it| Some((it, it.episodes.iter().find(is_the_one)?)))?;
    let mut fixed = Fixed::of_break(subject.index, episode)?;
    // Without a break, the commit that the builder passed with may have nothing to do with it.
    fixed.by.take_if(|_| incident.kind != IncidentKind::Break && !fixed.is_revert);
    incident.on_main().all(|hit| hit.run.ended_at <= fixed.green.at).then_some(fixed)
}
