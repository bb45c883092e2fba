//! Whether two failures are the same one. No other module decides that.

use regex::Captures;
use serde::Serialize;

use crate::model::{Agreement, Class, Failure, Identity, Kind, Symptom, mask};
use crate::parse::{is_footer, line};
use crate::text::{head, re};

/// How an occurrence or an issue resembles a failure, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    /// An outage of the same builder.
    Builder,
    /// The same tool, error and platform, on another target or symbol.
    Family,
    /// The same name, with no symptom to compare.
    Name,
    /// The same error under another name: a distinctive symptom, or one that comes from the
    /// machine.
    Symptom,
    NameAndSymptom,
    Pin,
}

/// How one failure resembles another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// The same test, failing in another way.
    OtherSymptom,
    /// Link errors that may be one flake that wanders.
    Family,
    Same(Likeness),
}

/// What kind of cause a failure can have, going by its own text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// A test, or a step that hung. It may come and go.
    MayFlake,
    /// An error in the code or the build files. It comes every time, until someone fixes it.
    Deterministic,
    /// A build or step that died with no error in the code. The machine may be at fault, whatever
    /// it was building.
    MayBeMachine,
}

pub fn nature(failure: &Failure) -> Nature {
    let is_test = failure.kind == Kind::Test;
    let line = failure.symptom.as_ref().map_or("", |symptom| &symptom.line);
    // The C library's words for a failed system call. A compiler reports them as it does its own
    // faults.
    let system_error = re!(
        r"No space left|Input/output error|Read-only file system|Stale file handle|quota exceeded"
    );
    match failure.class() {
        Some(Class::Linker | Class::Cmake | Class::UnexpectedPass) => Nature::Deterministic,
        _ if is_test => Nature::MayFlake,
        Some(Class::Timeout) => Nature::MayFlake,
        None | Some(Class::Tool | Class::Expectation) => Nature::MayBeMachine,
        _ if system_error.is_match(line) => Nature::MayBeMachine,
        _ => Nature::Deterministic,
    }
}

pub fn compare(ours: &Failure, theirs: &Failure) -> Option<Match> {
    let agreement = agreement(ours, theirs);
    let has_same_symptom = agreement == Agreement::Same;
    let by_name = match (&ours.identity, &theirs.identity) {
        (Identity::Test { suite, path }, Identity::Test { suite: other_suite, path: other })
            if path == other =>
        {
            match agreement {
                Agreement::Same => Some(Match::Same(Likeness::NameAndSymptom)),
                // Under another sanitizer or for another device, it is the same failure only if it
                // looks the same.
                _ if suite != other_suite => None,
                Agreement::Unknown => Some(Match::Same(Likeness::Name)),
                Agreement::Conflict => Some(Match::OtherSymptom),
            }
        }
        (Identity::Shard { path: ours_path, .. }, Identity::Shard { path: other, .. })
        | (Identity::Target(ours_path), Identity::Target(other)) => {
            (ours_path == other && has_same_symptom && says_why(ours))
                .then_some(Match::Same(Likeness::NameAndSymptom))
        }
        (Identity::Step, Identity::Step) => {
            let hung = ours.class() == Some(Class::Timeout);
            let is_same = ours.name == theirs.name && has_same_symptom && (hung || says_why(ours));
            is_same.then_some(Match::Same(Likeness::NameAndSymptom))
        }
        _ => None,
    };
    let by_error = || {
        let is_one_fault = has_same_symptom && is_distinctive(ours) && is_distinctive(theirs);
        let symptoms = ours.symptom.as_ref().zip(theirs.symptom.as_ref());
        let is_one_machine = || {
            !symptoms.is_some_and(|(ours, theirs)| ours.has_other_context_than(theirs))
                && machine_error(ours).is_some_and(|error| machine_error(theirs) == Some(error))
        };
        (is_one_fault || is_one_machine()).then_some(Match::Same(Likeness::Symptom))
    };
    let by_family = || (family(ours)? == family(theirs)?).then_some(Match::Family);
    by_name.or_else(by_error).or_else(by_family)
}

fn agreement(ours: &Failure, theirs: &Failure) -> Agreement {
    let by_text = Symptom::compare(ours.symptom.as_ref(), theirs.symptom.as_ref());
    let Some((ours, theirs)) = test_error(ours).zip(test_error(theirs)) else { return by_text };
    // An error without a message is not a longer one that was cut short. Only its place tells it
    // from the test's other assertions.
    let is_bare = |error: &Symptom| !error.line.contains(' ');
    let has_other_place = ours.place.zip(theirs.place).is_some_and(|(a, b)| a != b);
    if is_bare(ours) && has_other_place {
        Agreement::Conflict
    } else if by_text == Agreement::Same || steady_text(ours) == steady_text(theirs) {
        Agreement::Same
    } else if is_bare(ours) || is_bare(theirs) {
        Agreement::Conflict
    } else {
        by_text
    }
}

