//! Which failures a command is about: all of them, or those of the builder or test that its first
//! words name.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Failure, Kind, Source};
use crate::reply::{short_name, without_parameters};
use crate::text::{file_name, re};

pub enum Selection<'a> {
    /// The words name nothing, so they are a reason.
    All,
    /// `rest` follows the name.
    Named { name: Name, rest: &'a str },
    /// The first word is a typo of a name. Taking it for a reason would cover everything.
    Nearly { word: String, meant: String },
}

pub struct Name {
    text: String,
    pub is_a_builder: bool,
}

impl Name {
    pub fn means(&self, source: &Source, failure: &Failure) -> bool {
        let spellings =
            if self.is_a_builder { builder_spellings(source) } else { failure_spellings(failure) };
        spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(&self.text))
    }
}

fn builder_spellings(source: &Source) -> Vec<String> {
    let mut spellings = vec![source.builder()];
    match source {
        Source::Premerge { platform } => {
            spellings.extend([platform.clone(), format!("{platform} premerge")])
        }
        Source::Job { name, .. } => spellings.push(name.clone()),
        Source::Buildbot { .. } | Source::External { .. } | Source::Other => {}
    }
    spellings
}

fn failure_spellings(failure: &Failure) -> Vec<String> {
    let (name, label) = (short_name(failure).into_owned(), failure.label());
    let path = name.rsplit(" :: ").next().unwrap_or(&name).to_owned();
    let mut spellings =
        vec![failure.name.clone(), file_name(&path).to_owned(), file_name(&label).to_owned()];
    spellings.extend(failure.test_path().map(|(_, path)| path.to_owned()));
    spellings.extend([path, label, name]);
    spellings.extend(own_name(failure).map(str::to_owned));
    // A step called `build` or `test` must not capture a reason that begins with that word.
    spellings.retain(|spelling| !spelling.bytes().all(|byte| byte.is_ascii_lowercase()));
    spellings
}

/// A test's name without its file, class and parameters.
fn own_name(failure: &Failure) -> Option<&str> {
    let found = re!(r"(?:\S::| > |[#.])(\w+)$").captures(without_parameters(failure))?;
    found.get(1).map(|name| name.as_str()).filter(|_| failure.kind == Kind::Test)
}

pub fn select<'a, 'f>(
    words: &'a str,
    failures: impl Iterator<Item = (&'f Source, &'f Failure)>,
) -> Selection<'a> {
    let (mut names, mut namesakes) = (Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (source, failure) in failures {
        namesakes.entry(own_name(failure)).or_default().insert(without_parameters(failure));
        let (of_builder, of_failure) = (builder_spellings(source), failure_spellings(failure));
        names.extend(of_builder.into_iter().map(|text| Name { text, is_a_builder: true }));
        names.extend(of_failure.into_iter().map(|text| Name { text, is_a_builder: false }));
    }
    // A short name that several tests have is taken for a typo below.
    names.retain(|name| {
        name.is_a_builder || namesakes.get(&Some(&*name.text)).is_none_or(|tests| tests.len() == 1)
    });
    names.sort_by_key(|name| std::cmp::Reverse(name.text.len()));
    let words = words.trim_start_matches(['`', '"', '\'']);
    if let Some(at) = names.iter().position(|name| after(words, &name.text).is_some()) {
        let name = names.swap_remove(at);
        return Selection::Named { rest: after(words, &name.text).unwrap_or_default(), name };
    }
    let first = re!(r"^(?:[^\s`]+ :: )?[^\s`]+").find(words).map_or("", |found| found.as_str());
    let word = first.trim_end_matches(['.', ',', ':', ';', '"', '\'']);
    let slips = names
        .iter()
        .filter_map(|name| Some((slip(&word.to_lowercase(), &name.text.to_lowercase())?, name)));
    match slips.min_by_key(|(distance, _)| *distance) {
        Some((_, name)) => Selection::Nearly { word: word.to_owned(), meant: name.text.clone() },
        None => Selection::All,
    }
}

/// What follows a name at the start of the words.
fn after<'a>(words: &'a str, name: &str) -> Option<&'a str> {
    let (start, rest) = words.split_at_checked(name.len())?;
    let end = re!(r#"^[`"']?[.,:;]?(?:\s+|$)"#)
        .find(rest)
        .filter(|_| !name.is_empty() && start.eq_ignore_ascii_case(name))?;
    Some(&rest[end.end()..])
}

/// How far a word is from a name, if it is a typo of it or a part of it that is no ordinary word.
fn slip(word: &str, name: &str) -> Option<usize> {
    let distance = strsim::osa_distance(word, name);
    let is_no_word = word.len() >= 6 && word.contains(['-', '_', '/', '.', ':']);
    let allowed = if is_no_word { name.len() / 3 } else { name.len().div_ceil(6) };
    let is_part = is_no_word && (name.contains(word) || word.contains(name));
    (word.len() >= 4 && distance <= allowed || is_part).then_some(distance)
}
