//! An issue, or the conversation of a pull request.

use serde_json::json;

use super::{Comment, MAINTAINER, Repo, Verdict};
use crate::github::BOT;
use crate::github::model::{CommentData, ThreadData};

/// An issue that is yet to be opened, by `reporter` unless [`NewIssue::by`] says otherwise.
#[must_use = "call `open`"]
pub struct NewIssue {
    repo: Repo,
    number: Option<u64>,
    data: ThreadData,
}

impl NewIssue {
    pub(super) fn new(repo: Repo, title: &str, body: &str) -> Self {
        let (title, body, author) = (title.to_owned(), body.to_owned(), "reporter".to_owned());
        Self {
            repo,
            number: None,
            data: ThreadData { title, body, author, ..ThreadData::default() },
        }
    }

    pub fn number(self, number: u64) -> Self {
        Self { number: Some(number), ..self }
    }

    /// The empty login stands for a deleted account.
    pub fn by(mut self, login: &str) -> Self {
        self.data.author = login.to_owned();
        self
    }

    pub fn label(mut self, name: &str) -> Self {
        self.data.labels.push(name.to_owned());
        self
    }

    pub fn open(self) -> Thread {
        let number = self.repo.act(&self.data.author.clone(), |act| {
            let number = self.number.unwrap_or_else(|| act.repo.next_number());
            act.open(ThreadData { number, ..self.data });
            number
        });
        self.repo.thread(number)
    }
}

#[derive(Clone)]
pub struct Thread {
    pub repo: Repo,
    pub number: u64,
}

/// What people do.
impl Thread {
    pub fn comment(&self, by: &str, body: &str) -> Comment {
        Comment {
            repo: self.repo.clone(),
            id: self.repo.act(by, |act| act.comment(self.number, body)),
        }
    }

    pub fn set_title(&self, by: &str, title: &str) {
        self.repo.act(by, |act| act.edit(self.number, Some(title), None));
    }

    pub fn set_body(&self, by: &str, body: &str) {
        self.repo.act(by, |act| act.edit(self.number, None, Some(body)));
    }

    pub fn add_label(&self, name: &str) {
        self.repo.act(MAINTAINER, |act| act.add_label(self.number, name));
    }

    #[track_caller]
    pub fn remove_label(&self, name: &str) {
        let removed = self.repo.act(MAINTAINER, |act| act.remove_label(self.number, name));
        assert!(removed, "#{} has no label {name}", self.number);
    }

    pub fn close(&self) {
        self.repo.act(MAINTAINER, |act| act.set_closed(self.number, true));
    }

    pub fn reopen(&self) {
        self.repo.act(MAINTAINER, |act| act.set_closed(self.number, false));
    }

    pub fn set_locked(&self, locked: bool) {
        self.repo.act(MAINTAINER, |act| {
            act.repo.thread_mut(self.number).locked = locked;
            act.changed(self.number, if locked { "locked" } else { "unlocked" }, json!({}));
        });
    }

    pub fn delete(&self) {
        self.repo.act(MAINTAINER, |act| act.delete(self.number));
    }
}

/// What they see.
impl Thread {
    pub fn title(&self) -> String {
        self.look(|thread| thread.title.clone())
    }

    pub fn body(&self) -> String {
        self.look(|thread| thread.body.clone())
    }

    pub fn author(&self) -> String {
        self.look(|thread| thread.author.clone())
    }

    pub fn labels(&self) -> Vec<String> {
        self.look(|thread| thread.labels.clone())
    }

    pub fn is_open(&self) -> bool {
        self.look(|thread| thread.closed_at.is_none())
    }

    /// Reads everyone's comments, oldest first.
    pub fn comments(&self) -> Vec<Comment> {
        self.read(|_| true)
    }

    /// Reads the App's comments, oldest first.
    pub fn replies(&self) -> Vec<Comment> {
        self.read(|comment| comment.author == BOT)
    }

    /// Reads the App's only comment.
    #[track_caller]
    pub fn reply(&self) -> Comment {
        self.only(self.replies(), "comment")
    }

    /// Reads the App's only comment that has not been read yet.
    #[track_caller]
    pub fn new_reply(&self) -> Comment {
        self.only(self.read(|comment| comment.author == BOT && !comment.read), "new comment")
    }

    /// Reads the App's newest comment that opens with a verdict, and checks that verdict and the
    /// default label.
    #[track_caller]
    pub fn expect(&self, verdict: Verdict) -> Comment {
        let newest = self.repo.look(|repo| {
            let replies = repo.comments_on(self.number).filter(|comment| comment.author == BOT);
            replies
                .filter(|comment| Verdict::of(&comment.body).is_some())
                .last()
                .map(|comment| comment.id)
        });
        let Some(reply) = self.read(|comment| Some(comment.id) == newest).pop() else {
            panic!("#{} has no verdict. The App's comments: {:#?}", self.number, self.replies());
        };
        assert_eq!(reply.verdict(), Some(verdict), "on #{}: {reply:?}", self.number);
        assert_eq!(
            self.verdict_labels(),
            Vec::from_iter(verdict.label()),
            "the labels of #{}",
            self.number
        );
        reply
    }

    /// Checks that the App has left neither a comment nor a label.
    #[track_caller]
    pub fn expect_silence(&self) {
        let (replies, labels) = (self.replies(), self.verdict_labels());
        assert!(
            replies.is_empty() && labels.is_empty(),
            "#{} has {labels:?} and {replies:#?}",
            self.number
        );
    }

    fn verdict_labels(&self) -> Vec<String> {
        let ours =
            |label: &String| Verdict::ALL.iter().any(|verdict| verdict.label() == Some(label));
        self.labels().into_iter().filter(ours).collect()
    }

    #[track_caller]
    fn only(&self, mut comments: Vec<Comment>, what: &str) -> Comment {
        assert!(
            comments.len() == 1,
            "expected one {what} of the App on #{}, found {comments:#?}",
            self.number
        );
        comments.remove(0)
    }

    fn read(&self, wanted: impl Fn(&CommentData) -> bool) -> Vec<Comment> {
        self.repo.change(|repo| {
            let ids: Vec<u64> =
                repo.comments_on(self.number).filter(|it| wanted(it)).map(|it| it.id).collect();
            ids.iter().for_each(|id| repo.comment_mut(*id).read = true);
            ids.into_iter().map(|id| Comment { repo: self.repo.clone(), id }).collect()
        })
    }

    fn look<T>(&self, look: impl FnOnce(&ThreadData) -> T) -> T {
        self.repo.look(|repo| look(repo.thread(self.number)))
    }
}
