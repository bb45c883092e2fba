//! What was typed into the form, and what it means.

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use super::address;
use crate::github::Api;
use crate::text::re;

/// The query of `/setup`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Form {
    pub token: String,
    pub org: Option<String>,
    pub url: Option<String>,
    pub rerun: Option<bool>,
    pub buildbot: Option<bool>,
    /// Back from the summary to the questions.
    edit: bool,
}

pub struct Choices {
    /// Absent for the account of whoever is signed in to GitHub.
    pub organisation: Option<String>,
    /// Where GitHub can reach us, without a final slash.
    pub address: Option<String>,
    pub allows_rerun: bool,
    pub follows_buildbot: bool,
}

pub struct Mistakes {
    pub org: Option<Error>,
    pub url: Option<Error>,
}

impl Form {
    pub fn is_submitted(&self) -> bool {
        let has_choice = self.org.is_some()
            || self.url.is_some()
            || self.rerun.is_some()
            || self.buildbot.is_some();
        has_choice && !self.edit
    }

    pub fn choices(&self, api: &Api) -> Result<Choices, Mistakes> {
        let organisation = filled(&self.org).map(organisation).transpose();
        let address = filled(&self.url).map(|url| address::parse(url, api)).transpose();
        match (organisation, address) {
            (Ok(organisation), Ok(address)) => Ok(Choices {
                organisation,
                address,
                allows_rerun: self.rerun == Some(true),
                follows_buildbot: self.buildbot == Some(true),
            }),
            (organisation, address) => {
                Err(Mistakes { org: organisation.err(), url: address.err() })
            }
        }
    }
}

fn filled(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn organisation(text: &str) -> Result<String> {
    let login_or_page = re!(
        r"^(?:https?://)?(?:[^/]+\.[^/]+/)?(?:orgs/|organizations/)?@?([A-Za-z0-9_-]+)(?:/.*)?$"
    );
    let found = login_or_page.captures(text).context(
        "That is not the login of an organisation. A login has only letters, digits and hyphens.",
    )?;
    ensure!(&found[1] == text, "Give the organisation's login alone, such as “{}”.", &found[1]);
    Ok(text.to_owned())
}
