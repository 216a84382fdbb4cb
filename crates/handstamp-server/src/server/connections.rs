//! Connections: their time-outs, and their end at shutdown.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::dispatch::{Dispatch, MAX_HEADER_BYTES};

/// How long requests in progress get at shutdown: less than the 10 s that Docker gives.
const GRACE: Duration = Duration::from_secs(8);
const LINGER: Duration = Duration::from_secs(2);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub struct Connections {
    dispatch: Dispatch,
    http: http1::Builder,
    client_timeout: Duration,
    stopping: CancellationToken,
    tasks: TaskTracker,
}

impl Connections {
    pub fn new(
        dispatch: Dispatch,
        client_timeout: Duration,
        stopping: CancellationToken,
    ) -> Arc<Self> {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            // It runs from the end of the last response, so it closes idle connections too.
            .header_read_timeout(client_timeout)
            // hyper's own refusal has no body, so leave room for ours.
            .max_header_size(4 * MAX_HEADER_BYTES)
            // Responses are small, and one buffer is cheaper than a list of them.
            .writev(false);
        Arc::new(Self { dispatch, http, client_timeout, stopping, tasks: TaskTracker::new() })
    }

    pub async fn accept(self: &Arc<Self>, listener: TcpListener) -> Infallible {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(self.tasks.spawn(self.clone().serve(stream))),
                // Most likely out of file descriptors, until some connection ends.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(AFTER_FAILED_ACCEPT).await;
                }
            }
        }
    }

    /// Lets the requests in progress finish.
    pub async fn drain(&self) {
        self.stopping.cancel();
        self.tasks.close();
        if timeout(GRACE, self.tasks.wait()).await.is_err() {
            tracing::warn!(connections = self.tasks.len(), "stopped with requests in progress");
        }
    }

    async fn serve(self: Arc<Self>, mut stream: TcpStream) {
        // Each wake-up polls it, and a child's lock is this connection's alone.
        let stopping = self.stopping.child_token();
        if let Err(error) = self.converse(&mut stream, &stopping).await {
            tracing::trace!(%error, "a connection ended early");
        }
        // Closing with input unread resets the connection, and a client that is still sending
        // would lose the refusal.
        let mut nowhere = sink();
        stopping.run_until_cancelled(timeout(LINGER, copy(&mut stream, &mut nowhere))).await;
    }

    async fn converse(
        &self,
        stream: &mut TcpStream,
        stopping: &CancellationToken,
    ) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.client_timeout));
        let stream = TokioIo::new(Box::pin(stream));
        let service = service_fn(|request| self.dispatch.answer(request));
        let mut connection = pin!(self.http.serve_connection(stream, service));
        if let Some(ended) = stopping.run_until_cancelled(connection.as_mut()).await {
            return Ok(ended?);
        }
        connection.as_mut().graceful_shutdown();
        Ok(connection.await?)
    }
}
