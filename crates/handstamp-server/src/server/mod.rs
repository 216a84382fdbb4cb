//! The server's life, from opening the store to the last connection.

mod connections;
mod dispatch;
mod telemetry;

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use handstamp::{Error, Sessions, Web};
use tokio::net::TcpListener;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::connections::Connections;
use self::dispatch::Dispatch;
use crate::api;
use crate::auth::ForwardAuth;
use crate::config::{self, Config, ServerSettings};
use crate::console::{self, Latency};
use crate::keys::{Keyring, generated};
use crate::state::State;

const BETWEEN_PROBES: Duration = Duration::from_millis(100);

pub async fn run(Config { server, sessions, web }: Config) -> Result<()> {
    let metrics = telemetry::install()?;
    let store = Sessions::builder(server.app(), &server.store_url()?).settings(sessions);
    let sessions = store.open_without_waiting().await?;
    let web = Web::new(sessions.clone(), web)?;
    let auth = ForwardAuth::new(web.clone(), &server.forward_auth)?;
    let keys = keyring(&server, &sessions)?;
    let (client_timeout, stopping) = (server.client_timeout, CancellationToken::new());
    let shown_settings = config::shown(&server, &web)?;
    let state =
        State { web, keys, metrics, shown_settings, client_timeout, stopping: stopping.clone() };
    let (state, latency) = (Arc::new(state), Arc::<Latency>::default());
    let router = api::router()?.merge(console::router(state.clone(), latency.clone()));
    let router = router.layer(axum::middleware::from_fn(telemetry::observe));
    let dispatch = Dispatch { auth, router: router.with_state(state), latency };
    let connections = Connections::new(dispatch, client_timeout, stopping);

    let stop_signal = stop_signal()?;
    let listener = TcpListener::bind(server.listen.as_slice()).await;
    let listener = listener.with_context(|| format!("listen: cannot use {:?}", server.listen))?;
    tracing::info!("listening on http://{}", listener.local_addr()?);
    tracing::info!("the console is at http://{}{}", listener.local_addr()?, console::ROOT);
    let _sweeper = server.sweeper.then(|| sessions.start_sweeper());
    tokio::select! {
        never = connections.accept(listener) => match never {},
        Err(error) = await_store(&sessions) => return Err(error.into()),
        () = stop_signal => {}
    }
    tracing::info!("stopping");
    connections.drain().await;
    Ok(())
}

fn keyring(server: &ServerSettings, sessions: &Sessions) -> Result<Keyring> {
    let admin = match server.admin_key {
        None if server.keys.is_empty() => Some(generated::admin_key(server.data_dir()?)?),
        configured => configured,
    };
    Keyring::new(admin, &server.keys, sessions)
}

/// Fails if waiting cannot help. Once the store has answered, no fault stops the server.
async fn await_store(sessions: &Sessions) -> Result<Infallible, Error> {
    let mut reported = false;
    while let Err(error) = sessions.ready().await {
        if matches!(error, Error::Setting { .. }) {
            return Err(error);
        }
        if !std::mem::replace(&mut reported, true) {
            tracing::warn!("waiting for the store: {:#}", anyhow::Error::from(error));
        }
        sleep(BETWEEN_PROBES).await;
    }
    tracing::info!(app = sessions.app(), "ready");
    pending().await
}

/// Listens from this call on, and not only from the first poll.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
