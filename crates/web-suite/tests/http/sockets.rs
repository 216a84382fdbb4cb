//! A WebSocket on axum that closes when its session ends.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use handstamp::{Login, WebSettings};
use testkit::Relay;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::harness::Framework::Axum;
use crate::harness::{COOKIE, Instance, Pair, patient, seconds};

/// Lets the watcher finish its first read, so that it is not what finds the ending.
const SETTLE: Duration = Duration::from_millis(300);

struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    async fn open_from(origin: &str, app: &Instance, token: &str) -> Result<Self, Error> {
        let mut request = format!("ws://127.0.0.1:{}/socket", app.port).into_client_request()?;
        request.headers_mut().insert("cookie", format!("{COOKIE}={token}").parse().unwrap());
        request.headers_mut().insert("origin", origin.parse().unwrap());
        Ok(Self(connect_async(request).await?.0))
    }

    async fn open(app: &Instance, token: &str) -> Self {
        let origin = format!("http://127.0.0.1:{}", app.port);
        let mut socket = Self::open_from(&origin, app, token).await.unwrap();
        socket.assert_open().await;
        socket
    }

    async fn assert_open(&mut self) {
        sleep(SETTLE).await;
        self.0.send("hello".into()).await.unwrap();
        assert_eq!(self.0.next().await.unwrap().unwrap(), "hello".into());
    }

    async fn closes_within(mut self, limit: Duration) -> String {
        match timeout(limit, self.0.next()).await {
            Ok(Some(Ok(Message::Close(Some(frame))))) => frame.reason.to_string(),
            other => panic!("not closed within {limit:?}: {other:?}"),
        }
    }
}

#[tokio::test]
async fn a_socket_outlives_a_rotation_and_closes_within_a_second_of_a_kick_elsewhere() {
    let Pair { a, b, .. } = &Pair::start(Axum);
    let (alice, bob) = (a.login("alice").await.token(), a.login("bob").await.token());
    let (mut hers, mut his) = (Socket::open(a, &alice).await, Socket::open(a, &bob).await);
    b.rotate().cookie(&alice).await.ok();
    hers.assert_open().await;
    b.kick("alice").await;
    assert_eq!(hers.closes_within(seconds(1)).await, "kicked");
    his.assert_open().await;
}

#[tokio::test]
async fn a_socket_closes_within_a_second_of_expiry() {
    let (Pair { a, b, .. }, began) = (&Pair::start(Axum), Instant::now());
    let token = b.login_with(Login::new("alice").lifetime(seconds(3))).await.token();
    let logged_in = Instant::now();
    let socket = Socket::open(a, &token).await;
    let limit = seconds(3 + 1).saturating_sub(logged_in.elapsed());
    assert_eq!(socket.closes_within(limit).await, "expired");
    assert!(began.elapsed() > seconds(2));
}

#[tokio::test]
async fn a_socket_closes_within_five_seconds_of_a_kick_while_pub_sub_is_cut() {
    let pair = Pair::start(Axum);
    let relay = Relay::to(pair.redis.port());
    let deaf = Instance::start(Axum, &relay.url(), patient(), WebSettings::default());
    let socket = Socket::open(&deaf, &pair.b.login("alice").await.token()).await;
    relay.block_subscribers(true);
    pair.b.kick("alice").await;
    assert_eq!(socket.closes_within(seconds(5)).await, "kicked");
}

#[tokio::test]
async fn another_sites_page_cannot_open_a_socket_with_the_cookie() {
    let app = Instance::start(Axum, "memory:", patient(), WebSettings::default());
    let token = app.login("alice").await.token();
    let refusal = Socket::open_from("https://other.test", &app, &token).await.err();
    assert!(matches!(&refusal, Some(Error::Http(reply)) if reply.status() == 403), "{refusal:?}");
}
