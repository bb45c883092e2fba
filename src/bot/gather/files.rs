//! The files that a pull request's commit changes, with those of the pull requests that it is
//! stacked on, and the branch that they all build on.
//!
//! A list that could not be read is not stored, so it is asked for again and clears nothing
//! meanwhile.

use anyhow::Result;

use crate::github::Optional;
use crate::github::model::{File, Pull, State};
use crate::queue::Later;
use crate::scope::Scope;
use crate::store::ChangedFiles;

/// A deeper stack counts as a list of files that is incomplete.
const PARENTS: usize = 5;
/// GitHub lists no more of a pull request's files, and of a comparison's.
const LISTED_FILES: usize = 3000;
const COMPARED_FILES: usize = 300;

impl Scope<'_> {
    /// The files of the present head. `None` if GitHub does not give them all.
    pub(super) async fn head_files(&self, pull: &Pull) -> Result<Option<ChangedFiles>> {
        let mut changed = ChangedFiles { changed_files: Some(0), ..ChangedFiles::default() };
        if !self.add_files(&mut changed, pull).await? {
            return Ok(None);
        }
        // GitHub lists the files of whatever the head is by now.
        if pull.issue.state == State::Open
            && self.github().pull(pull.issue.number).await?.head.sha != pull.head.sha
        {
            return Err(Later::at(self.now()));
        }
        changed.target = self.line_of(&pull.base.name);
        let mut top = pull.clone();
        while let Some(branch) = self.line_of(&top.base.name) {
            let is_watched = self.store().is_line(self.repo.id, &branch).await?;
            let is_release = branch.starts_with("release/");
            let mut parents = Vec::new();
            if !is_watched && !is_release {
                parents.extend(
                    self.github()
                        .pulls_from(&self.repo.name, &branch)
                        .await
                        .optional()?
                        .into_iter()
                        .flatten(),
                );
            }
            let Some(parent) = parents.iter().find(|parent| parent.issue.state == State::Open)
            else {
                // A branch that nobody proposes and CI does not test is the lower part of a stack.
                if is_watched || self.take_runs_of_branch(&branch).await? || is_release {
                    self.store().add_line(self.repo.id, &branch).await?;
                    changed.line = Some(branch);
                }
                changed.stacked = changed.line.is_none();
                break;
            };
            if changed.parents.len() >= PARENTS {
                changed.stacked = true;
                break;
            }
            top = self.github().pull(parent.issue.number).await?;
            changed.parents.push(top.issue.number);
            if !self.add_files(&mut changed, &top).await? {
                return Ok(None);
            }
        }
        Ok(Some(changed))
    }

    /// The files of a commit that is no longer the head, against the base that it was tested on.
    pub(super) async fn earlier_files(
        &self,
        pull: &Pull,
        base: Option<&str>,
        head: &str,
    ) -> Result<Option<ChangedFiles>> {
        let compared =
            self.github().compare(base.unwrap_or(&pull.base.sha), head).await.best_effort()?;
        let Some(files) = compared.map(|it| it.files).filter(|files| !files.is_empty()) else {
            return Ok(None);
        };
        let mut changed = ChangedFiles {
            changed_files: Some(0),
            stacked: !pull.base.name.is_empty() && !self.is_watched_branch(&pull.base.name).await?,
            ..ChangedFiles::default()
        };
        let unlisted = usize::from(files.len() >= COMPARED_FILES);
        add(&mut changed, files, unlisted);
        Ok(Some(changed))
    }

    /// Returns whether GitHub gave all the files that it can.
    async fn add_files(&self, changed: &mut ChangedFiles, pull: &Pull) -> Result<bool> {
        let files = match self.github().files(pull.issue.number).await.optional() {
            Err(crate::github::Error::Refused {
                status: http::StatusCode::UNPROCESSABLE_ENTITY,
                ..
            }) => None,
            other => other?,
        };
        let Some(files) = files else { return Ok(false) };
        let is_at_the_limit = files.len() >= LISTED_FILES;
        let unlisted = pull
            .changed_files
            .map_or(usize::from(is_at_the_limit), |count| count.saturating_sub(files.len()));
        let is_whole = is_at_the_limit
            || unlisted == 0 && (!files.is_empty() || pull.changed_files == Some(0));
        add(changed, files, unlisted);
        Ok(is_whole)
    }
}

fn add(changed: &mut ChangedFiles, files: Vec<File>, unlisted: usize) {
    let known = changed.files.len();
    for file in files {
        let is_new = !changed.files[..known].contains(&file.filename);
        // A file that two pull requests change has a whole patch only if both give theirs.
        match (file.patch, changed.patches.remove(&file.filename)) {
            (Some(patch), None) if is_new => changed.patches.insert(file.filename.clone(), patch),
            (Some(patch), Some(other)) => {
                changed.patches.insert(file.filename.clone(), format!("{patch}\n{other}"))
            }
            _ => None,
        };
        changed
            .files
            .extend(is_new.then_some(file.filename).into_iter().chain(file.previous_filename));
    }
    let added = changed.files.len() - known + unlisted;
    changed.changed_files = changed.changed_files.map(|count| count + added);
}
