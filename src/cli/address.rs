//! The address that `alibi check` is given. Its host is only ever compared: calls, and the token
//! with them, go to the configured servers.

use anyhow::{Result, bail};

use super::options;
use crate::model::BuildLink;
use crate::text::re;

#[derive(Clone)]
pub enum Address {
    GitHub {
        host: Option<String>,
        repository: String,
        page: Page,
    },
    Build(BuildLink),
    /// A pull request of the repository that is checked out.
    Number(u64),
}

#[derive(Clone, Copy)]
pub enum Page {
    Pull(u64),
    Run { id: u64, attempt: Option<u32>, job: Option<u64> },
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some(found) = re!(r"^#?([0-9]{1,15})$").captures(text) {
            return Ok(Self::Number(found[1].parse()?));
        }
        let build = re!(
            r"^(https?://[^#\s]+?)/?#/?builders/([0-9]{1,15})/builds/([0-9]{1,15})(?:[/?].*)?$"
        );
        if let Some(found) = build.captures(text) {
            let (builder_id, number) = (found[2].parse()?, found[3].parse()?);
            return Ok(Self::Build(BuildLink { site: found[1].to_owned(), builder_id, number }));
        }
        let on_github = re!(concat!(
            r"^(?:(?:https?://)?(?:[^/@]*@)?([^/]+)/)?([^/]+/[^/#]+)",
            r"(?:(?:/pulls?/|#)([0-9]{1,15})",
            r"|/actions/runs/([0-9]{1,15})(?:/attempts/([0-9]{1,4}))?(?:/jobs?/([0-9]{1,15}))?)(?:[/?#].*)?$",
        ));
        let Some(found) = on_github.captures(text) else {
            bail!(
                "expected https://github.com/owner/name/pull/123, owner/name#123 or 123, \
                 or the address of an Actions run or job, or of a Buildbot build"
            );
        };
        let page = match found.get(3) {
            Some(number) => Page::Pull(number.as_str().parse()?),
            None => Page::Run {
                id: found[4].parse()?,
                attempt: found.get(5).map(|attempt| attempt.as_str().parse()).transpose()?,
                job: found.get(6).map(|job| job.as_str().parse()).transpose()?,
            },
        };
        let host = found.get(1).map(|host| host.as_str().to_lowercase());
        Ok(Self::GitHub { host, repository: options::repository(&found[2])?, page })
    }
}
