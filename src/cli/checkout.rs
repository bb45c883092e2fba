//! What `alibi check` learns from the git checkout that it is run in. Only the names in a remote's
//! address are used: calls go to the configured server.

use std::process::Command;

use anyhow::{Context, Result};

use crate::github::{Optional, Repo};
use crate::text::re;

/// The remotes that may be the project itself. In the clone of a fork, that is `upstream`.
const REMOTES: [&str; 2] = ["upstream", "origin"];

/// The first line that git prints, if it succeeds.
fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).output().ok().filter(|it| it.status.success())?;
    String::from_utf8(output.stdout).ok()?.lines().next().map(str::to_owned)
}

fn config(key: &str) -> Option<String> {
    git(&["config", "--get", key])
}

/// `owner/name` in the address of a clone, be it HTTPS or SSH.
pub fn repository_in(address: &str) -> Option<String> {
    let found = re!(r"([^/:]+/[^/]+?)(\.git)?/?$").captures(address)?;
    super::options::repository(&found[1]).ok()
}

/// `remote` is a name, or an address where a branch was fetched from one.
fn repository_of(remote: &str) -> Option<String> {
    repository_in(&config(&format!("remote.{remote}.url")).unwrap_or_else(|| remote.to_owned()))
}

/// The project that the checkout belongs to.
pub fn repository() -> Result<String> {
    REMOTES.into_iter().find_map(repository_of).context(
        "this is no git checkout with a remote `upstream` or `origin`; \
         give a pull request's address, or --repo",
    )
}

/// The latest pull request from the current branch.
pub async fn pull_request(github: Repo<'_>) -> Result<u64> {
    let branch = git(&["symbolic-ref", "--quiet", "--short", "HEAD"])
        .context("no branch is checked out; give a pull request's number or address")?;
    let of_branch = |key: &str| config(&format!("branch.{branch}.{key}"));
    let tracked = of_branch("merge").unwrap_or_default();
    // As `gh pr checkout` leaves it.
    if let Some(found) = re!(r"^refs/pull/([0-9]{1,15})/").captures(&tracked) {
        return Ok(found[1].parse()?);
    }
    let pushed_to = [of_branch("pushRemote"), config("remote.pushDefault"), of_branch("remote")];
    let remotes = pushed_to.into_iter().flatten().chain(REMOTES.map(str::to_owned));
    let mut heads = Vec::from_iter(remotes.filter_map(|it| Some((repository_of(&it)?, &*branch))));
    // The branch may have another name on its remote. One that tracks the project's own branch
    // was only started from that.
    let fork = of_branch("remote").and_then(|remote| repository_of(&remote));
    let fork = fork.filter(|fork| !fork.eq_ignore_ascii_case(github.name));
    let name = tracked.strip_prefix("refs/heads/").filter(|it| !matches!(*it, "main" | "master"));
    heads.extend(fork.zip(name));
    let mut asked = std::collections::BTreeSet::new();
    for (from, name) in heads.iter().filter(|head| asked.insert(*head)) {
        let pulls = github.pulls_from(from, name).await.optional()?.unwrap_or_default();
        if let Some(number) = pulls.iter().map(|pull| pull.issue.number).max() {
            return Ok(number);
        }
    }
    anyhow::bail!(
        "{} has no pull request from the branch {branch}; if it is a fork, name the project \
         with --repo",
        github.name
    )
}
