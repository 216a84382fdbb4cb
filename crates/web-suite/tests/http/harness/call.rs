use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{HeaderValue, Request};
use http_body_util::BodyExt;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpStream;

use super::{COOKIE, Reply, seconds};

/// A request, sent on a connection of its own when it is awaited.
#[must_use]
pub struct Call {
    port: u16,
    http2: bool,
    request: Request<String>,
}

impl Call {
    pub(super) fn new(port: u16, target: &str) -> Self {
        Self { port, http2: false, request: Request::default() }.at(target)
    }

    pub fn at(mut self, target: &str) -> Self {
        *self.request.uri_mut() = target.parse().unwrap();
        self
    }

    pub fn method(mut self, method: &str) -> Self {
        *self.request.method_mut() = method.parse().unwrap();
        self
    }

    /// Adds a line, which need not be text.
    pub fn header(mut self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        self.request.headers_mut().append(name, HeaderValue::from_bytes(value.as_ref()).unwrap());
        self
    }

    pub fn cookie(self, token: &str) -> Self {
        self.cookies(&[token])
    }

    /// Several cookies of our name, on one line.
    pub fn cookies(self, tokens: &[&str]) -> Self {
        let pairs: Vec<_> = tokens.iter().map(|token| format!("{COOKIE}={token}")).collect();
        self.header("cookie", pairs.join("; "))
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {token}"))
    }

    pub fn http2(self, http2: bool) -> Self {
        Self { http2, ..self }
    }

    async fn send(mut self) -> Reply {
        let host = format!("127.0.0.1:{}", self.port);
        let stream = TcpStream::connect(&host).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let stream = TokioIo::new(stream);
        let response = if self.http2 {
            let url = format!("http://{host}{}", self.request.uri());
            let (mut sender, link) = http2::handshake(TokioExecutor::new(), stream).await.unwrap();
            tokio::spawn(link);
            sender.send_request(self.at(&url).request).await
        } else {
            self.request.headers_mut().entry("host").or_insert(host.parse().unwrap());
            let (mut sender, link) = http1::handshake(stream).await.unwrap();
            tokio::spawn(link);
            sender.send_request(self.request).await
        };
        let (head, body) = response.unwrap().into_parts();
        let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }
}

impl IntoFuture for Call {
    type Output = Reply;
    type IntoFuture = BoxFuture<'static, Reply>;

    fn into_future(self) -> Self::IntoFuture {
        tokio::time::timeout(seconds(60), self.send()).map(|sent| sent.expect("a reply")).boxed()
    }
}
