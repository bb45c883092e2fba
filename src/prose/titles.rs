//! Reads titles and descriptions for reverts, relands and references.

use crate::text::{head, re};

/// A description is read this far.
const BODY_BYTES: usize = 64 * 1024;

/// The pull requests that a pull request or a commit reverts.
pub fn reverted(title: &str, body: &str) -> Vec<u64> {
    let opening = re!(
        r"(?i)^\s*(?:\[[^\]]*\]\s*)*(?:partially |partial |temporarily )?revert(?:s|ed|ing)?(?-u:\b):?\s*(.*)"
    );
    let mut numbers = Vec::new();
    if let Some(found) = opening.captures(title) {
        // What stands in the outermost quotes is the reverted commit's title, which ends in its
        // number. A number deeper in belongs to what that commit reverted, and one after
        // the quotes to this commit.
        match re!(r#"^"(.*)"[^"]*$"#).captures(&found[1]) {
            Some(quoted) => {
                let last = re!(r"\(#([0-9]+)\)\s*$").captures(&quoted[1]);
                numbers.extend(last.and_then(|last| last[1].parse::<u64>().ok()));
            }
            None if !found[1].contains('"') => {
                numbers.extend(references(&re!(r"\(#[0-9]+\)\s*$").replace(&found[1], "")))
            }
            None => {}
        }
    } else if is_reland(title) {
        return numbers;
    }
    let sentence = re!(
        r"(?im)^\s*(?:this (?:pr |patch |commit )?)?reverts (?:pr |commit [0-9a-f]+ \()?([^\s]*[#/][0-9]+(?:(?:,| and|, and) [^\s]*#[0-9]+)*)"
    );
    numbers.extend(
        sentence.captures_iter(head(body, BODY_BYTES)).flat_map(|found| references(&found[1])),
    );
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The issues and pull requests that a text names, in its order.
pub fn references(text: &str) -> Vec<u64> {
    let reference = re!(r"(?:#|/pull/|/issues/|[?&]pr=|PR ?)([0-9]+)(?-u:\b)");
    reference
        .captures_iter(head(text, BODY_BYTES))
        .filter_map(|found| found[1].parse().ok())
        .collect()
}

/// Whether the title is that of a change that takes another out.
pub fn is_revert(title: &str) -> bool {
    reverts_in(title) % 2 == 1
}

/// Whether the title is that of a change that was on main before. The words count only where a
/// label would stand: at the start, in brackets, or set off at the end.
pub fn is_reland(title: &str) -> bool {
    let again = re!(concat!(
        r#"(?i)(?:^|[\]:(\["] ?)re-?(?:land|appl[yi]|commit|submit)(?:s|e?d|ted|t?ing)?(?-u:\b)"#,
        r"|(?:^|[(\[,:.-] ?)(?:(?:take|attempt|try) #?[2-9]|(?:2nd|second|3rd|third) (?:try|attempt)) ?(?:[)\]:]|\(#|\.?$)",
        r"|[,.-] re-?(?:land|apply|commit|submit) ?(?:\(#|\.?$)",
    ));
    !is_revert(title) && (reverts_in(title) > 0 || again.is_match(title))
}

/// The hashes, perhaps cut short, of the commits that a commit reverts.
pub fn reverted_commits<'a>(title: &'a str, body: &'a str) -> impl Iterator<Item = &'a str> {
    let body = if is_reland(title) { "" } else { head(body, BODY_BYTES) };
    let sentences = re!(r"(?i)reverts commit ([0-9a-f]{7,64})(?-u:\b)").captures_iter(body);
    sentences.filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Whether one title is the revert of the other.
pub fn quotes_as_reverted(title: &str, other: &str) -> bool {
    let reverted = change_title(other).map(|other| format!("revert {other}"));
    reverted.is_some() && change_title(title) == reverted
}

/// Whether a commit says that it mends a build or a test, or takes out a change that it does not
/// name.
pub fn may_mend_ci(title: &str, body: &str) -> bool {
    let names_what_it_reverts = || {
        !reverted(title, body).is_empty()
            || title.contains('"') && reverted_commits(title, body).next().is_some()
    };
    let undoes = re!(r"(?i)(?-u:\b)(revert|back(ing|ed)? out|roll ?back)").is_match(title)
        && !names_what_it_reverts();
    let mends = re!(r"(?i)(?-u:\b)(fix|unbreak|repair|xfail|disabl|skip|unsupported|requires)")
        .is_match(title)
        && re!(r"(?i)(?-u:\b)((build)?bots?|builders?|builds?|ci|tests?|failures?|after)(?-u:\b)")
            .is_match(title);
    undoes || mends
}

/// The pull request that a commit's title ends in.
pub fn pull_number(title: &str) -> Option<u64> {
    let found = re!(r"\(#([0-9]+)\)\s*$|^Merge pull request #([0-9]+)").captures(title)?;
    found.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

/// The issues that a pull request says it fixes.
pub fn fixed_issues(title: &str, body: &str) -> Vec<u64> {
    let claim = re!(
        r"(?i)(?-u:\b)(?:fix|clos|resolv|address|part of|towards|work ?around|re-?enabl|deflak)[^\n]*"
    );
    claim.find_iter(body).map(|found| found.as_str()).chain([title]).flat_map(references).collect()
}

/// Whether a line that names a pull request holds it responsible.
pub fn blames(line: &str) -> bool {
    re!(r"(?i)caus|broke|break|since|introduc|after|bisect|regress|revert|culprit|due to|bega?n|start").is_match(line)
}

fn reverts_in(title: &str) -> usize {
    re!(r#"(?i)(?:^|["\]:] ?)revert(?:s|ed|ing)?(?-u:\b)"#).find_iter(title).count()
}

/// What the titles of all landings of one change have in common. Absent when too little is left to
/// tell it by.
pub fn change_title(title: &str) -> Option<String> {
    let wrapping = re!(
        r"(?-u:\b)(?:re-?(?:land|apply|applied|commit|submit)|revert)[a-z]*|#[0-9]+|(?:take|attempt|try) #?[2-9]|with (?:a )?fix(?:es)?"
    );
    let words: String = wrapping
        .replace_all(&title.to_lowercase(), "")
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    (words.len() >= 8).then(|| if is_revert(title) { format!("revert {words}") } else { words })
}
