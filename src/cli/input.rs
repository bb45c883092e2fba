//! Reads the files that the command line names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::output::notice;
use crate::parse::Report;
use crate::profile::Base;
use crate::settings::Settings;
use crate::text::shorten;
use crate::{context, limits};

const UNKNOWN_KEYS_SHOWN: usize = 10;

/// The settings in a file, or the defaults.
pub fn settings(path: Option<&Path>, default_base: Base) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::of(default_base)) };
    Settings::parse(&whole(path, limits::SETTINGS_BYTES)?, default_base)
        .map_err(|error| anyhow!("{}: {error}", path.display()))
}

/// A saved comment or mail. `-` is standard input.
pub fn report(path: &Path, settings: &Settings) -> Result<Report> {
    let (text, cut) = if path == Path::new("-") {
        read(io::stdin(), limits::COMMENT_BYTES).context("cannot read standard input")?
    } else {
        read_file(path, limits::COMMENT_BYTES)?
    };
    let report = Report::parse_saved(&text, &settings.ci_logins);
    Ok(Report { cut: report.cut || cut, ..report })
}

/// A raw log or a JUnit report. `-` is standard input.
pub fn log(path: &Path) -> Result<Report> {
    if path == Path::new("-") {
        return Report::read_log(io::stdin()).context("cannot read standard input");
    }
    let read = || anyhow::Ok(Report::read_log(File::open(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A context file. Unknown keys earn a warning, since a misspelt one drops evidence.
pub fn context(path: &Path) -> Result<context::Context> {
    let text = whole(path, limits::CONTEXT_BYTES)?;
    let invalid = || format!("{} is not a valid context", path.display());
    ensure!(text.trim_start().starts_with('{'), "{}: expected a JSON object", invalid());

    let mut unknown = Vec::new();
    let mut json = serde_json::Deserializer::from_str(&text);
    let facts = serde_ignored::deserialize(&mut json, |key| {
        let key = key_of(&key);
        if unknown.len() < UNKNOWN_KEYS_SHOWN && !unknown.contains(&key) {
            unknown.push(key);
        }
    });
    let facts = facts.and_then(|facts| json.end().map(|()| facts)).with_context(invalid)?;
    for key in unknown {
        notice(&format!(
            "warning: {}: unknown key `{}` is ignored",
            path.display(),
            shorten(&key, 200)
        ));
    }
    Ok(facts)
}

/// A key's path without positions in lists, so that a key repeated in each item is named once.
fn key_of(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path::*;
    match path {
        Root => String::new(),
        Map { parent: Root, key } => key.clone(),
        Map { parent, key } => format!("{}.{key}", key_of(parent)),
        Seq { parent, .. } => format!("{}[]", key_of(parent)),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => key_of(parent),
    }
}

fn whole(path: &Path, limit: usize) -> Result<String> {
    let (text, cut) = read_file(path, limit)?;
    ensure!(!cut, "{} is larger than {} KiB", path.display(), limit / 1024);
    Ok(text)
}

fn read_file(path: &Path, limit: usize) -> Result<(String, bool)> {
    File::open(path)
        .and_then(|file| read(file, limit))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// The text up to a limit in bytes, and whether there was more.
fn read(source: impl Read, limit: usize) -> io::Result<(String, bool)> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((encoding_rs::UTF_8.decode(&bytes).0.into_owned(), bytes.len() > limit))
}
