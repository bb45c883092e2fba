//! A stand-in for GitHub that holds state and speaks HTTP on loopback.

mod api;
mod credentials;
mod model;
mod people;
mod webhooks;

use axum::Router;
use reqwest::Url;
use serde_json::Value;

pub use self::credentials::{
    APP_ID, APP_SLUG, BOT, WEBHOOK_SECRET, private_key, public_key, signed_jwt,
};
pub use self::model::{Commit, File, Role};
use self::model::{Ids, Repository, State, Token};
pub use self::people::*;
pub use self::webhooks::{Delivery, Webhooks};
use crate::wire::{self, Calls, Faults};
use crate::{Shared, Time, days};

#[derive(Clone)]
pub struct GitHub {
    pub webhooks: Webhooks,
    pub calls: Calls,
    pub faults: Faults,
    /// Those of the other host, from which logs and artifacts are downloaded.
    pub download_faults: Faults,
    pub(crate) time: Time,
    state: Shared<State>,
}

impl GitHub {
    pub async fn start(time: Time) -> Self {
        let ((api_listener, api), (storage_listener, storage)) =
            (wire::listen().await, wire::listen().await);
        let webhooks = Webhooks::default();
        let state =
            Shared::new(State { api, storage, webhooks: webhooks.clone(), ..State::default() });
        let github = Self {
            webhooks,
            calls: Calls::default(),
            faults: Faults::default(),
            download_faults: Faults::default(),
            time,
            state,
        };
        wire::serve(api_listener, Router::new().fallback(api::handle).with_state(github.clone()));
        wire::serve(
            storage_listener,
            Router::new().fallback(api::download).with_state(github.clone()),
        );
        github
    }

    /// The API's base URL.
    pub fn url(&self) -> String {
        self.state.lock().api.clone()
    }

    /// Creates the public repository `owner/name`. The App is not installed on it until
    /// [`Repo::install`].
    pub fn create_repo(&self, full_name: &str) -> Repo {
        let mut state = self.state.lock();
        let id = state.ids.next(Ids::REPOSITORY);
        let repo = Repository {
            id,
            api: state.api.clone(),
            full_name: full_name.to_owned(),
            ..Repository::default()
        };
        state.repositories.insert(id, repo);
        state
            .act(id, MAINTAINER, self.time.now() - days(3650))
            .land("Initial commit", File::list(["README.md"]));
        drop(state);
        let repo = Repo { github: self.clone(), id };
        repo.grant(MAINTAINER, Role::Write);
        repo.grant(TRIAGER, Role::Triage);
        repo
    }

    /// A personal token. It opens a private repository only to someone with a role there.
    pub fn personal_token(&self, login: &str) -> String {
        let token = format!("stand-in-token-of-{login}");
        self.state.lock().tokens.insert(token.clone(), Token::Personal(login.to_owned()));
        token
    }

    /// Ends every installation token issued so far, without a word to its holder.
    pub fn expire_tokens(&self) {
        self.state.lock().tokens.retain(|_, token| matches!(token, Token::Personal(_)));
    }

    /// From now on refuses more than 80 writes a minute, 500 writes an hour and 5,000 calls an hour
    /// (60 without a token), on the shared clock.
    pub fn enforce_limits(&self) {
        self.state.lock().budgets.enforced = true;
    }

    /// Lowers the hourly limit of callers with a token.
    pub fn set_hourly_calls(&self, limit: u64) {
        self.state.lock().budgets.hourly_calls = Some(limit);
    }

    /// How many calls went over an enforced limit, or came during a pause that a rate limit had
    /// asked for.
    pub fn violations(&self) -> usize {
        self.state.lock().budgets.violations
    }

    /// Plays the person who submits the manifest form. Returns where GitHub sends their browser
    /// next.
    pub fn register_app(&self, manifest: &str, form_state: &str) -> Url {
        let manifest: Value = serde_json::from_str(manifest).expect("a manifest in JSON");
        assert!(manifest["url"].is_string(), "GitHub requires `url` in a manifest");
        let redirect = manifest["redirect_url"].as_str().expect("`redirect_url` in the manifest");
        let mut state = self.state.lock();
        let code = format!("code{}", state.ids.next(Ids::OTHER));
        state.manifest_codes.insert(code.clone());
        Url::parse_with_params(redirect, [("code", &*code), ("state", form_state)])
            .expect("a valid `redirect_url`")
    }

    /// What should fail a test at its end: comments of the App that it never read, and routes that
    /// do not exist here.
    pub fn loose_ends(&self) -> Vec<String> {
        let state = self.state.lock();
        let comments = state.repositories.values().flat_map(|repo| repo.comments.values());
        let unread = comments.filter(|comment| comment.author == BOT && !comment.read);
        let unread = unread
            .map(|comment| format!("an unread comment on #{}:\n{}", comment.thread, comment.body));
        unread
            .chain(
                state
                    .unknown_routes
                    .iter()
                    .map(|route| format!("a call to an unknown route: {route}")),
            )
            .collect()
    }
}
