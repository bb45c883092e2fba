//! Takes secrets out of text that a CI job printed, before anything is kept or repeated.

use std::borrow::Cow;

use regex::{Captures, Regex};

use crate::model::{Failure, Identity};
use crate::text::re;

const HIDDEN: &str = "***";

/// Each pattern matches a secret. Where it has a group, only the group is the secret.
const PATTERNS: &[&str] = &[
    // Tokens whose issuer marks them with a prefix. Their lengths change, so none is assumed.
    r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|glrt-|xox[abeoprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|dckr_pat_|dop_v1_|shp(?:at|ss)_|pypi-AgE|sk-(?:ant|proj)-|AIza|ya29\.|hvs\.|AGE-SECRET-KEY-)[A-Za-z0-9_.-]{7,}[A-Za-z0-9_-]",
    r"(?-u:\b)(?:npm_|hf_|sk-|rubygems_)[A-Za-z0-9]{20,}",
    r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{12,}",
    r"(?-u:\b)SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]+",
    // A JSON Web Token.
    r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    // A private key: whole or on one line, and one line of it, as a log is read line by line.
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:\\[rn]|[A-Za-z0-9+/=\r\n ]){16,})",
    r"(?m)^(?:E? +)?([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\r?$",
    // Credentials in an address or a header.
    r#"://[^ \t\r\n/:@"']*:([^ \t\r\n/"']+)@"#,
    r"://([A-Za-z0-9_.%-]{16,})@",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]+)",
    r"[?&](?i-u:key|sig|signature|x-amz-signature|x-amz-credential)=([A-Za-z0-9%_+/=.-]+)",
    r#"(?i-u:authorization)["']?[:=] *["']?(?i-u:basic|bearer|token) +([A-Za-z0-9_.~+/=-]+)"#,
    r"Bearer ([A-Za-z0-9_.~+/=-]{16,})",
    r#"curl .*(?:-u|--user) +["']?[^ :]+:([^ \r\n"']+)"#,
    // Values of variables that are named like secrets.
    r#"NAME["']? *(?:=>?|:) *(?:"([^"\r\n]{4,})"|'([^'\r\n]{4,})')"#,
    r#"NAME=([^ \t\r\n"'&;,)=][^ \t\r\n"'&;,)]*)"#,
    r#"(?m)NAME(?::| =) +([A-Za-z0-9][^ \t\r\n"']{5,}\r?$|[A-Za-z0-9_+/.-]*[0-9][A-Za-z0-9_+/=.-]{7,})"#,
    r#"--[a-z-]*(?:password|token|secret|api-key) +([A-Za-z0-9][^ \t\r\n"']{5,})"#,
];

/// How the name of a variable that holds a secret ends.
const NAME: &str = "(?:(?i-u:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|account|private|secret|signing)[_-]?key)|_(?:KEY|KEY_BASE|PASS|PAT|auth))";

/// The text with `***` in place of tokens, keys and passwords.
pub fn redact(text: &str) -> Cow<'_, str> {
    let secret: &Regex = re!(&PATTERNS.join("|").replace("NAME", NAME));
    if !secret.is_match(text) {
        return text.into();
    }
    secret.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().flatten().last().unwrap_or(whole);
        if is_hash(secret.as_str()) && whole.as_str().trim() == secret.as_str() {
            return whole.as_str().to_owned();
        }
        let (before, after) = (whole.start()..secret.start(), secret.end()..whole.end());
        format!("{}{HIDDEN}{}", &text[before], &text[after])
    })
}

/// A checksum on a line of its own is as long as a line of a key.
fn is_hash(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Redacts every text of a failure.
pub fn redact_failure(failure: &mut Failure) {
    let Failure { name, identity, case, command, symptom, symbols, output, .. } = failure;
    let path = match identity {
        Identity::Test { path, .. } | Identity::Shard { path, .. } | Identity::Target(path) => {
            Some(path)
        }
        Identity::Step => None,
    };
    let texts = [name, output].into_iter().chain(path).chain(case).chain(symbols);
    for text in texts.chain(command.iter_mut().flatten()) {
        *text = redact(text).into_owned();
    }
    if let Some(symptom) = symptom
        && let Cow::Owned(line) = redact(&symptom.line)
        && line != symptom.line
    {
        // The compared text is in lower case, in which the patterns may miss the secret.
        symptom.set_line(line);
    }
}
