//! The pages that need a user: the profile and the list of devices.

use std::convert::Infallible;

use askama::Template;
use axum::Form;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Redirect};
use futures_util::stream;
use handstamp::{Passive, Result, SessionInfo, User};
use serde::Deserialize;

use crate::page::Page;
use crate::users::Profile;

#[derive(Template)]
#[template(path = "profile.html")]
pub struct ProfilePage {
    user: User,
    profile: Option<Profile>,
}

#[derive(Template)]
#[template(path = "devices.html")]
pub struct DevicesPage {
    user: User,
    devices: Vec<SessionInfo>,
}

#[derive(Deserialize)]
pub struct Device {
    id: String,
}

pub async fn profile(user: User) -> Result<Page<ProfilePage>> {
    Ok(Page(ProfilePage { profile: user.profile()?, user }))
}

pub async fn devices(user: User) -> Result<Page<DevicesPage>> {
    Ok(Page(DevicesPage { devices: user.account()?.sessions().await?, user }))
}

/// `account` reaches only this user's sessions, whatever id the form names.
pub async fn sign_out(user: User, Form(device): Form<Device>) -> Result<Redirect> {
    user.account()?.kick_session(&device.id).await?;
    Ok(Redirect::to("/devices"))
}

pub async fn sign_out_others(user: User) -> Result<Redirect> {
    user.account()?.kick_others(user.session().id()).await?;
    Ok(Redirect::to("/devices"))
}

/// Sends one event, with the reason, when this session ends on any instance. It is `Passive` so
/// that a forgotten tab does not keep the session alive.
pub async fn ended(user: Passive) -> impl IntoResponse {
    let event = async move {
        let reason = user.ended().await.reason;
        Ok::<_, Infallible>(Event::default().data(reason.as_str()))
    };
    // Or nginx would hold the stream back.
    ([("x-accel-buffering", "no")], Sse::new(stream::once(event)).keep_alive(KeepAlive::default()))
}
