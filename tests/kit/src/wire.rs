//! What both stand-ins do with a request besides answering it: log it, and fail on demand.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use axum::Router;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::Shared;

/// One request that a stand-in received.
#[derive(Clone)]
pub struct Call {
    pub at: Timestamp,
    pub method: String,
    pub path: String,
    pub query: String,
    pub user_agent: String,
    /// Absent until it is answered.
    pub status: Option<u16>,
    /// The length of the longest chain of requests, each made after the one before was answered,
    /// that ends with it.
    pub round: usize,
}

impl std::fmt::Debug for Call {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} {} {}?{} {:?}",
            self.at, self.method, self.path, self.query, self.status
        )
    }
}

impl Call {
    /// A *route* picks requests by method and by the end of the path. `*` stands for any method or
    /// for one segment: `"POST /issues/*/comments"`, `"GET /files"`, `"PATCH"`, `"*"`.
    pub fn is(&self, route: &str) -> bool {
        let (method, pattern) = route.split_once(' ').unwrap_or((route, ""));
        let mut segments = self.path.rsplit('/');
        let mut wanted = pattern.rsplit('/').filter(|part| !part.is_empty());
        (method == "*" || method == self.method)
            && wanted
                .all(|part| segments.next().is_some_and(|segment| part == "*" || part == segment))
    }

    /// Whether it asks to change a repository.
    pub fn is_write(&self) -> bool {
        self.method != "GET" && self.path.starts_with("/repos")
    }
}

/// The requests that a stand-in received, oldest first.
#[derive(Clone, Default)]
pub struct Calls(Shared<Log>);

#[derive(Default)]
struct Log {
    calls: Vec<Call>,
    forgotten: usize,
    answered_rounds: usize,
    unanswered: usize,
    most_at_once: usize,
}

impl Calls {
    pub fn all(&self) -> Vec<Call> {
        self.to("*")
    }

    pub fn to(&self, route: &str) -> Vec<Call> {
        let log = self.0.lock();
        log.calls[log.forgotten..].iter().filter(|call| call.is(route)).cloned().collect()
    }

    pub fn writes(&self) -> Vec<Call> {
        self.all().into_iter().filter(Call::is_write).collect()
    }

    /// Those that count against GitHub's rate limit: all but the answers of 304.
    pub fn counted(&self) -> Vec<Call> {
        self.all().into_iter().filter(|call| call.status != Some(304)).collect()
    }

    /// The largest number of requests that have waited for their answers together.
    pub fn most_at_once(&self) -> usize {
        self.0.lock().most_at_once
    }

