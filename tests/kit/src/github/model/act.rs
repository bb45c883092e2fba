//! Changes to a repository, each with the webhook that GitHub sends for it.

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{CommentData, Commit, DEFAULT_BRANCH, File, Ids, Repository, ThreadData, shape};
use crate::github::Webhooks;

/// GitHub sends only the events that the App's manifest asks for.
fn is_subscribed(event: &str) -> bool {
    let mut lines = include_str!("../../../../../app-manifest.yml").lines();
    lines.any(|line| line.split_whitespace().take(2).eq(["-", event]))
}

/// Someone at work in one repository, at one moment.
pub struct Act<'a> {
    pub repo: &'a mut Repository,
    pub ids: &'a mut Ids,
    pub webhooks: &'a Webhooks,
    /// The installation that hears of it.
    pub listener: Option<u64>,
    pub by: String,
    pub at: Timestamp,
}

impl Act<'_> {
    pub fn announce(&self, event: &str, details: impl FnOnce() -> Value) {
        let Some(id) = self.listener.filter(|_| is_subscribed(event)) else { return };
        self.webhooks.send(event, || {
            let installation = json!({ "id": id, "node_id": format!("I_{id}") });
            let (repository, sender) = (shape::repository(self.repo), shape::user(&self.by));
            shape::merged(
                json!({ "installation": installation, "repository": repository, "sender": sender }),
                details(),
            )
        });
    }

    fn announce_thread(&self, number: u64, action: &str, details: Value) {
        let thread = self.repo.thread(number);
        let details = shape::merged(json!({ "action": action }), details);
        match &thread.pull {
            Some(pull) => self.announce("pull_request", || {
                shape::merged(
                    json!({ "number": number, "pull_request": shape::pull(self.repo, thread, pull) }),
                    details,
                )
            }),
            None => {
                self.announce("issues", || shape::merged(json!({ "issue": shape::issue(self.repo, thread) }), details))
            }
        }
    }

    fn announce_comment(&self, comment: &CommentData, action: &str, details: Value) {
        self.announce("issue_comment", || {
            let issue = shape::issue(self.repo, self.repo.thread(comment.thread));
            let comment = shape::comment(self.repo, comment);
            shape::merged(json!({ "action": action, "issue": issue, "comment": comment }), details)
        });
    }

    fn touch(&mut self, number: u64) {
        let before = self.repo.thread(number).updated_at;
        let after = before.max(self.at);
        self.repo.thread_mut(number).updated_at = after;
        self.repo.threads_by_update.remove(&(before, number));
        self.repo.threads_by_update.insert((after, number));
    }

    /// Records that a thread has just been changed.
    pub fn changed(&mut self, number: u64, action: &str, details: Value) {
        self.touch(number);
        self.announce_thread(number, action, details);
    }

    pub fn open(&mut self, thread: ThreadData) {
        let number = thread.number;
        let thread = ThreadData {
            author: self.by.clone(),
            created_at: self.at,
            updated_at: self.at,
            ..thread
        };
        assert!(
            self.repo.threads.insert(number, thread).is_none(),
            "thread {number} exists already"
        );
        self.repo.threads_by_creation.insert((self.at, number));
        self.changed(number, "opened", json!({}));
    }

    pub fn edit(&mut self, number: u64, title: Option<&str>, body: Option<&str>) {
        let thread = self.repo.thread_mut(number);
        let mut changes = Map::new();
        for (key, text, new) in
            [("title", &mut thread.title, title), ("body", &mut thread.body, body)]
        {
            if let Some(new) = new.filter(|new| new != text) {
                changes.insert(
                    key.to_owned(),
                    json!({ "from": std::mem::replace(text, new.to_owned()) }),
                );
            }
        }
        if !changes.is_empty() {
            self.changed(number, "edited", json!({ "changes": changes }));
        }
    }

    pub fn set_closed(&mut self, number: u64, closed: bool) {
        let thread = self.repo.thread_mut(number);
        if thread.closed_at.is_some() != closed {
            thread.closed_at = closed.then_some(self.at);
            self.changed(number, if closed { "closed" } else { "reopened" }, json!({}));
        }
    }

    /// GitHub's staff can delete a pull request too, and no event tells of that.
    pub fn delete(&mut self, number: u64) {
        if self.repo.thread(number).pull.is_none() {
            self.announce_thread(number, "deleted", json!({}));
        }
        let thread = self.repo.threads.remove(&number).expect("a known thread");
        self.repo.threads_by_creation.remove(&(thread.created_at, number));
        self.repo.threads_by_update.remove(&(thread.updated_at, number));
        self.repo.deleted_threads.insert(number);
        for id in thread.comments {
            self.forget_comment(id);
        }
    }

    pub fn add_label(&mut self, number: u64, name: &str) {
        let labels = &mut self.repo.thread_mut(number).labels;
        if !labels.iter().any(|label| label.eq_ignore_ascii_case(name)) {
            labels.push(name.to_owned());
            self.changed(number, "labeled", json!({ "label": shape::label(name) }));
        }
    }

    /// Returns whether the label was there.
    pub fn remove_label(&mut self, number: u64, name: &str) -> bool {
        let labels = &mut self.repo.thread_mut(number).labels;
        let Some(position) = labels.iter().position(|label| label.eq_ignore_ascii_case(name))
        else {
            return false;
        };
        let label = shape::label(&labels.remove(position));
        self.changed(number, "unlabeled", json!({ "label": label }));
        true
    }

    pub fn comment(&mut self, number: u64, body: &str) -> u64 {
        let id = self.ids.next(Ids::COMMENT);
        let comment = CommentData {
            id,
            thread: number,
            author: self.by.clone(),
            body: body.to_owned(),
            created_at: self.at,
            updated_at: self.at,
            edits: 0,
            reactions: Vec::new(),
            read: false,
        };
        self.repo.thread_mut(number).comments.push(id);
        self.touch(number);
        self.announce_comment(&comment, "created", json!({}));
        self.repo.comments.insert(id, comment);
        self.repo.comments_by_update.insert((self.at, id));
        id
    }

    /// An edit to the same text leaves no trace.
    pub fn edit_comment(&mut self, id: u64, body: &str) {
        let comment = self.repo.comment_mut(id);
        if comment.body == body {
            return;
        }
        let from = std::mem::replace(&mut comment.body, body.to_owned());
        let before = std::mem::replace(&mut comment.updated_at, self.at);
        comment.edits += 1;
        let number = comment.thread;
        self.repo.comments_by_update.remove(&(before, id));
        self.repo.comments_by_update.insert((self.at, id));
        self.touch(number);
        self.announce_comment(
            &self.repo.comments[&id],
            "edited",
            json!({ "changes": { "body": { "from": from } } }),
        );
    }

    pub fn delete_comment(&mut self, id: u64) {
        let comment = self.forget_comment(id);
        self.repo.thread_mut(comment.thread).comments.retain(|other| *other != id);
        self.touch(comment.thread);
        self.announce_comment(&comment, "deleted", json!({}));
    }

    fn forget_comment(&mut self, id: u64) -> CommentData {
        let comment = self.repo.comments.remove(&id).expect("a known comment");
        self.repo.comments_by_update.remove(&(comment.updated_at, id));
        comment
    }

    /// Makes a commit that is on no branch yet.
    pub fn commit(&mut self, parent: Option<String>, message: &str, files: Vec<File>) -> Commit {
        let seed = format!("{}/{}", self.repo.id, self.repo.commits.len());
        let sha = hex::encode(&Sha256::digest(seed)[..20]);
        let commit = Commit {
            sha,
            parent,
            message: message.to_owned(),
            author: self.by.clone(),
            at: self.at,
            files,
        };
        self.repo.commits.insert(commit.sha.clone(), commit.clone());
        commit
    }

    /// Adds a commit to the default branch.
    pub fn land(&mut self, message: &str, files: Vec<File>) -> Commit {
        let parent = self.repo.branches.get(DEFAULT_BRANCH).cloned();
        let commit = self.commit(parent, message, files);
        self.move_branch(DEFAULT_BRANCH, &commit);
        commit
    }

    pub fn move_branch(&mut self, branch: &str, to: &Commit) {
        let before = self.repo.branches.insert(branch.to_owned(), to.sha.clone());
        self.announce("push", || shape::push(self.repo, branch, before, to));
    }
}
