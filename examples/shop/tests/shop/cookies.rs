//! Chromium keeps the cookie at login and drops it at logout, however it is configured.

use axum::Router;
use axum::routing::{get, post};
use handstamp::{
    CookieSettings, Login, SameSite, Session, SessionLayer, Sessions, User, Web, WebSettings,
};
use testkit::Browser;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

/// The shop has no options for these settings, so this is an application of three routes.
async fn serve(cookie: CookieSettings) -> u16 {
    let sessions = Sessions::open("shop", "memory:").await.unwrap();
    let web = Web::new(sessions, WebSettings { cookie, ..WebSettings::default() }).unwrap();
    let login = async |session: Session| session.login(Login::new("alice")).await.map(drop);
    let app = Router::new()
        .route("/app/", get("a page"))
        .route("/app/login", post(login))
        .route("/app/me", post(async |_: User| ()))
        .route("/app/logout", post(async |session: Session| session.logout().await))
        .layer(SessionLayer::new(web));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(axum::serve(listener, app).into_future());
    port
}

#[test]
fn logout_drops_the_cookie_under_each_configuration() {
    let usual = CookieSettings::default;
    let named = || CookieSettings { name: Some("__Secure-session".into()), ..usual() };
    let configurations = [
        ("localhost", usual()),
        ("127.0.0.1", usual()),
        ("localhost", CookieSettings { same_site: SameSite::Strict, ..usual() }),
        ("localhost", CookieSettings { same_site: SameSite::None, ..usual() }),
        ("localhost", CookieSettings { same_site: SameSite::None, partitioned: true, ..usual() }),
        ("localhost", CookieSettings { path: Some("/app".into()), ..named() }),
        ("www.shop.localhost", CookieSettings { domain: Some("shop.localhost".into()), ..named() }),
        ("shop.test", CookieSettings { insecure_plain_http: true, ..usual() }),
    ];
    let (runtime, browser) = (Runtime::new().unwrap(), Browser::start());
    let post = |path| {
        browser.eval(&format!(
            "return fetch('{path}', {{method: 'POST'}}).then(reply => reply.status)"
        ))
    };
    for (host, settings) in configurations {
        let port = runtime.block_on(serve(settings.clone()));
        browser.go(&format!("http://{host}:{port}/app/"));
        assert_eq!([post("login"), post("me")], [200, 200], "{settings:?}");

        let [cookie] = &browser.cookies()[..] else { panic!("{:?}", browser.cookies()) };
        assert_eq!(cookie.partitioned, settings.partitioned);
        assert_eq!(cookie.secure, !settings.insecure_plain_http);
        assert_eq!(cookie.same_site, Some(format!("{:?}", settings.same_site)));
        assert_eq!(cookie.path, settings.path.as_deref().unwrap_or("/"));
        assert_eq!(cookie.domain.strip_prefix('.'), settings.domain.as_deref());

        assert_eq!(post("logout"), 200);
        assert_eq!(browser.cookies(), [], "{settings:?}");
    }
}
