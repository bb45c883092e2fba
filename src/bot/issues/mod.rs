//! The job of one issue, and so the only writer on it: answer commands, update the summary, and say
//! when its failure is back or has gone quiet. It asks GitHub nothing unless the store shows that
//! there is something to write.

mod file;
mod matches;
mod unasked;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub(super) use self::file::Filing;
use self::matches::Matches;
use super::Bot;
use super::commands::room_for_answers;
use super::record::Edit;
use super::writer::{Conversation, Post, Writer, unless_refused};
use crate::clock::{days, hours};
use crate::command::{Command, Name};
use crate::github::Optional;
use crate::github::model::Comment;
use crate::model::Issue;
use crate::queue::Later;
use crate::reply::{self, Answer, Marker};
use crate::settings::When;
use crate::store::{Followed, Intent, JobEnd, Lease, Priority, Request};
use crate::text::fingerprint;

/// The least time between two edits that nobody asked for.
pub const BETWEEN_EDITS: SignedDuration = hours(1);
/// An issue that is younger is not called quiet, even if its failure was over before it was filed.
const YOUNGEST_QUIET: SignedDuration = days(3);

/// All that should stand on an issue.
struct Wanted {
    summary: Option<String>,
    answer: Option<String>,
    /// A new comment that is due.
    news: Option<(Marker, String)>,
}

impl Wanted {
    fn digest(&self) -> i64 {
        fingerprint(&[
            self.summary.as_deref().unwrap_or_default(),
            self.answer.as_deref().unwrap_or_default(),
        ])
    }
}

impl Bot {
    pub(super) async fn look_at_issue(
        &self,
        repo: u64,
        number: u64,
        lease: &Lease,
    ) -> Result<JobEnd> {
        let Some(scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        let (writer, store) = (self.writer(&scope, lease), scope.store());
        if let Some(end) = scope.check_hidden_issue(number).await? {
            return Ok(end);
        }
        let requests = store.open_requests(repo, number).await?;
        let Some(issue) = store.issue(repo, number).await?.filter(|_| writer.is_live()) else {
            for request in &requests {
                store.close_request(repo, request, false).await?;
            }
            return Ok(JobEnd::Done);
        };
        let mut followed = store.followed(repo, number).await?.unwrap_or_default();
        let mut answered = Vec::new();
        for request in requests {
            if room_for_answers(&store.answered(repo, &request).await?) > answered.len() as i64 {
                answered.push(request);
            } else {
                store.close_request(repo, &request, false).await?;
            }
        }
        let is_asked_now = answered.iter().any(|request| writer.asks_for_matches(request));
        followed.is_asked |= is_asked_now;

        scope.extend_coverage(number, &followed).await?;
        let matches = scope.matches(&issue).await?;
        let quiet_at = quiet_at(&issue, &followed, &matches);
        let wording = self.sources.wording(&scope.repo);
        let wanted = Wanted {
            summary: followed.is_ours.then(|| reply::summary(&matches.incidents, &wording)),
            answer: followed
                .is_asked
                .then(|| reply::matches(&matches.incidents, &matches.miss, &wording)),
            news: writer.news(&issue, &matches, quiet_at).await?,
        };
        let has_changed =
            (followed.is_ours || followed.is_asked) && wanted.digest() != followed.digest;
        let may_edit_at = followed.shown_at.map_or(Timestamp::MIN, |shown| shown + BETWEEN_EDITS);
        let edits = is_asked_now || has_changed && self.now() >= may_edit_at;
        if edits || wanted.news.is_some() || !answered.is_empty() {
            writer.write_on_issue(number, &wanted, edits, &answered).await?;
        }
        let later = [
            (has_changed && !edits).then_some(may_edit_at),
            quiet_at.filter(|at| *at > self.now()),
        ];
        let again =
            |at| JobEnd::Again { at, priority: Some(Priority::Hindsight), holds_from: None };
        Ok(later.into_iter().flatten().min().map_or(JobEnd::Done, again))
    }
}

/// When an open issue of ours counts as quiet, unless its failure is seen again.
fn quiet_at(issue: &Issue, followed: &Followed, matches: &Matches) -> Option<Timestamp> {
    let last = matches.incidents.iter().map(|incident| incident.quiet_at).max()?;
    (followed.is_ours && issue.is_open()).then_some(last.max(issue.created_at? + YOUNGEST_QUIET))
}

impl Writer<'_> {
    fn asks_for_matches(&self, request: &Request) -> bool {
        let mut names = request.commands.iter().filter_map(Command::name);
        let is_on = |name| self.scope.settings.commands.contains(&name);
        names.any(|name| matches!(name, Name::Judge | Name::Why) && is_on(name))
    }

