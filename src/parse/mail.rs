//! Takes a report out of the mail that carried it.

use mail_parser::MessageParser;

use super::Report;
use crate::text::{head, re, same_login};

/// The comment inside a saved mail or a mailing list's copy; any other text as it is.
pub fn unwrap(text: &str, senders: &[String]) -> String {
    let has_headers = re!(r"^(From [^\n]*\n)?[A-Za-z][A-Za-z0-9-]*: ").is_match(head(text, 1000));
    let message = has_headers.then(|| MessageParser::default().parse(text)).flatten();
    let body = message.as_ref().and_then(|message| message.body_text(0)).unwrap_or(text.into());
    if Report::opens(&body) {
        return body.into_owned();
    }
    // The list puts `login wrote:` before the comment. Only the first counts: a later one is part
    // of a quote.
    let copy = re!(r"(?m)^([^ >\n]+) wrote:").captures(&body).and_then(|found| {
        let end = found.get(0)?.end();
        senders.iter().any(|sender| same_login(sender, &found[1])).then(|| &body[end..])
    });
    copy.unwrap_or(text).to_owned()
}
