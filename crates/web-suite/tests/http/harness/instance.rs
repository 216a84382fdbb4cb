use std::net::TcpListener;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use handstamp::{Login, Result, Session, Sessions, Settings, Web, WebSettings};
use serde::Serialize;
use tokio::sync::oneshot;

use super::{Call, runtime};
use crate::app::{on_actix, on_axum, script};

#[derive(Clone, Copy, Debug)]
pub enum Framework {
    Axum,
    Actix,
}

/// The application with a handle, a thread and a port of its own.
pub struct Instance {
    pub sessions: Sessions,
    pub port: u16,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Instance {
    pub fn start(on: Framework, store: &str, settings: Settings, web: WebSettings) -> Self {
        Self::custom(on, store, settings, |sessions| Web::new(sessions, web).unwrap())
    }

    pub fn custom(
        on: Framework,
        store: &str,
        settings: Settings,
        web: impl FnOnce(Sessions) -> Web + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        // Tests count Redis's keys and commands.
        let builder = Sessions::builder("suite", store).settings(settings).without_heartbeat();
        let ((opened, sessions), (stop, stopped)) = (mpsc::channel(), oneshot::channel());
        let thread = thread::spawn(move || {
            let serve = async {
                let web = web(builder.open().await.unwrap());
                opened.send(web.sessions().clone()).unwrap();
                match on {
                    Framework::Axum => on_axum::serve(listener, web, stopped).await,
                    Framework::Actix => on_actix::serve(listener, web, stopped).await,
                }
            };
            actix_web::rt::System::with_tokio_rt(runtime).block_on(serve);
        });
        Self { sessions: sessions.recv().unwrap(), port, running: Some((stop, thread)) }
    }

    pub fn get(&self, target: &str) -> Call {
        Call::new(self.port, target)
    }

    /// A POST whose handler is `script`.
    pub fn run<T: Serialize, F: Future<Output = Result<T>> + Send>(
        &self,
        script: impl FnOnce(Session) -> F + Send + 'static,
    ) -> Call {
        self.get("/run").method("POST").header(script::HEADER, script::register(script))
    }

    pub fn login(&self, user: &str) -> Call {
        self.login_with(Login::new(user))
    }

    /// The body is the token, as JSON.
    pub fn login_with(&self, login: Login) -> Call {
        self.run(async |session| Ok(session.login(login).await?.reveal()))
    }

    pub fn logout(&self) -> Call {
        self.run(async |session| session.logout().await)
    }

    pub fn rotate(&self) -> Call {
        self.run(async |session| Ok(session.rotate().await?.reveal()))
    }

    pub fn set(&self, key: &str, value: i64) -> Call {
        let key = key.to_owned();
        self.run(async move |session| session.set(&key, &value).await)
    }

    /// The [outcome](super::Reply::outcome) of asking who has this cookie.
    pub async fn who(&self, token: &str) -> String {
        self.get("/me").cookie(token).await.outcome()
    }

    /// The session's data as JSON text.
    pub async fn data(&self, token: &str) -> String {
        let read = self.run(async |session| Ok(session.info()?.data_json().map(ToOwned::to_owned)));
        read.cookie(token).await.outcome()
    }

    pub async fn kick(&self, user: &str) -> usize {
        self.sessions.user(user).unwrap().kick().await.unwrap()
    }

    pub async fn listed(&self, user: &str) -> usize {
        self.sessions.user(user).unwrap().sessions().await.unwrap().len()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic there has been printed, and has failed the test's requests.
            let _ = thread.join();
        }
    }
}