/// The exception or failed assertion of a test that lit did not run.
pub(super) fn test_error(failure: &Failure) -> Option<&Symptom> {
    let symptom = failure.symptom.as_ref().filter(|symptom| symptom.class == Class::Expectation);
    symptom.filter(|_| failure.is_test_of_another_tool())
}

/// A test's error without what differs each time: ids, measurements, the length of a list of such
/// things, and the module of its type.
pub(super) fn steady_text(error: &Symptom) -> String {
    let module = re!(r"^(?:[A-Za-z0-9_]+(?:\.|::|\\))+([A-Z][A-Za-z0-9_]*(?:[:(\n]|$))");
    let generated = re!(concat!(
        r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|0x[0-9a-fA-F]+|[0-9a-fA-F]{8,}",
        r"|(?-u:\b)[A-Za-z]*(?:[0-9]+[A-Za-z]+){2,}[0-9]*|[0-9]+(?:\.[0-9]+)+|tmp[a-z0-9_]{8}",
        r"|_[0-9]+(?-u:\b)|(?-u:\b)[-=][0-9]+(?-u:\b)",
    ));
    let text = mask(&generated.replace_all(&module.replace(&error.line, "$1"), "#"));
    let without_repeats = |list: &Captures| {
        let mut items = Vec::from_iter(list[1].split(',').map(str::trim));
        items.dedup_by(|item, before| item == before && item.contains('#'));
        format!("[{}]", items.join(", "))
    };
    re!(r"\[([^\[\]]*)\]").replace_all(&text, without_repeats).into_owned()
}

/// Whether two unlike failures of one test may be one flake whose message varies: their errors have
/// one type, and one place or one message apart from its values. A break can look so too, so this
/// counts only where the test's failures on main [`vary`].
pub fn is_variant(ours: &Failure, theirs: &Failure) -> bool {
    let Some((a, b)) = test_error(ours).zip(test_error(theirs)) else { return false };
    let has_one_place = a.place.is_some() && a.place == b.place;
    ours.identity == theirs.identity
        && error_type(a) == error_type(b)
        && (has_one_place || wording(a) == wording(b))
}

/// Whether some of these failures of one test differ in more than ids and measurements.
pub fn vary<'a>(failures: impl Iterator<Item = &'a Failure>) -> bool {
    let mut texts = failures.filter_map(test_error).map(steady_text);
    texts.next().is_some_and(|first| texts.any(|text| text != first))
}

/// Whether they are failures of one test with one type of error, whatever their messages.
pub fn has_same_type(ours: &Failure, theirs: &Failure) -> bool {
    let [a, b] = [ours, theirs].map(|failure| test_error(failure).and_then(error_type));
    ours.identity == theirs.identity && a.is_some() && a == b
}

/// Whether two errors of one test were raised on different lines. That says nothing of a time-out,
/// which strikes wherever the test happens to be.
pub fn is_raised_elsewhere(ours: &Failure, theirs: &Failure) -> bool {
    let place = |failure| {
        let is_timeout = |error| error_type(error).is_some_and(|kind| kind.contains("Timeout"));
        test_error(failure).filter(|error| !is_timeout(error))?.place
    };
    place(ours).zip(place(theirs)).is_some_and(|(ours, theirs)| ours != theirs)
}

fn error_type(error: &Symptom) -> Option<&str> {
    let kind = re!(r"^(?:[A-Za-z0-9_]+(?:\.|::|\\))*([A-Z][A-Za-z0-9_]*)(?:[:(\n]|$| \[| at | :)");
    // pytest prints a failed `assert` without its type.
    let bare_assert = error.line.starts_with("assert ").then_some("assert");
    bare_assert.or_else(|| Some(kind.captures(&error.line)?.get(1)?.as_str()))
}

