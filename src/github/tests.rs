//! The client against small servers on loopback, for what the stand-in for GitHub never does.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use http::{Method, StatusCode};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Api, App, Client, Error};
use crate::clock::minutes;

struct Server {
    url: String,
    /// Each request's method, route, credentials and body.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    async fn answering(answer: impl Fn(&str) -> Response + Clone + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let handler = move |parts: Parts, body: String| async move {
            let credentials =
                parts.headers.get("authorization").map_or("anonymous", |it| it.to_str().unwrap());
            seen.lock()
                .unwrap()
                .push(format!("{} {} {credentials} {body}", parts.method, parts.uri).trim().into());
            answer(&parts.uri.to_string())
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { url, requests }
    }

    fn api(&self) -> Api {
        Api { url: self.url.parse().unwrap(), web_url: None, timeout: Duration::from_secs(30) }
    }

    fn client(&self) -> Client {
        self.api().client(Some("t".into())).unwrap()
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

async fn installation(api: &Api) -> Arc<Client> {
    let app = App::new(api, 1, &alibi_kit::private_key().into()).unwrap();
    app.installation(5).await.unwrap()
}

fn token(lifetime: SignedDuration) -> String {
    json!({ "token": "t", "expires_at": Timestamp::now() + lifetime, "permissions": {} })
        .to_string()
}

fn redirect(status: u16, to: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), [("location", to)]).into_response()
}

#[tokio::test]
async fn a_write_follows_a_rename_with_its_body_and_never_turns_into_a_read() {
    let github = Server::answering(|route| match route {
        "/307" => redirect(307, "/new"),
        "/301" => redirect(301, "/new"),
        _ => "1".into_response(),
    })
    .await;
    assert_eq!(github.client().post::<u8>("/307", &7).await.unwrap(), 1);
    assert!(matches!(github.client().post::<u8>("/301", &7).await, Err(Error::Unclear { .. })));
    assert_eq!(
        github.requests(),
        ["POST /307 Bearer t 7", "POST /new Bearer t 7", "POST /301 Bearer t 7"]
    );
}

#[tokio::test]
async fn another_host_sees_no_token_and_no_write() {
    let other =
        Server::answering(
            |route| if route == "/a" { redirect(302, "/b") } else { "1".into_response() },
        )
        .await;
    let target = format!("{}/a", other.url);
    let github = Server::answering(move |_| redirect(307, &target)).await;
    assert_eq!(github.client().get::<u8>("/log").await.unwrap(), 1);
    assert!(github.client().post::<u8>("/comments", &7).await.is_err());
    assert_eq!(other.requests(), ["GET /a anonymous", "GET /b anonymous"]);
}

#[tokio::test]
async fn a_circle_of_redirects_ends() {
    let github = Server::answering(|_| redirect(301, "/again")).await;
    assert!(matches!(github.client().get::<u8>("/").await, Err(Error::Unclear { .. })));
    assert_eq!(github.requests().len(), 6);
}

#[tokio::test]
async fn a_write_that_fails_is_not_sent_again() {
    for status in [401, 429, 500, 502, 503] {
        let status = StatusCode::from_u16(status).unwrap();
        let github =
            Server::answering(move |_| (status, [("retry-after", "0")]).into_response()).await;
        assert!(github.client().post::<u8>("/comments", &7).await.is_err());
        assert_eq!(github.requests(), ["POST /comments Bearer t 7"], "{status}");
    }
}

#[tokio::test]
async fn an_expired_log_is_missing_and_none_of_the_answer_is_read_as_a_log() {
    let github = Server::answering(|_| (StatusCode::GONE, "expired").into_response()).await;
    let outcome = github.client().stream("/log", |_| panic!("it is no log")).await;
    assert!(matches!(outcome, Err(Error::Missing(_, StatusCode::GONE))));
}

#[tokio::test]
async fn a_refused_token_is_not_mistaken_for_a_refusal_of_the_call() {
    let outcome = async |status: StatusCode| {
        let github = Server::answering(move |_| status.into_response()).await;
        installation(&github.api()).await.get::<u8>("/").await.unwrap_err()
    };
    assert!(outcome(StatusCode::FORBIDDEN).await.to_string().contains("no installation token"));
    assert!(matches!(outcome(StatusCode::NOT_FOUND).await, Error::Missing(..)));
    assert!(matches!(outcome(StatusCode::TOO_MANY_REQUESTS).await, Error::RateLimited { .. }));
}

