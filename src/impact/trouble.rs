//! Machine trouble: the build itself says that a disk, a network or a cache failed.

use super::change::Change;
use super::site::Site;
use crate::model::{Class, Kind};
use crate::parse::{is_footer, line, symptom};
use crate::profile::{Profile, Role, Trouble};
use crate::text::{re, shorten};

/// A line of the log that points to the machine.
pub struct MachineTrouble {
    /// The profile's words for it, such as "the disk was full".
    pub phrase: String,
    pub line: String,
    /// The line is only a hint, because a change can cause it too.
    pub is_hint: bool,
}

pub fn machine_trouble(change: &Change, site: &Site) -> Option<MachineTrouble> {
    let trouble = in_the_log(change, site)?;
    // A program that the change goes into can print anything.
    let programs = &site.usage().may_run;
    let may_be_changed = !programs.is_empty() && !change.is_complete();
    let printed_by_the_change =
        may_be_changed || change.files.iter().any(|file| file.may_go_into.includes_any(programs));
    Some(MachineTrouble { is_hint: trouble.is_hint || printed_by_the_change, ..trouble })
}

fn in_the_log(change: &Change, site: &Site) -> Option<MachineTrouble> {
    let failure = site.failure;
    let decisive = failure.symptom.as_ref().and_then(|symptom| found(site.profile, &symptom.line));
    // A test can print anything, and so can a step in which tests ran.
    let of_tests = failure.kind == Kind::Test
        || re!(r"(?m)^(# \||# RUN|RUN: |\[ RUN|Command Output)").is_match(&failure.output);
    if of_tests {
        return decisive
            .filter(|(trouble, _)| trouble.hint && failure.class() == Some(Class::Timeout))
            .map(hint);
    }
    let said = || {
        failure
            .output
            .lines()
            .filter(|text| !line::is_command(text) && !line::is_snippet(text) && !is_aside(text))
    };
    let troubles: Vec<_> =
        decisive.into_iter().chain(said().filter_map(|text| found(site.profile, text))).collect();
    let Some(&(trouble, text)) = troubles.iter().find(|(trouble, _)| !trouble.hint) else {
        return troubles.first().copied().map(hint);
    };
    let at_fault = |text: &str| {
        symptom::read(text).is_some_and(|reading| blames_the_code(reading.symptom.class))
    };
    let own_fault = failure.class().is_some_and(blames_the_code) && decisive.is_none()
        || said().any(|text| at_fault(text) && found(site.profile, text).is_none());
    // A tool's own error may follow from the trouble, but only if the trouble was an error too.
    let explains =
        decisive.is_some() || failure.symptom.is_none() || re!("(?i)error|fatal").is_match(text);
    let is_request = re!("://|HTTP/|remote repository").is_match(text);
    let is_own_request = is_request && said().any(is_refusal) || is_own_address(text, change);
    Some(if explains && !own_fault && !is_own_request && !went_on(site) {
        MachineTrouble { is_hint: false, ..hint((trouble, text)) }
    } else {
        hint((trouble, text))
    })
}

/// Whether a server turned the request down, or is one that the job itself should have started.
fn is_refusal(text: &str) -> bool {
    re!(concat!(
        r"(?i-u)(error|status|code|HTTP[/0-9.]*):? \(?E?40[134]\b|\b40[134] +(Unauthorized|Forbidden|Not Found)",
        r"|\(publickey|Authentication failed|Host key verification|Repository not found",
        r"|connect(ing)? to (localhost|127\.)",
    ))
    .is_match(text)
}

/// Whether the address in an error is on the job's own machine, has an unusual port, or is one that
/// the patch names.
fn is_own_address(text: &str, change: &Change) -> bool {
    let address = re!(concat!(
        r"(?:://(?:[^ /@]*@)?|host(?:name)?(?:: | |=')|onnect to |lookup |dial tcp |E(?:NOTFOUND|CONNREFUSED|AI_AGAIN) )",
        r"([A-Za-z0-9_.-]*[A-Za-z0-9]|\[?::1\]?)(?:(?::| port |', port=)([0-9]+))?",
    ));
    let is_added = |host: &str| {
        let code = change.files.iter().filter(|file| file.role() != Role::Prose);
        let patches = code.filter_map(|file| change.pull.patches.get(file.path));
        patches.flat_map(|patch| patch.lines()).any(|it| it.starts_with('+') && it.contains(host))
    };
    address.captures_iter(text).any(|found| {
        let host = &found[1];
        let is_local = re!(r"^(localhost|127\.|0\.0\.0\.0|\[?::1)").is_match(host);
        let port = found.get(2).map(|port| port.as_str());
        // A service container has a name without a domain.
        let is_service = port.is_some() && !host.contains('.');
        let has_odd_port = port.is_some_and(|port| !matches!(port, "22" | "53" | "80" | "443"));
        is_local || is_service || has_odd_port || host.contains('.') && is_added(host)
    })
}

/// Whether a step continued after its last trouble, like a script that tolerates a failed download.
/// A step that the trouble ended prints only error messages after it.
fn went_on(site: &Site) -> bool {
    let failure = site.failure;
    if failure.kind != Kind::Step {
        return false;
    }
    let is_trouble =
        |text: &str| found(site.profile, text).is_some_and(|(trouble, _)| !trouble.hint);
    let winds_up = |text: &str| {
        let complaint = re!(
            r"(?i)error|fatal|fail|unable|cannot|could ?n.t|exception|traceback|exit|cancel|abort|stop"
        );
        let aside = re!(r"^(\s|\+ |npm |E: |info |See |Caused by|\[notice\]|@@@|elapsedTime)");
        complaint.is_match(text) || aside.is_match(text) || is_aside(text) || is_footer(text)
    };
    let last_word = failure.output.lines().rfind(|text| is_trouble(text) || !winds_up(text));
    failure.class() == Some(Class::Timeout) || last_word.is_some_and(|text| !is_trouble(text))
}

fn blames_the_code(class: Class) -> bool {
    !matches!(class, Class::Tool | Class::Timeout)
}

/// Whether the build went on after this line.
fn is_aside(text: &str) -> bool {
    re!(r"(?i)warning|retrying|note: ").is_match(text)
}

fn found<'a>(profile: &'a Profile, text: &'a str) -> Option<(&'a Trouble, &'a str)> {
    // A source file can put any text into an ordinary error.
    let dictated = || re!(r"#error|static.assert|[0-9]\)?: error: ").is_match(text);
    profile
        .machine_trouble()
        .find(|trouble| trouble.pattern.matches(text))
        .filter(|_| !dictated())
        .map(|trouble| (trouble, text))
}

fn hint((trouble, text): (&Trouble, &str)) -> MachineTrouble {
    MachineTrouble {
        phrase: trouble.phrase.clone(),
        line: shorten(text, 300).into(),
        is_hint: true,
    }
}
