//! The page for a contributor who has just had a reply.

use axum::http::StatusCode;
use axum::response::Response;
use maud::PreEscaped;

use super::layout;
use crate::reply;

pub async fn show() -> Response {
    let (title, text) = reply::guide();
    layout::page(StatusCode::OK, title, PreEscaped(reply::html(text)))
}
