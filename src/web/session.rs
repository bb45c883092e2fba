//! `/login` and `/logout`: signs a browser in as the operator, and out again.

use std::sync::Arc;
use std::time::Duration;

use axum::Form;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use maud::{Markup, html};
use secrecy::ExposeSecret;
use serde::Deserialize;
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::timeout::TimeoutLayer;

use super::access::{Visitor, is_same_secret};
use super::{Site, cookie, layout};
use crate::limits;

const LONGEST_REQUEST: Duration = Duration::from_secs(30);

pub fn login_route() -> MethodRouter<Arc<Site>> {
    get(show_form).post(sign_in).layer((
        RequestBodyLimitLayer::new(limits::REQUEST_HEAD_BYTES),
        TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, LONGEST_REQUEST),
    ))
}

async fn show_form(State(site): State<Arc<Site>>, visitor: Visitor) -> Response {
    if visitor.is_operator {
        return Redirect::to("/").into_response();
    }
    layout::page(StatusCode::OK, "Sign in", form(&site, None))
}

#[derive(Deserialize)]
struct Entered {
    token: String,
}

async fn sign_in(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Form(entered): Form<Entered>,
) -> Response {
    let is_right = site.operator_token.get().is_some_and(|token| {
        is_same_secret(token.expose_secret().trim().as_bytes(), entered.token.trim().as_bytes())
    });
    if is_right {
        return cookie::redirect_signed_in(&site, &headers, "/");
    }
    let mistake = Some("That is not the operator's token.");
    layout::page(StatusCode::FORBIDDEN, "Sign in", form(&site, mistake))
}

pub async fn sign_out(headers: HeaderMap) -> Response {
    cookie::redirect_signed_out(&headers, "/")
}

fn form(site: &Site, mistake: Option<&str>) -> Markup {
    html! {
        p { "The operator sees Alibi's status and its private repositories." }
        @if site.operator_token.get().is_some() {
            form.setup method="post" action="/login" {
                div.field {
                    label for="token" { "Operator's token" }
                    input #token type="password" name="token" required autofocus
                        autocomplete="current-password" aria-describedby="token-help";
                    @if let Some(mistake) = mistake { p role="alert" { (mistake) } }
                    p.help #token-help {
                        "It is " code { "ALIBI_OPERATOR_TOKEN" } " if that is set, and otherwise "
                        code { "operator_token" } " in " code { "alibi-credentials.json" } "."
                    }
                }
                button { "Sign in" }
            }
        } @else {
            p {
                "This server has no operator's token. Set " code { "ALIBI_OPERATOR_TOKEN" }
                " and restart it, or run " code { "alibi doctor" } " to see its status."
            }
        }
    }
}
