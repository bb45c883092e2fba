//! A request's parameters, and the paging of its answer.

use std::collections::BTreeMap;
use std::str::FromStr;

use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use reqwest::Url;
use serde_json::Value;

use crate::wire;

pub type Answer = Result<Response, Refusal>;

/// An error's status and message.
pub struct Refusal(pub u16, pub &'static str);

pub const NOT_FOUND: Refusal = Refusal(404, "Not Found");
pub const INVALID: Refusal = Refusal(422, "Validation Failed");

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        wire::error(self.0, self.1)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Caller {
    Anonymous,
    App,
    Installation(u64),
    Person(String),
}

pub struct Request {
    pub caller: Caller,
    pub now: Timestamp,
    pub method: Method,
    pub segments: Vec<String>,
    pub body: Value,
    url: Url,
    query: BTreeMap<String, String>,
}

impl Request {
    pub fn new(
        api: &str,
        parts: &Parts,
        body: &[u8],
        caller: Caller,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let url = Url::parse(&format!("{api}{}", parts.uri)).map_err(|_| NOT_FOUND)?;
        let decode = |segment| percent_decode_str(segment).decode_utf8_lossy().into_owned();
        let segments = url.path().split('/').skip(1).map(decode).collect();
        let query = url.query_pairs().into_owned().collect();
        let body = if body.is_empty() { Ok(Value::Null) } else { serde_json::from_slice(body) };
        let body = body.map_err(|_| Refusal(400, "Problems parsing JSON"))?;
        Ok(Self { caller, now, method: parts.method.clone(), segments, body, url, query })
    }

    pub fn is_write(&self) -> bool {
        self.method != Method::GET
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Refusal> {
        self.param(name).map(|text| text.parse().map_err(|_| INVALID)).transpose()
    }

    pub fn since(&self) -> Result<Timestamp, Refusal> {
        Ok(self.parsed("since")?.unwrap_or(Timestamp::MIN))
    }

    /// Whether `state`, which defaults to open, admits a thread in this one.
    pub fn admits_state(&self, state: &str) -> bool {
        [state, "all"].contains(&self.param("state").unwrap_or("open"))
    }

    /// A string in the body, of at most `longest` characters.
    pub fn text(&self, key: &str, longest: usize) -> Result<Option<&str>, Refusal> {
        match self.body[key].as_str() {
            Some(text) if text.chars().count() > longest => Err(INVALID),
            text => Ok(text),
        }
    }

    /// The same URL under `/repositories/{id}`, as GitHub writes it in redirects and links.
    pub fn url_by_id(&self, repository: u64) -> Url {
        let mut url = self.url.clone();
        if self.segments[0] == "repos" {
            let rest: String =
                self.url.path().split('/').skip(4).map(|segment| format!("/{segment}")).collect();
            url.set_path(&format!("/repositories/{repository}{rest}"));
        }
        url
    }

    fn page_size(&self) -> Result<usize, Refusal> {
        Ok(self.parsed("per_page")?.unwrap_or(30).clamp(1, 100))
    }

    fn page_number(&self) -> Result<usize, Refusal> {
        Ok(self.parsed("page")?.unwrap_or(1).max(1))
    }

    /// How many items precede the page that `page` asks for.
    pub fn offset(&self) -> Result<usize, Refusal> {
        Ok((self.page_number()? - 1).saturating_mul(self.page_size()?))
    }

    /// The page that `page` asks for.
    pub fn page<T>(
        &self,
        repository: u64,
        items: impl Iterator<Item = T>,
    ) -> Result<Page<T>, Refusal> {
        self.first_page(repository, items.skip(self.offset()?), |_| None)
    }

    /// The first of `items`. The link to the rest carries the last one's `cursor`, if it has one,
    /// as `after`.
    pub fn first_page<T>(
        &self,
        repository: u64,
        mut items: impl Iterator<Item = T>,
        cursor: impl Fn(&T) -> Option<String>,
    ) -> Result<Page<T>, Refusal> {
        let shown: Vec<T> = items.by_ref().take(self.page_size()?).collect();
        let mut query = self.query.clone();
        query.insert("page".to_owned(), (self.page_number()? + 1).to_string());
        query.extend(shown.last().and_then(cursor).map(|cursor| ("after".to_owned(), cursor)));
        let mut next = self.url_by_id(repository);
        next.query_pairs_mut().clear().extend_pairs(query);
        Ok(Page { items: shown, next: items.next().map(|_| next) })
    }
}

pub struct Page<T> {
    items: Vec<T>,
    next: Option<Url>,
}

impl<T> Page<T> {
    /// Answers with a plain list.
    pub fn list(self, show: impl Fn(T) -> Value) -> Answer {
        self.answer(|items| items.into_iter().map(show).collect())
    }

    /// Answers with the list under `key`, beside the count of all pages' items.
    pub fn counted(self, key: &str, total: usize, show: impl Fn(T) -> Value) -> Answer {
        self.answer(|items| {
            let items: Value = items.into_iter().map(show).collect();
            serde_json::json!({ "total_count": total, "incomplete_results": false, key: items })
        })
    }

    fn answer(self, body: impl FnOnce(Vec<T>) -> Value) -> Answer {
        let link = self.next.map(|next| [(header::LINK, format!("<{next}>; rel=\"next\""))]);
        Ok((link, wire::json_response(200, body(self.items))).into_response())
    }
}
