//! Reads titles and descriptions for reverts, relands and references.

use crate::text::{head, re};

/// A description is read this far.
const BODY_BYTES: usize = 64 * 1024;

/// The pull requests that a pull request or a commit reverts.
pub fn reverted(title: &str, body: &str) -> Vec<u64> {
    let opening =
        re!(r"(?i)^\s*(?:\[[^\]]*\]\s*)*(?:partially |partial |temporarily )?revert(?:s|ed|ing)?(?-u:\b):?\s*(.*)");
    let mut numbers = Vec::new();
    if let Some(found) = opening.captures(title) {
        // What stands in the outermost quotes is the reverted commit's title, which ends in its number. A number
        // deeper in belongs to what that commit reverted, and one after the quotes to this commit.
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
    numbers.extend(sentence.captures_iter(head(body, BODY_BYTES)).flat_map(|found| references(&found[1])));
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The issues and pull requests that a text names, in its order.
pub(super) fn references(text: &str) -> Vec<u64> {
    let reference = re!(r"(?:#|/pull/|/issues/|[?&]pr=|PR ?)([0-9]+)(?-u:\b)");
    reference.captures_iter(head(text, BODY_BYTES)).filter_map(|found| found[1].parse().ok()).collect()
}

/// Whether the title is that of a change that takes another out.
pub(super) fn is_revert(title: &str) -> bool {
    reverts_in(title) % 2 == 1
}

/// Whether the title is that of a change that was on main before.
pub(super) fn is_reland(title: &str) -> bool {
    let again = re!(
        r"(?i)(?-u:\b)re-?(?:land|appl(?:y|ied)|commit|submit)|(?:take|attempt|try) #?[2-9]|(?:2nd|second) (?:try|attempt)"
    );
    !is_revert(title) && (reverts_in(title) > 0 || again.is_match(title))
}

fn reverts_in(title: &str) -> usize {
    re!(r#"(?i)(?:^|["\]:] ?)revert(?:s|ed|ing)?(?-u:\b)"#).find_iter(title).count()
}

/// What the titles of all landings of one change have in common. Absent when too little is left to tell it by.
pub(super) fn change_title(title: &str) -> Option<String> {
    let wrapping = re!(
        r"(?-u:\b)(?:re-?(?:land|apply|applied|commit|submit)|revert)[a-z]*|#[0-9]+|(?:take|attempt|try) #?[2-9]|with (?:a )?fix(?:es)?"
    );
    let words: String =
        wrapping.replace_all(&title.to_lowercase(), "").chars().filter(|c| c.is_alphanumeric()).collect();
    (words.len() >= 8).then(|| if is_revert(title) { format!("revert {words}") } else { words })
}
