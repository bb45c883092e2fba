//! Maps the names of ninja targets in LLVM's build tree back to the repository.
//!
//! `output` is always the failure's, with forward slashes.

use crate::impact::change::project;
use crate::model::{Failure, Identity, Kind};
use crate::profile::Profile;
use crate::text::re;

/// The file or folder that a failed target is built from.
pub fn target_place(profile: &Profile, kind: Kind, target: &str, output: &str) -> Option<String> {
    // Such a target runs tests or another build, which may use anything.
    let runs_more =
        kind == Kind::Build && (target.contains("check-") || target.contains("-stamps/"));
    if runs_more { None } else { source_of(profile, target, output) }
}

/// The project whose tests a target or step such as `check-lldb` runs.
pub fn checked_project(profile: &Profile, failure: &Failure, output: &str) -> Option<String> {
    match &failure.identity {
        Identity::Target(target) if target.contains("/test/CMakeFiles/check-") => {
            Some(project(&source_of(profile, target, output)?).to_owned())
        }
        Identity::Step => {
            let (_, name) = failure.name.rsplit_once("check-")?;
            profile.has_suite_in(name).then(|| name.to_owned())
        }
        _ => None,
    }
}

fn source_of(profile: &Profile, target: &str, output: &str) -> Option<String> {
    let inner = target.strip_prefix("runtimes/").and_then(|rest| rest.split_once("-bins/"));
    let target = inner.map_or(target, |(_, inner)| inner);
    let path = profile.build_paths().find(|path| target.starts_with(&path.output))?;
    let rest = re!(r"CMakeFiles/[^/]+\.dir/").replace(&target[path.output.len()..], "");
    let place = format!("{}{rest}", path.source);
    let confirmed = || {
        let top = rest.split_once('/').map(|(top, _)| format!("/{}{top}/", path.source));
        top.is_some_and(|top| output.contains(&top) || target.contains("CMakeFiles/LLVM"))
    };
    (!rest.contains("__/") && (!path.confirm || confirmed())).then_some(place)
}
