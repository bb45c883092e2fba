//! The hidden last lines of a comment that the Action writes.
//!
//! Every workflow of a repository posts under one login, and another may echo a stranger's text,
//! marker and all. So a comment counts as ours only if it ends with a hash of its thread and its
//! whole text. That is no signature, since the Action has no secret. Whoever forges one gets their
//! comment overwritten: no verdict rests on it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text::{fingerprint, re};

pub fn sealed(repo: u64, thread: u64, body: &str) -> String {
    let body = body.trim();
    let hash = fingerprint(&[&format!("{repo} {thread}"), body]);
    format!("{body}\n\n<!-- alibi seal {hash} -->")
}

pub fn is_sealed(repo: u64, thread: u64, body: &str) -> bool {
    // An edit in a browser changes the line ends.
    let body = body.trim().replace("\r\n", "\n");
    body.rsplit_once("\n\n").is_some_and(|(text, _)| sealed(repo, thread, text) == body)
}

/// The text with a hidden line for what the next run must know. `state` must hold no text.
pub fn with_state(text: &str, state: &impl Serialize) -> serde_json::Result<String> {
    Ok(format!("{}\n\n<!-- alibi state {} -->", text.trim_end(), serde_json::to_string(state)?))
}

/// The state in a comment that is sealed.
pub fn state<T: DeserializeOwned>(body: &str) -> Option<T> {
    let line = re!(r"\n<!-- alibi state (.*) -->\s+<!-- alibi seal [0-9]+ -->\s*$");
    serde_json::from_str(line.captures(body)?.get(1)?.as_str()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seal_holds_only_for_its_own_text_on_its_own_thread() {
        let body = sealed(1, 2, &with_state("one\ntwo\n", &[3, 4]).unwrap());
        for same in [body.clone(), body.replace('\n', "\r\n") + "\r\n"] {
            assert!(is_sealed(1, 2, &same));
            assert_eq!(state(&same), Some([3, 4]));
        }
        assert!(!is_sealed(1, 3, &body) && !is_sealed(2, 2, &body));
        for other in [format!("{body}\nThanks!"), format!("You said: {body}"), "one".into()] {
            assert!(!is_sealed(1, 2, &other));
        }
    }
}
