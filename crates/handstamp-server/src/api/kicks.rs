//! Kicking many users at once.

use axum::Json;
use handstamp::Error;
use handstamp::inspect::USERS_PER_KICK;
use handstamp::web::Reply;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Answer;
use super::caller::{Admins, Caller};
use super::input::{Input, Nothing};
use super::unparsed::Array;
use super::values::UserId;
use crate::problem::Problem;

/// Either `user_ids` or `everyone`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KicksRequest {
    #[schema(value_type = Option<Vec<UserId>>, max_items = 10000)]
    user_ids: Option<Array<UserId>>,
    /// Every user. Guests stay.
    everyone: Option<bool>,
    /// What the kicked clients are told.
    message: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Kicked {
    /// How many sessions ended.
    ended: usize,
    /// The given users who had no session. Left out if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    without_session: Vec<String>,
}

/// Kick many users, or everyone
///
/// If any kick fails, the answer is 503 with their ids in `failed`. Role: admin.
#[utoipa::path(post, path = "/v1/kicks", tag = "users", request_body = KicksRequest,
    responses((status = 200, description = "Every kick succeeded", body = Kicked)))]
pub async fn kick_many(
    Caller { sessions, .. }: Caller<Admins>,
    Input(_, request): Input<Nothing, KicksRequest>,
) -> Answer<Kicked> {
    let message = request.message.as_deref();
    match (request.user_ids, request.everyone.unwrap_or(false)) {
        (Some(ids), false) => {
            // The library could apply its limit only once all were parsed.
            let ids = ids.at_most(USERS_PER_KICK, "user_ids")?;
            outcome(sessions.kick_users(ids.into_iter().map(|id| id.0), message).await?)
        }
        (None, true) => {
            let ended = sessions.kick_everyone(message).await.map_err(unfinished)?;
            Ok(Json(Kicked { ended, without_session: Vec::new() }))
        }
        _ => Err(Problem::invalid("give either user_ids or everyone: true")),
    }
}

/// Nobody can name the users that a walk did not reach.
fn unfinished(error: Error) -> Problem {
    if !matches!(error, Error::Unavailable(_) | Error::Unconfirmed) {
        return error.into();
    }
    let detail = format!("some users may still have sessions, so call again: {error}");
    Problem(Reply::problem(503, error.code(), &detail, [("failed", Vec::<&str>::new().into())]))
}

fn outcome(kicked: handstamp::Kicked) -> Answer<Kicked> {
    let handstamp::Kicked { ended, mut without_session, failed, .. } = kicked;
    without_session.sort_unstable();
    // `unconfirmed` says that the primary has the kicks, so it must hold for all of them.
    let errors = failed.iter().map(|(_, error)| error);
    let Some(worst) = errors.min_by_key(|error| matches!(error, Error::Unconfirmed)) else {
        return Ok(Json(Kicked { ended, without_session }));
    };
    let mut ids: Vec<&str> = failed.iter().map(|(id, _)| id.as_str()).collect();
    ids.sort_unstable();
    let detail = format!("the users in failed may still have sessions: {worst}");
    let more = [
        ("ended", ended.into()),
        ("failed", ids.into()),
        ("without_session", without_session.into()),
    ];
    Err(Problem(Reply::problem(503, worst.code(), &detail, more)))
}
