//! The frame of every page. Pages load nothing from elsewhere and run no script.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "private, no-store"),
];

/// What a group of pages adds to the document's head and to the bar at the top.
#[derive(Default)]
pub struct Frame {
    pub head: Markup,
    pub navigation: Markup,
}

pub fn page(status: StatusCode, title: &str, content: Markup) -> Response {
    framed(status, title, Frame::default(), content)
}

pub fn framed(status: StatusCode, title: &str, frame: Frame, content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) " · Alibi" }
                (frame.head)
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { a href="/" { "Alibi" } (frame.navigation) }
                main { h1 { (title) } (content) }
            }
        }
    };
    (status, HEADERS, page).into_response()
}
