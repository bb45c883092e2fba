//! A webhook that is sent piece by piece, and need not be finished.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::{Endpoint, PATIENCE};
use crate::Delivery;

pub struct Upload(BufReader<TcpStream>);

impl Upload {
    /// Sends the headers of `delivery`, and `framing`: a `content-length` or `transfer-encoding`
    /// line.
    pub async fn begin(app: &Endpoint, delivery: &Delivery, framing: &str) -> Self {
        let mut head = format!("POST /webhook HTTP/1.1\r\nhost: {}\r\n{framing}\r\n", app.address);
        head += &format!(
            "x-github-event: {}\r\nx-github-delivery: {}\r\n",
            delivery.event, delivery.guid
        );
        if let Some(signature) = &delivery.signature {
            head += &format!("x-hub-signature-256: {signature}\r\n");
        }
        let mut upload = Self(BufReader::new(
            TcpStream::connect(app.address).await.expect("a listening server"),
        ));
        upload.send(head + "\r\n").await;
        upload
    }

    /// Announces 24 MiB under a wrong signature, and sends all but the last byte.
    pub async fn unfinished(app: &Endpoint) -> Self {
        const LENGTH: usize = 24 << 20;
        let delivery = Delivery::new("issue_comment", "").signed_with("a guess");
        let mut upload = Self::begin(app, &delivery, &format!("content-length: {LENGTH}")).await;
        upload.send(vec![0; LENGTH - 1]).await;
        upload
    }

    pub async fn send(&mut self, bytes: impl AsRef<[u8]>) {
        // This fails if the server has hung up, and `status` then says why.
        let _ = self.0.write_all(bytes.as_ref()).await;
    }

    /// Waits for the answer. `None` if the server hung up without one.
    pub async fn status(&mut self) -> Option<u16> {
        let mut line = String::new();
        tokio::time::timeout(PATIENCE, self.0.read_line(&mut line))
            .await
            .expect("an answer in time")
            .ok()?;
        line.split(' ').nth(1)?.parse().ok()
    }
}
