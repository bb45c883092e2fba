//! Which workflow a run belongs to. A run's own name may be a title, and two workflows may share a
//! name, so only the workflow's id tells.

use anyhow::Result;
use jiff::SignedDuration;

use crate::clock::{days, hours};
use crate::github::Optional;
use crate::github::model::{Workflow, WorkflowRun};
use crate::scope::Scope;
use crate::store::{Cursor, StoredWorkflow};
use crate::text::file_name;

/// How long the list of workflows is kept, and how long once a run's name has differed from it.
const KEPT: SignedDuration = days(1);
const KEPT_IN_DOUBT: SignedDuration = hours(1);

/// Runs, each renamed to the label of its workflow.
#[derive(Default)]
pub struct Identified {
    pub judged: Vec<WorkflowRun>,
    pub others: Vec<WorkflowRun>,
}

impl Scope<'_> {
    /// Sorts runs into those that are judged and the others.
    pub async fn identify(&self, runs: Vec<WorkflowRun>) -> Result<Identified> {
        let mut identified = Identified::default();
        if runs.is_empty() {
            return Ok(identified);
        }
        if runs.iter().flat_map(|run| &run.repository).any(|of| of.id != self.repo.id) {
            self.check_name().await?;
        }
        let mut workflows = self.workflows(&runs).await?;
        for mut run in runs {
            let mut name = run.name.clone();
            if let Some(known) = workflows.iter().find(|known| Some(known.id) == run.workflow_id) {
                (name, run.name) = (known.name.clone(), known.label.clone());
            } else if let Some(id) = run.workflow_id {
                // GitHub does not list it, so the first name that we see stays its name.
                let label = name.clone();
                let new = StoredWorkflow { id, name: name.clone(), label, is_listed: false };
                self.store().save_workflow(self.repo.id, &new).await?;
                workflows.push(new);
            }
            match self.settings.judges(&name) {
                true => identified.judged.push(run),
                false => identified.others.push(run),
            }
        }
        Ok(identified)
    }

    /// Whether a run can be of a workflow that is judged, going by the store alone.
    pub async fn may_judge(&self, run: &WorkflowRun) -> Result<bool> {
        let workflows = self.store().workflows(self.repo.id).await?;
        let known = workflows.iter().find(|known| Some(known.id) == run.workflow_id);
        Ok(self.settings.judges(&run.name) || known.is_none_or(|it| self.settings.judges(&it.name)))
    }

    /// Whether a workflow that should be judged is not there. It may have been renamed, and any of
    /// the others may be it.
    pub(super) async fn lacks_a_workflow(&self) -> Result<bool> {
        let listed = self.store().listed_workflows(self.repo.id).await?;
        Ok(!self.settings.missing_workflows(&listed).is_empty())
    }

    /// All known workflows. They are listed anew if that is long ago, or if `runs` cast doubt on
    /// them.
    pub(super) async fn workflows(&self, runs: &[WorkflowRun]) -> Result<Vec<StoredWorkflow>> {
        let (store, repo) = (self.store(), self.repo.id);
        let known = store.workflows(repo).await?;
        let known_of = |run: &WorkflowRun| known.iter().find(|it| Some(it.id) == run.workflow_id);
        let has_new_workflow =
            runs.iter().any(|run| run.workflow_id.is_some() && known_of(run).is_none());
        let has_other_name =
            runs.iter().any(|run| known_of(run).is_some_and(|it| it.name != run.name));
        let kept = if has_other_name { KEPT_IN_DOUBT } else { KEPT };
        let listed_at = store.cursor(repo, Cursor::Workflows).await?;
        if !has_new_workflow && listed_at.is_some_and(|at| self.now() < at + kept) {
            return Ok(known);
        }
        let listed = match self.github().workflows().await.unless_forbidden() {
            Err(error) if error.is_trouble() && !has_new_workflow => return Ok(known),
            other => other?.unwrap_or_default(),
        };
        let mut changed = labelled(&listed, &known);
        changed.retain(|workflow| !known.contains(workflow));
        if !changed.is_empty() {
            self.check_name().await?;
        }
        for workflow in &changed {
            store.save_workflow(repo, workflow).await?;
        }
        store.move_cursors(repo, &[(Cursor::Workflows, self.now())]).await?;
        store.workflows(repo).await
    }
}

/// Of namesakes, the one that has had the plain name keeps it, or else the oldest gets it. The
/// others add the name of their file. A workflow whose file was renamed thus inherits its history.
fn labelled(listed: &[Workflow], known: &[StoredWorkflow]) -> Vec<StoredWorkflow> {
    let has_plain_name =
        |it: &Workflow| known.iter().any(|old| old.id == it.id && old.label == it.name);
    let label = |workflow: &Workflow| {
        let namesakes = listed.iter().filter(|other| other.name == workflow.name);
        let first = namesakes.min_by_key(|other| (!has_plain_name(other), other.id));
        let label = match first.is_some_and(|first| first.id == workflow.id) {
            true => workflow.name.clone(),
            false => format!("{} ({})", workflow.name, file_name(&workflow.path)),
        };
        StoredWorkflow { id: workflow.id, name: workflow.name.clone(), label, is_listed: true }
    };
    let gone = known.iter().filter(|old| listed.iter().all(|it| it.id != old.id));
    let gone = gone.map(|old| StoredWorkflow { is_listed: false, ..old.clone() });
    listed.iter().map(label).chain(gone).collect()
}
