use std::net::TcpListener;
use std::time::Duration;

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::error::ErrorInternalServerError;
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{resource, scope, to};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use handstamp::Web;
use handstamp_actix::{MaybeUser, Passive, Recent, Result, Session, SessionMiddleware, User};

use super::{CACHEABLE, name, script};

pub async fn serve(listener: TcpListener, web: Web, stop: impl Future) {
    let app = move || {
        let me = async |user: User| name(Some(&user));
        let wrapped = scope("")
            .route("/open", to(async || "open"))
            .route("/me", to(me))
            .service(scope("/nested").route("/me", to(me)))
            .route("/maybe", to(async |MaybeUser(user)| name(user.as_ref())))
            .route("/option", to(async |user: Option<User>| name(user.as_deref())))
            .route("/passive", to(async |user: Passive| name(Some(&user))))
            .route("/recent", to(async |user: Recent<2>| name(Some(&user))))
            .service(resource("/broken").to(run).wrap(from_fn(fail)))
            .default_service(to(run))
            .wrap(SessionMiddleware::new(web.clone()));
        App::new().route("/outside", to(me)).service(wrapped)
    };
    let server = HttpServer::new(app).workers(1).disable_signals();
    let server = server.client_request_timeout(Duration::ZERO).listen(listener);
    let server = server.unwrap().run();
    let handle = server.handle();
    let stop = async {
        stop.await;
        handle.stop(false).await;
    };
    tokio::join!(server, stop).0.unwrap();
}

async fn run(session: Session, request: HttpRequest) -> Result<HttpResponse> {
    let body =
        script::run(request.headers().get(script::HEADER).unwrap().as_bytes(), session.0).await?;
    Ok(HttpResponse::Ok().append_header(CACHEABLE[0]).append_header(CACHEABLE[1]).body(body))
}

async fn fail(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse> {
    next.call(request).await?;
    Err(ErrorInternalServerError("broken"))
}
