//! The files that a pull request's head changes, with those of the pull requests that it is stacked on.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::bot::{Later, Scope};
use crate::github::model::{Pull, State};
use crate::github::{self, Optional};
use crate::store::Tested;

/// A deeper stack counts as a list of files that is incomplete.
const PARENTS: usize = 5;
/// GitHub lists no more.
const LISTED_FILES: usize = 3000;

pub struct Change {
    pub tested: Tested,
    pub patches: BTreeMap<String, String>,
}

impl Change {
    pub async fn read(scope: &Scope<'_>, pull: &Pull) -> Result<Self> {
        let tested = Tested { head: Some(pull.head.sha.clone()), changed_files: Some(0), ..Tested::default() };
        let mut change = Self { tested, patches: BTreeMap::new() };
        change.add(scope, pull).await?;
        // GitHub lists the files of whatever the head is by now.
        if pull.issue.state == State::Open && scope.github().pull(pull.issue.number).await?.head.sha != pull.head.sha {
            return Err(Later::at(scope.now()));
        }
        let mut top = pull.clone();
        while is_stacked(&top) {
            let parent = scope.github().pull_from(&top.base.name).await.optional()?.flatten();
            let Some(parent) = parent.filter(|_| change.tested.parents.len() < PARENTS) else {
                change.tested.stacked = true;
                break;
            };
            top = scope.github().pull(parent).await?;
            change.tested.parents.push(parent);
            change.add(scope, &top).await?;
        }
        Ok(change)
    }

    async fn add(&mut self, scope: &Scope<'_>, pull: &Pull) -> Result<()> {
        let files = match scope.github().files(pull.issue.number).await.optional() {
            // The diff is too large for GitHub.
            Err(github::Error::Refused { status: http::StatusCode::UNPROCESSABLE_ENTITY, .. }) => None,
            other => other?,
        };
        let files = files.unwrap_or_default();
        let suspect = usize::from(files.is_empty() || files.len() >= LISTED_FILES);
        let unlisted = pull.changed_files.map_or(suspect, |count| count.saturating_sub(files.len()));
        let known = self.tested.files.len();
        for file in files {
            let is_new = !self.tested.files[..known].contains(&file.filename);
            // A file that two pull requests change has a whole patch only if both give theirs.
            match (file.patch, self.patches.remove(&file.filename)) {
                (Some(patch), None) if is_new => self.patches.insert(file.filename.clone(), patch),
                (Some(patch), Some(other)) => self.patches.insert(file.filename.clone(), format!("{patch}\n{other}")),
                _ => None,
            };
            self.tested.files.extend(is_new.then_some(file.filename).into_iter().chain(file.previous_filename));
        }
        let added = self.tested.files.len() - known + unlisted;
        self.tested.changed_files = self.tested.changed_files.map(|count| count + added);
        Ok(())
    }
}

/// Whether it is open against a branch that is neither the default one nor a release's.
fn is_stacked(pull: &Pull) -> bool {
    let default = pull.base.repo.as_ref().and_then(|repo| repo.default_branch.as_deref()).unwrap_or("main");
    let base = pull.base.name.as_str();
    !base.is_empty() && base != default && !base.starts_with("release/")
}
