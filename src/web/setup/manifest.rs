//! What we ask GitHub to create: `app-manifest.yml`, with the choices and addresses filled in.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::choices::Choices;

#[derive(Serialize, Deserialize)]
struct Manifest {
    name: String,
    description: String,
    public: bool,
    default_permissions: BTreeMap<String, String>,
    default_events: Vec<String>,
    #[serde(default)]
    url: String,
    #[serde(default)]
    redirect_url: String,
    #[serde(default)]
    hook_attributes: Hook,
}

#[derive(Default, Serialize, Deserialize)]
struct Hook {
    url: String,
    active: bool,
}

/// `here` is this server as the browser reaches it.
pub fn json(choices: &Choices, here: &str) -> Result<String> {
    let mut manifest: Manifest = serde_saphyr::from_str(include_str!("../../../app-manifest.yml"))?;
    let address = choices.address.as_deref();
    // A manifest needs a webhook address even when webhooks are off.
    let hook = format!("{}/webhook", address.unwrap_or("https://alibi.example"));
    manifest.hook_attributes = Hook { url: hook, active: address.is_some() };
    manifest.url = address.unwrap_or(here).to_owned();
    manifest.redirect_url = format!("{here}/setup/done");
    if choices.allows_rerun {
        manifest.default_permissions.insert("actions".into(), "write".into());
    }
    Ok(serde_json::to_string(&manifest)?)
}
