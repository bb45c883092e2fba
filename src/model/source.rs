//! The builder or job that a run belongs to.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Buildbot {
        builder: String,
        build: Option<BuildLink>,
    },
    /// A job of the profile's premerge workflow.
    Premerge {
        platform: String,
    },
    /// Any other job of Actions. Its name holds its matrix values.
    Job {
        workflow: String,
        name: String,
    },
    /// A check of a CI system whose logs we cannot read.
    External {
        name: String,
        url: Option<String>,
    },
    #[default]
    Other,
}

/// One build of a Buildbot builder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildLink {
    /// The address before `/#/builders`. It is compared with trusted ones and never contacted.
    pub site: String,
    pub builder_id: u64,
    pub number: u64,
}

impl Source {
    pub fn is_buildbot(&self) -> bool {
        matches!(self, Self::Buildbot { .. })
    }

    pub fn build(&self) -> Option<&BuildLink> {
        match self {
            Self::Buildbot { build, .. } => build.as_ref(),
            _ => None,
        }
    }

    pub fn is_same_builder(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Buildbot { builder, .. }, Self::Buildbot { builder: other, .. }) => {
                builder == other
            }
            (Self::External { name, .. }, Self::External { name: other, .. }) => name == other,
            _ => self == other,
        }
    }

    /// The builder, the premerge platform or the job, by name.
    pub fn builder(&self) -> String {
        match self {
            Self::Buildbot { builder, .. } => builder.clone(),
            Self::Premerge { platform } => format!("premerge {platform}"),
            Self::Job { workflow, name } => [workflow, " / ", name].concat(),
            Self::External { name, .. } => name.clone(),
            Self::Other => String::new(),
        }
    }
}
