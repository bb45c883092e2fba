//! Whether a change to one target's code generator can affect a failure.

use super::usage::Invocation;
use crate::impact::change::ChangedFile;
use crate::impact::site::Site;
use crate::profile::{Format, Reach, Target};
use crate::text::folder;

/// Whether the failure's name, its output or the test's own text mentions the target.
pub fn is_asked_for(target: &Target, site: &Site) -> bool {
    site.named_targets().iter().any(|named| target.is_kin_to(named))
}

/// Whether a change to this code generator cannot affect the test: the test belongs to another
/// target, or is compiled for another machine.
pub fn spares(rule: &Reach, file: &ChangedFile, site: &Site, place: &str) -> bool {
    let (Some(target), Some(suite)) = (file.target, site.suite) else { return false };
    let is_listed = rule.affects.as_ref().is_some_and(|affects| affects.matches(place));
    if file.is_build_file || is_asked_for(target, site) {
        return false;
    }
    let is_foreign = is_foreign(target, site);
    // On a multi-stage builder the machine's own target compiles every tool.
    let builds_the_tools = !is_foreign && site.is_widened(rule);
    if !builds_the_tools
        && site
            .usage()
            .whole
            .as_ref()
            .is_some_and(|all| all.iter().all(|it| avoids(it, file, target)))
    {
        return true;
    }
    // A command that names no target uses the machine's own, in any target's folder.
    let of_another = suite.format == Format::File
        && site.profile.target_of(folder(place)).is_some_and(|other| !target.is_kin_to(other));
    let of_the_machine = suite.host || rule.spares.matches(place);
    is_foreign && !is_listed && (of_another || of_the_machine)
}

/// Whether a command runs no program with this code generator, or asks for another one.
fn avoids(command: &Invocation, file: &ChangedFile, target: &Target) -> bool {
    let names_another =
        !command.targets.is_empty() && !command.targets.iter().any(|named| target.is_kin_to(named));
    let may_offload = command.is_launcher && target.device;
    let has_it = file.may_go_into.is_empty() || file.may_go_into.includes_any(&command.programs);
    !has_it || names_another && !may_offload
}

/// Whether the builder is known to neither run on this target nor compile for it by default.
fn is_foreign(target: &Target, site: &Site) -> bool {
    let machine = site.machine_targets();
    let knows_its_host = machine.iter().any(|host| !host.device);
    (target.device || target.always_named || knows_its_host)
        && !machine.iter().any(|own| target.is_kin_to(own))
}
