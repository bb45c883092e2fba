//! An issue's comments. Often only they name the test, or say that it is flaky.

use super::pin;
use crate::model::{Issue, IssueComment};
use crate::prose::issue::{IssueReading, Topic};
use crate::prose::titles;

/// Whether the issue is about CI, so that its comments are worth reading. A pin says all that its
/// issue covers.
pub fn are_wanted(issue: &Issue) -> bool {
    let reading = IssueReading::new(&issue.title, &issue.body, &issue.labels);
    let names_a_test = reading.mentions.iter().any(|mention| mention.is_test());
    let is_about_ci = reading.topic == Topic::Ci || reading.flaky || names_a_test;
    is_about_ci && !pin::has_pin(&issue.body)
}

/// Whether a comment names a test, quotes an error, calls something flaky or blames a change.
/// "Ping" does none.
pub fn adds_something(comment: &IssueComment) -> bool {
    let reading = IssueReading::of_comment(&comment.body);
    let blames = comment
        .body
        .lines()
        .any(|line| titles::blames(line) && !titles::references(line).is_empty());
    reading.flaky || !reading.mentions.is_empty() || !reading.symptoms.is_empty() || blames
}

/// Each issue, and the issue again with each of its comments, as if the commenter had edited that
/// in. So a comment is held to the same rules of time and authorship as any other text.
pub fn with_comments(issues: &[Issue]) -> Vec<Issue> {
    let mut accounts = Vec::new();
    for issue in issues {
        let bare = Issue { comments: Vec::new(), ..issue.clone() };
        let comments =
            if !issue.comments.is_empty() && are_wanted(issue) { &issue.comments[..] } else { &[] };
        let with_comment = |comment: &IssueComment| Issue {
            body: format!("{}\n\n{}", bare.body, comment.body),
            author: comment.author.clone(),
            // An undated comment may be from any time.
            created_at: comment.at.and(bare.created_at),
            edited_at: comment.at.max(bare.edited_at),
            original: None,
            trusted: false,
            ..bare.clone()
        };
        let commented: Vec<_> =
            comments.iter().filter(|it| adds_something(it)).map(with_comment).collect();
        accounts.push(bare);
        accounts.extend(commented);
    }
    accounts
}