    /// Forgets the calls so far.
    pub fn clear(&self) {
        let mut log = self.0.lock();
        (log.forgotten, log.answered_rounds) = (log.calls.len(), 0);
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Does nothing, and answers with this status.
    Status(u16),
    /// Does nothing, and answers with a proxy's HTML page and this status.
    Html(u16),
    /// Does what was asked, but answers with this status.
    DoneThen(u16),
    /// Waits for [`Faults::release`] before it does anything.
    Hang,
    /// Waits for [`Faults::release`], then does what was asked, but answers with this status.
    LateThen(u16),
    /// Adds this many spaces to the answer.
    Padded(usize),
    /// Does what was asked, and answers with the second text wherever the first would stand.
    Replace(&'static str, &'static str),
    /// Does nothing, and answers with this status and JSON.
    Json(u16, &'static str),
    /// Answers 502 if a page of more items than this is asked for.
    TooLargeAbove(usize),
    /// Answers with an empty list, as a list that lags behind may.
    EmptyList,
    /// Answers without the first item of the list that was asked for.
    PartialList,
    /// Does what was asked, but answers only after [`Faults::release`].
    DoneThenHang,
    /// Answers after this much real time.
    Slow(Duration),
    /// 403 with no calls left until a reset that far ahead. Calls before then are refused and count
    /// as violations.
    PrimaryLimit(SignedDuration),
    /// The same, told as 429 with `retry-after`.
    SecondaryLimit(SignedDuration),
}

impl Fault {
    pub(crate) fn changes_the_body(self) -> bool {
        matches!(self, Self::Padded(_) | Self::Replace(..) | Self::PartialList)
    }
}

/// The faults that a stand-in has in store. The oldest one whose [route](Call::is) fits a request
/// strikes.
#[derive(Clone, Default)]
pub struct Faults {
    planned: Shared<Vec<Planned>>,
    struck: Shared<usize>,
    released: watch::Sender<()>,
}

struct Planned {
    route: String,
    fault: Fault,
    spared: usize,
    left: usize,
}

impl Faults {
    pub fn once(&self, route: &str, fault: Fault) {
        self.times(1, route, fault);
    }

    pub fn times(&self, count: usize, route: &str, fault: Fault) {
        self.planned.lock().push(Planned {
            route: route.to_owned(),
            fault,
            spared: 0,
            left: count,
        });
    }

    pub fn always(&self, route: &str, fault: Fault) {
        self.times(usize::MAX, route, fault);
    }

    /// Strikes once, after `spared` requests have gone through.
    pub fn after(&self, spared: usize, route: &str, fault: Fault) {
        self.planned.lock().push(Planned { route: route.to_owned(), fault, spared, left: 1 });
    }

    /// Whether every planned fault has struck.
    pub fn are_spent(&self) -> bool {
        self.planned.lock().iter().all(|planned| planned.left == 0)
    }

    /// How many faults have struck.
    pub fn struck(&self) -> usize {
        *self.struck.lock()
    }

    /// Lets the requests that hang go on.
    pub fn release(&self) {
        self.released.send_replace(());
    }

    /// Lets no more faults strike. Requests that hang go on hanging.
    pub fn forget(&self) {
        self.planned.lock().clear();
    }

    /// Ends all faults.
    pub fn clear(&self) {
        self.planned.lock().clear();
        self.release();
    }

    fn next(&self, call: &Call) -> Option<Fault> {
        for planned in self
            .planned
            .lock()
            .iter_mut()
            .filter(|planned| planned.left > 0 && call.is(&planned.route))
        {
            if planned.spared == 0 {
                planned.left -= 1;
                *self.struck.lock() += 1;
                return Some(planned.fault);
            }
            planned.spared -= 1;
        }
        None
    }
}

/// Logs a request and answers it through whatever fault is due. Rate limits are left to `respond`.
pub(crate) async fn exchange(
    (calls, faults): (&Calls, &Faults),
    at: Timestamp,
    request: &Parts,
    respond: impl FnOnce(Option<Fault>) -> Response,
) -> Response {
    let call = Call {
        at,
        method: request.method.to_string(),
        path: request.uri.path().to_owned(),
        query: request.uri.query().unwrap_or("").to_owned(),
        user_agent: header_text(request, header::USER_AGENT).unwrap_or("").to_owned(),
        status: None,
        round: calls.0.lock().answered_rounds + 1,
    };
    let mut released = faults.released.subscribe();
    let fault = faults.next(&call);
    let page_size = call
        .query
        .split('&')
        .find_map(|parameter| parameter.strip_prefix("per_page=")?.parse().ok());
    let position = {
        let mut log = calls.0.lock();
        log.calls.push(call);
        log.unanswered += 1;
        log.most_at_once = log.most_at_once.max(log.unanswered);
        log.calls.len() - 1
    };
    match fault {
        Some(Fault::Hang | Fault::LateThen(_)) => {
            released.changed().await.expect("the faults outlive the request")
        }
        Some(Fault::Slow(delay)) => tokio::time::sleep(delay).await,
        _ => {}
    }
    let response = match fault {
        Some(Fault::Status(status)) => error(status, "Injected fault"),
        Some(Fault::Html(status)) => {
            (code(status), Html("<html><h1>One moment, please</h1></html>")).into_response()
        }
        Some(Fault::TooLargeAbove(largest)) if page_size > Some(largest) => {
            error(502, "Server Error")
        }
        Some(Fault::EmptyList) => json_response(200, json!([])),
        Some(Fault::Json(status, body)) => {
            json_response(status, serde_json::from_str(body).expect("valid JSON"))
        }
        Some(Fault::Padded(spaces)) => {
            reworded(respond(fault), |body| body + &" ".repeat(spaces)).await
        }
        Some(Fault::Replace(old, new)) => {
            reworded(respond(fault), |body| body.replace(old, new)).await
        }
        Some(Fault::PartialList) => reworded(respond(fault), without_first_item).await,
        Some(Fault::DoneThen(status) | Fault::LateThen(status)) => {
            respond(None);
            error(status, "Server Error")
        }
        _ => respond(fault),
    };
    if let Some(Fault::DoneThenHang) = fault {
        released.changed().await.expect("the faults outlive the request");
    }
    let mut log = calls.0.lock();
    log.unanswered -= 1;
    log.calls[position].status = Some(response.status().as_u16());
    log.answered_rounds = log.answered_rounds.max(log.calls[position].round);
    response
}

/// A list is the whole answer, or stands beside its `total_count`. Any other answer stays as it is.
fn without_first_item(body: String) -> String {
    let Ok(mut answer) = serde_json::from_str::<Value>(&body) else { return body };
    let list = match &mut answer {
        Value::Array(list) => Some(list),
        Value::Object(fields) if fields.contains_key("total_count") => {
            fields.values_mut().find_map(Value::as_array_mut)
        }
        _ => None,
    };
    if let Some(list) = list.filter(|list| !list.is_empty()) {
        list.remove(0);
    }
    answer.to_string()
}

async fn reworded(response: Response, change: impl FnOnce(String) -> String) -> Response {
    let (mut head, body) = response.into_parts();
    head.headers.remove(header::ETAG);
    let body = axum::body::to_bytes(body, usize::MAX).await.expect("a body in memory");
    Response::from_parts(head, change(String::from_utf8_lossy(&body).into_owned()).into())
}

pub(crate) fn header_text(request: &Parts, name: header::HeaderName) -> Option<&str> {
    request.headers.get(name)?.to_str().ok()
}

pub(crate) fn code(status: u16) -> StatusCode {
    StatusCode::from_u16(status).expect("a valid status")
}

pub(crate) fn json_response(status: u16, body: Value) -> Response {
    let (body, mut hash) = (body.to_string(), DefaultHasher::new());
    body.hash(&mut hash);
    let content_type = [(header::CONTENT_TYPE, "application/json")];
    (code(status), content_type, axum::Extension(Digest(hash.finish())), body).into_response()
}

/// A hash of a JSON answer's body.
#[derive(Clone, Copy)]
pub(crate) struct Digest(pub u64);

/// An error in GitHub's shape.
pub(crate) fn error(status: u16, message: &str) -> Response {
    let docs = "https://docs.github.com/rest";
    json_response(
        status,
        json!({ "message": message, "documentation_url": docs, "status": status.to_string() }),
    )
}

/// A free loopback port and its URL.
pub(crate) async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free loopback port");
    let url = format!("http://{}", listener.local_addr().expect("a bound socket"));
    (listener, url)
}

/// Serves until the runtime ends.
pub(crate) fn serve(listener: TcpListener, router: Router) {
    let listener =
        axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
}