/// The first line of a test's error without any number, quoted text or list.
fn wording(error: &Symptom) -> String {
    let first = error.line.lines().next().unwrap_or_default();
    let text = steady_text(&Symptom { line: first.to_owned(), ..error.clone() });
    re!(r#"'[^']*'|"[^"]*"|\[.*|\{.*|<[^>]*>|-?[0-9#]+"#).replace_all(&text, "#").into_owned()
}

/// Whether its symptom tells one fault from all others, even under another test's name.
pub fn is_distinctive(failure: &Failure) -> bool {
    failure.symptom.as_ref().is_some_and(|symptom| symptom.distinctive)
}

/// Whether its symptom tells more than that it crashed or hung.
pub fn says_why(failure: &Failure) -> bool {
    failure.symptom.as_ref().is_some_and(|symptom| !symptom.is_vague()) && !is_unread(failure)
}

/// Whether it is a step whose error was not found. Earlier versions stored a tool's footer for it.
fn is_unread(failure: &Failure) -> bool {
    let is_only_footer = |symptom: &Symptom| symptom.line.lines().take(2).all(is_footer);
    failure.kind == Kind::Step && failure.symptom.as_ref().is_none_or(is_only_footer)
}

/// The linker and the error of a link that failed in the build itself.
pub fn family(failure: &Failure) -> Option<String> {
    failure.symptom.as_ref().filter(|_| failure.test_path().is_none())?.family()
}

/// What a sick machine would say again on any other target: the error, or else the last words,
/// without file names.
pub fn machine_error(failure: &Failure) -> Option<String> {
    if nature(failure) != Nature::MayBeMachine || is_unread(failure) {
        return None;
    }
    let said = match (&failure.symptom, last_words(failure)) {
        (Some(symptom), _) => symptom.text.clone(),
        (None, Some(words)) => mask(words),
        (None, None) => return None,
    };
    Some(without_files(&said))
}

fn without_files(text: &str) -> String {
    re!(r"[^ '\x22]*\.(o|obj|s|d|a|lib|exe|tmp|c|cc|cpp|h)(?-u:\b)")
        .replace_all(text, "#")
        .into_owned()
}

/// What someone would quote of a build or step that died: a tool's error, or the command that hung.
pub fn trouble_words(symptom: &Symptom) -> Option<String> {
    match symptom.class {
        Class::Tool => Some(without_files(&symptom.text)),
        Class::Timeout => {
            symptom.line.split_once("without output running").map(|(_, command)| mask(command))
        }
        _ => None,
    }
}

/// The [`trouble_words`] of a failure that is not a test's.
pub fn trouble_of(failure: &Failure) -> Option<String> {
    failure.symptom.as_ref().filter(|_| failure.kind != Kind::Test).and_then(trouble_words)
}

fn last_words(failure: &Failure) -> Option<&str> {
    let mut said = failure.output.lines().rev().map(str::trim);
    said.find(|text| !text.is_empty() && !line::is_command(text)).map(|text| head(text, 300))
}

/// As much of a failure as [`compare`] reads, for keeping many in memory.
pub fn outline(failure: &Failure) -> Failure {
    let needs_last_words =
        failure.symptom.is_none() && !matches!(failure.kind, Kind::Test | Kind::Step);
    Failure {
        kind: failure.kind,
        name: failure.name.clone(),
        identity: failure.identity.clone(),
        case: failure.case.clone(),
        command: failure.command.as_ref().map(|_| Vec::new()),
        steps: failure.steps.clone(),
        symptom: failure.symptom.clone(),
        packages: failure.packages.clone(),
        output: last_words(failure).filter(|_| needs_last_words).unwrap_or_default().to_owned(),
        ..Failure::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::Report;

    fn failure(error: &str, line: u32) -> Failure {
        let log = format!(
            "=== FAILURES ===\n___ test_spin ___\nE   {error}\n\nt/a.py:{line}: Error\n=== 1 failed in 0.1s ===\n"
        );
        outline(&Report::read_log(log.as_bytes()).unwrap().failures[0])
    }

    #[test]
    fn ids_lists_of_them_and_the_module_of_a_type_do_not_change_an_error() {
        for (ours, theirs) in [
            ("KeyError: group-C1282998159A", "KeyError: group-5CC394ACB85F"),
            ("Left: ['w-5B138B8C53D9']", "Left: ['w-18AB17D9DAF3', 'w-0C44E1B2A9F7']"),
            ("asyncio.exceptions.TimeoutError: in Task-7", "TimeoutError: in Task-12"),
        ] {
            let found = compare(&failure(ours, 1), &failure(theirs, 2));
            assert_eq!(found, Some(Match::Same(Likeness::NameAndSymptom)), "{ours}");
        }
    }

    #[test]
    fn an_error_without_a_message_is_known_by_its_place() {
        let at = |line| compare(&failure("AssertionError", 1), &failure("AssertionError", line));
        assert_eq!(at(1), Some(Match::Same(Likeness::NameAndSymptom)));
        assert_eq!(at(2), Some(Match::OtherSymptom));
    }

    #[test]
    fn other_values_are_only_a_variant_and_another_type_is_not_even_that() {
        let ours = failure("ValueError: bad: ['a.py']", 1);
        for (theirs, line, is_alike) in [
            ("ValueError: bad: ['a.py', 'b.py']", 2, true),
            ("ValueError: stuck", 1, true),
            ("ValueError: stuck", 2, false),
            ("ValueError", 2, false),
            ("TypeError: bad: ['a.py']", 1, false),
        ] {
            let theirs = failure(theirs, line);
            assert_eq!(compare(&ours, &theirs), Some(Match::OtherSymptom));
            assert_eq!(is_variant(&ours, &theirs), is_alike, "{:?}", theirs.symptom);
            assert!(vary([&ours, &theirs].into_iter()) && !vary([&ours, &ours].into_iter()));
        }
    }

    #[test]
    fn another_line_tells_errors_apart_but_not_time_outs() {
        let is_elsewhere =
            |error, line| is_raised_elsewhere(&failure(error, 7), &failure(error, line));
        assert!(is_elsewhere("AssertionError: too few", 9));
        assert!(!is_elsewhere("AssertionError: too few", 7));
        assert!(!is_elsewhere("TimeoutError: no answer", 9));
    }
}
