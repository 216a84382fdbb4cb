use std::net::{SocketAddr, TcpListener};

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::{CloseFrame, Message, close_code};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use handstamp::{Passive, Recent, Result, Session, SessionLayer, User, Web};
use http::{HeaderMap, StatusCode};

use super::{CACHEABLE, name, script};

pub async fn serve(listener: TcpListener, web: Web, stop: impl Future) {
    let me = async |user: User| name(Some(&user));
    let maybe = async |user: Option<User>| name(user.as_ref());
    let fail = async |_: Response| StatusCode::INTERNAL_SERVER_ERROR;
    let app = Router::new()
        .route("/open", any("open"))
        .route("/me", any(me))
        .nest("/nested", Router::new().route("/me", any(me)))
        .route("/maybe", any(maybe))
        .route("/option", any(maybe))
        .route("/passive", any(async |user: Passive| name(Some(&user))))
        .route("/recent", any(async |user: Recent<2>| name(Some(&user))))
        .route("/socket", any(socket))
        .route("/broken", any(run).layer(map_response(fail)))
        .fallback(run)
        .layer(SessionLayer::new(web))
        .route("/outside", any(me));
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    tokio::select! {
        served = axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()) => {
            served.unwrap();
        }
        _ = stop => {}
    }
}

async fn run(session: Session, headers: HeaderMap) -> Result<impl IntoResponse> {
    Ok((CACHEABLE, script::run(headers[script::HEADER].as_bytes(), session).await?))
}

/// Echoes, and closes with the reason when the session ends.
async fn socket(user: User, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |mut socket| {
        let mut ended = std::pin::pin!(user.ended());
        let none = loop {
            tokio::select! {
                none = &mut ended => break none,
                received = socket.recv() => {
                    let Some(Ok(message)) = received else { return };
                    socket.send(message).await.unwrap();
                }
            }
        };
        let frame = CloseFrame { code: close_code::POLICY, reason: none.reason.as_str().into() };
        socket.send(Message::Close(Some(frame))).await.unwrap();
    })
}