#[tokio::test]
async fn an_enterprise_servers_prefix_is_on_the_request_for_a_token_and_not_on_a_log() {
    let storage = Server::answering(|_| "1".into_response()).await;
    let log = format!("{}/log?signature=s", storage.url);
    let github = Server::answering(move |route| match route {
        "/api/v3/app/installations/5/access_tokens" => token(minutes(60)).into_response(),
        "/api/v3/logs" => redirect(302, &log),
        _ => StatusCode::NOT_FOUND.into_response(),
    })
    .await;
    let api = Api { url: format!("{}/api/v3", github.url).parse().unwrap(), ..github.api() };
    assert_eq!(installation(&api).await.get::<u8>("/logs").await.unwrap(), 1);
    assert_eq!(github.requests()[1], "GET /api/v3/logs Bearer t");
    assert_eq!(storage.requests(), ["GET /log?signature=s anonymous"]);
}

#[tokio::test]
async fn a_name_made_of_dots_reaches_no_other_route() {
    let github = Server::answering(|_| ().into_response()).await;
    let outcome = github.client().write(Method::DELETE, "/issues/1/labels/.", None::<&()>).await;
    assert!(matches!(outcome, Err(Error::Missing(..))) && github.requests().is_empty());
}

#[tokio::test]
async fn pages_of_an_enterprise_server_have_its_prefix_once() {
    let github = Server::answering(|route| match route {
        "/api/v3/list" => {
            ([("link", r#"<https://ghe.example/api/v3/list?page=2>; rel="next""#)], "[1]")
                .into_response()
        }
        "/api/v3/list?page=2" => "[2]".into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    })
    .await;
    let client = Api { url: format!("{}/api/v3/", github.url).parse().unwrap(), ..github.api() }
        .client(None)
        .unwrap();
    assert_eq!(client.all("/list".into(), |page: Vec<u8>| page).await.unwrap(), [1, 2]);
}

#[tokio::test]
async fn calls_share_a_token_until_it_is_about_to_expire() {
    for (lifetime, expected_tokens) in [(minutes(60), 1), (minutes(2), 3)] {
        let github = Server::answering(move |_| token(lifetime).into_response()).await;
        let client = installation(&github.api()).await;
        assert!(
            join_all([(); 3].map(|()| client.get::<Value>("/"))).await.iter().all(Result::is_ok)
        );
        let tokens =
            github.requests().iter().filter(|request| request.contains("/5/access_tokens")).count();
        assert_eq!(tokens, expected_tokens);
    }
}

#[tokio::test]
async fn a_key_is_read_as_people_paste_it() {
    let key = alibi_kit::private_key();
    let api = Server::answering(|_| ().into_response()).await.api();
    let read =
        |text: String| App::new(&api, 1, &text.into()).map(drop).map_err(|error| error.to_string());
    for line_break in ["\n", "\r\n", "\\n", "\n    ", " "] {
        assert_eq!(read(key.replace('\n', line_break)), Ok(()), "{line_break:?}");
    }
    for wrong in ["no key".to_owned(), key.replace("PRIVATE", "CERTAIN"), key.replace("MII", "AAA")]
    {
        assert_eq!(read(wrong).unwrap_err(), "not an RSA private key in PEM form");
    }
    assert!(read(alibi_kit::public_key()).is_err());
}

#[tokio::test]
async fn a_download_goes_on_while_bytes_come_and_ends_on_silence() {
    // Four seconds of bytes, where three seconds of silence are allowed.
    let github = Server::answering(|_| {
        let trickle =
            stream::repeat(()).take(40).then(|()| tokio::time::sleep(Duration::from_millis(100)));
        Body::from_stream(trickle.map(|()| Ok::<_, Infallible>("x")).chain(stream::pending()))
            .into_response()
    })
    .await;
    let client = Api { timeout: Duration::from_millis(500), ..github.api() }.client(None).unwrap();
    let mut length = 0;
    let count = |chunk: &[u8]| {
        length += chunk.len();
        true
    };
    assert!(client.stream("/log", count).await.unwrap_err().to_string().ends_with("timed out"));
    assert_eq!(length, 40);
}