    /// The comment that the issue is owed, if it has not had it.
    async fn news(
        &self,
        issue: &Issue,
        matches: &Matches,
        quiet_at: Option<Timestamp>,
    ) -> Result<Option<(Marker, String)>> {
        let marker = match issue.closed_at {
            _ if self.scope.settings.comment == When::Never => return Ok(None),
            Some(closed) => Marker::CameBack(closed.as_second()),
            None if quiet_at.is_some_and(|at| at <= self.scope.now()) => Marker::GoneQuiet,
            None => return Ok(None),
        };
        let intent =
            Intent { repo: self.scope.repo.id, pull: Some(issue.number), what: marker.to_string() };
        if self.scope.store().attempt(&intent).await?.is_some_and(|it| it.created.is_some()) {
            return Ok(None);
        }
        let wording = self.scope.sources.wording(&self.scope.repo);
        let text = if issue.is_open() {
            let latest = matches.incidents.iter().max_by_key(|incident| incident.last_seen);
            latest.map(|latest| reply::gone_quiet(latest, &wording))
        } else {
            let back = self.scope.comeback(issue, matches).await?;
            back.map(|(run, incident)| reply::came_back(&run, incident, &wording))
        };
        Ok(text.map(|text| (marker, text)))
    }

    async fn write_on_issue(
        &self,
        number: u64,
        wanted: &Wanted,
        edits: bool,
        requests: &[Request],
    ) -> Result<()> {
        let (store, repo, read_at) = (self.scope.store(), self.scope.repo.id, self.scope.now());
        let (github, posted) = (self.scope.github(), store.posted(repo, number).await?);
        let is_ours = |comment: &Comment| {
            self.scope.is_us(&comment.user.login) || posted.contains(&comment.id)
        };
        let (name, issue, comments) = tokio::join!(
            self.scope.check_name(),
            github.issue(number),
            github.comments(number, is_ours)
        );
        name?;
        let Some(issue) = issue.optional()? else {
            self.scope.issue_is_missing(number).await?;
            return Err(Later::at(read_at));
        };
        // We may have missed that it was closed, reopened or rewritten.
        let known = store.issue(repo, number).await?;
        self.scope.record_issue(&issue, Edit::default()).await?;
        if store.issue(repo, number).await?.map(|now| (now.closed_at, now.body))
            != known.map(|it| (it.closed_at, it.body))
        {
            return Err(Later::at(read_at));
        }
        let mut ours = Vec::from_iter(
            comments?.into_iter().filter_map(|it| Some((Marker::of(&it.body)?, it))),
        );
        let mut thread = Conversation { number, is_locked: issue.locked, read_at, ours: &mut ours };

        let had_answer = thread.own(&Marker::Matches).is_some();
        if edits {
            let is_asked_now = requests.iter().any(|request| self.asks_for_matches(request));
            let (post, priority) = if is_asked_now {
                (Post::Always, Priority::Command)
            } else {
                (Post::Never, Priority::Hindsight)
            };
            if let Some(answer) = &wanted.answer {
                self.comment_in(&mut thread, Marker::Matches, answer, post, priority).await?;
            }
            if let Some(summary) = &wanted.summary {
                self.edit_summary(number, &issue.body, summary).await?;
            }
            store.save_shown(repo, number, wanted.answer.is_some(), wanted.digest()).await?;
        }
        for request in requests {
            self.answer_on_issue(&mut thread, request, had_answer).await?;
            store.close_request(repo, request, true).await?;
        }
        if let Some((marker, text)) = &wanted.news {
            self.comment_in(&mut thread, marker.clone(), text, Post::Once, Priority::Hindsight)
                .await?;
        }
        Ok(())
    }

    /// GitHub has no conditional edit, so the body is read again after the wait for a turn.
    async fn edit_summary(&self, number: u64, body: &str, summary: &str) -> Result<()> {
        if reply::with_summary(body, summary).is_none_or(|edited| edited == body) {
            return Ok(());
        }
        let github = self.turn(Priority::Hindsight).await?;
        if let Some(edited) = reply::with_summary(&github.issue(number).await?.body, summary) {
            unless_refused(github.edit_issue(number, &edited).await)?;
        }
        Ok(())
    }

    async fn answer_on_issue(
        &self,
        thread: &mut Conversation<'_>,
        request: &Request,
        had_answer: bool,
    ) -> Result<()> {
        let answer = |command: &Command| match (command, command.name()) {
            (Command::Unknown { word, nearest }, _) => {
                Some(Answer::Typo { word: word.clone(), nearest: *nearest })
            }
            (_, Some(name)) if !self.scope.settings.commands.contains(&name) => {
                Some(Answer::Off(name))
            }
            (_, Some(Name::Help)) => Some(self.help()),
            (_, Some(Name::Judge | Name::Why) | None) => None,
            (_, Some(name)) => Some(Answer::NotOnIssues(name)),
        };
        let wording = self.scope.sources.wording(&self.scope.repo);
        let answers = request.commands.iter().filter_map(answer);
        let texts = Vec::from_iter(answers.map(|it| reply::answer(&it, &wording)));
        if !texts.is_empty() {
            let (marker, text) = (Marker::Answer(request.comment), texts.join("\n\n---\n\n"));
            self.comment_in(thread, marker, &text, Post::Once, Priority::Command).await?;
        } else if had_answer && !thread.is_locked {
            self.react(request.comment).await?;
        }
        Ok(())
    }
}
