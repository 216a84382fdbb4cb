//! The layer inside a nested axum router, which the suite for both frameworks cannot show.

use axum::routing::post;
use axum::{Router, body::Body};
use handstamp::{Login, Result, Session, SessionLayer, Web, WebSettings};
use tower::Service;

use crate::support::open;

#[tokio::test]
async fn an_exempt_path_is_the_whole_path_in_a_nested_router() -> Result<()> {
    for (exempt, status) in [("/api/return", 200), ("/return", 403)] {
        let settings = WebSettings { cross_site_exempt: vec![exempt.into()], ..Default::default() };
        let layer = SessionLayer::new(Web::new(open("memory:").await?, settings)?);
        let login = async |session: Session| session.login(Login::new(1)).await.map(drop);
        let api = Router::new().route("/return", post(login)).layer(layer);
        let request = http::Request::post("/api/return").header("sec-fetch-site", "cross-site");
        let answer = Router::new().nest("/api", api).call(request.body(Body::empty()).unwrap());
        assert_eq!(answer.await.unwrap().status(), status);
    }
    Ok(())
}
