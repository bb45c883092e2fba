//! What a missing symbol is called in the source, and whether a diff stays clear of a link error.

use super::change::Change;
use super::site::Site;
use crate::profile::Role;
use crate::text::{re, stem};

/// The identifiers that name a symbol, the function first and then its class: never a type of its
/// parameters.
pub fn identifiers(symbol: &str) -> Vec<&str> {
    let mut names = if symbol.starts_with("_Z") { mangled(symbol) } else { demangled(symbol) };
    names.reverse();
    // A name that is all in lower case is a namespace, not a class.
    let class = names.get(1).is_some_and(|name| name.contains(|c: char| c.is_ascii_uppercase()));
    names.truncate(1 + usize::from(class));
    names
}

fn demangled(symbol: &str) -> Vec<&str> {
    let name = symbol.split(['(', '[']).next().unwrap_or(symbol);
    // The return type may have template arguments too, so a calling convention is the surer start.
    let name = re!(r"__(?:cdecl|stdcall|thiscall) ").split(name).last().unwrap_or(name);
    let name = name.split('<').next().unwrap_or(name).trim_end().rsplit(' ').next().unwrap_or(name);
    name.split("::")
        .map(|part| part.trim_matches(['~', '&', '*']))
        .filter(|part| !part.is_empty())
        .collect()
}

fn mangled(symbol: &str) -> Vec<&str> {
    let mut rest = symbol.trim_start_matches(|c: char| !c.is_ascii_digit());
    std::iter::from_fn(|| {
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (name, after) = after.split_at_checked(digits.parse().ok()?)?;
        rest = after;
        Some(name)
    })
    .collect()
}

/// Whether an identifier is too particular to be in a patch by chance.
pub fn is_particular(identifier: &str) -> bool {
    identifier.len() >= 8
        && identifier
            .get(1..)
            .is_some_and(|rest| rest.contains(|c: char| c.is_ascii_uppercase() || c == '_'))
}

/// Whether the whole diff is known, and has nothing to do with how the symbols are defined, used or
/// linked.
pub fn diff_is_clear(change: &Change, site: &Site) -> bool {
    let names: Vec<_> =
        site.failure.symbols.iter().flat_map(|symbol| identifiers(symbol)).collect();
    let symbols = site.failure.symbols.join(" ").to_lowercase();
    let referrers = site.failure.referrers.join(" ").to_lowercase();
    let mut files = change.files.iter().filter(|file| file.role() != Role::Prose);
    change.is_complete()
        && !names.is_empty()
        && names.iter().all(|name| change.file_editing(name).is_none())
        && files.all(|file| {
            let of_target = file
                .target
                .map(|target| target.name.to_lowercase())
                .is_some_and(|target| symbols.contains(&target) || referrers.contains(&target));
            let generates = re!(r"\.(def|td|in|py)$").is_match(file.path) && file.is_source();
            let defines = names
                .iter()
                .any(|name| stem(file.path).len() >= 4 && name.contains(stem(file.path)));
            let known = change.pull.patches.get(file.path).is_some_and(|patch| !patch.is_empty());
            known
                && !file.is_build_file
                && !generates
                && !of_target
                && !defines
                && !site.names(file)
        })
}
