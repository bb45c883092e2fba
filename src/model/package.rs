//! The packages that a job installed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// By name, the versions that a log shows, in its order.
pub type Installed = BTreeMap<String, Vec<String>>;

/// A package that a failure involves, and that the job's last green run had in another version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangedPackage {
    pub name: String,
    pub from: String,
    pub to: String,
}
