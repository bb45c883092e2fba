//! The App, its installations and tokens, and people's rights.

use jiff::Timestamp;
use serde_json::json;

use super::request::{Answer, Caller, NOT_FOUND, Refusal, Request};
use super::{NEEDS_TOKEN, NOT_ACCESSIBLE, created, ok};
use crate::github::model::{Ids, Repository, Role, State, Token, shape};
use crate::github::{WEBHOOK_SECRET, private_key};
use crate::hours;

pub const SUSPENDED: Refusal = Refusal(403, "This installation has been suspended");

fn require_jwt(request: &Request) -> Result<(), Refusal> {
    if request.caller == Caller::App {
        Ok(())
    } else {
        Err(Refusal(401, "A JSON web token could not be decoded"))
    }
}

pub fn show(request: &Request) -> Answer {
    require_jwt(request)?;
    ok(shape::app())
}

pub fn installations(state: &State, request: &Request) -> Answer {
    require_jwt(request)?;
    request.page(0, state.installations.values())?.list(shape::installation)
}

/// The stand-in keeps no record of deliveries. A test that needs one plans it as a fault.
pub fn deliveries(request: &Request) -> Answer {
    require_jwt(request)?;
    ok(json!([]))
}

pub fn issue_token(state: &mut State, request: &Request, id: u64) -> Answer {
    require_jwt(request)?;
    let installation = state.installations.get(&id).ok_or(NOT_FOUND)?;
    if installation.suspended_at.is_some() {
        return Err(SUSPENDED);
    }
    let token = format!("ghs_stand_in_{}", state.ids.next(Ids::OTHER));
    state.tokens.insert(token.clone(), Token::Installation(id));
    // Clients compare this with real time.
    let expires_at = format!("{:.0}", Timestamp::now() + hours(1));
    let permissions = &shape::installation(installation)["permissions"];
    created(json!({ "token": token, "expires_at": expires_at, "permissions": permissions }))
}

pub fn repositories(state: &State, request: &Request) -> Answer {
    let Caller::Installation(id) = request.caller else { return Err(NOT_ACCESSIBLE) };
    let total = state.repositories_of(id).count();
    request.page(0, state.repositories_of(id))?.counted("repositories", total, shape::repository)
}

pub fn convert(state: &mut State, code: &str) -> Answer {
    state.manifest_codes.take(code).ok_or(NOT_FOUND)?;
    let secrets = json!({
        "pem": private_key(),
        "webhook_secret": WEBHOOK_SECRET,
        "client_id": "stand-in-client",
        "client_secret": "stand-in-client-secret",
    });
    created(shape::merged(shape::app(), secrets))
}

/// `permission` knows only the old roles: triage shows as read there, and maintain as write.
pub fn permission(repo: &Repository, request: &Request, login: &str) -> Answer {
    if request.caller == Caller::Anonymous {
        return Err(NEEDS_TOKEN);
    }
    let (permission, role) = match repo.roles.get(login) {
        None if repo.private => ("none", ""),
        None | Some(Role::Read) => ("read", "read"),
        Some(Role::Triage) => ("read", "triage"),
        Some(Role::Write) => ("write", "write"),
        Some(Role::Maintain) => ("write", "maintain"),
        Some(Role::Admin) => ("admin", "admin"),
    };
    ok(json!({ "permission": permission, "role_name": role, "user": shape::user(login) }))
}
