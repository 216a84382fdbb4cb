//! The same calls through either interface.

use anyhow::{Context, Result, ensure};
use app_common::Profile;
use handstamp::{Change, Limit, Login, Sessions, Token};
use reqwest::Method;
use serde_json::{Value, json};

use crate::server::{Server, send};

const MAX_SESSIONS: usize = 1000;

pub enum Client {
    Library(Sessions),
    Http(Server),
}

impl Client {
    pub async fn login(&self, user: &str) -> Result<Token> {
        let profile = Profile::of(user);
        match self {
            Self::Library(sessions) => {
                let login = Login::new(user).limit(Limit::evict(MAX_SESSIONS)).profile(&profile)?;
                Ok(sessions.login(login).await?.token)
            }
            Self::Http(server) => {
                let body =
                    json!({"user_id": user, "profile": profile, "limit": {"max": MAX_SESSIONS}});
                token_in(&server.send_json(Method::POST, "/v1/sessions", &body).await?)
            }
        }
    }

    pub async fn check(&self, token: &Token) -> Result<()> {
        match self {
            Self::Library(sessions) => {
                drop(sessions.check(token).await?.ok().context("no session")?)
            }
            Self::Http(server) => drop(send(as_holder(server, Method::GET, "", token)).await?),
        }
        Ok(())
    }

    pub async fn set(&self, token: &Token, value: &str) -> Result<()> {
        match self {
            Self::Library(sessions) => {
                drop(sessions.write(token, Change::new().set("k", value)?).await?)
            }
            Self::Http(server) => patch(server, token, json!({"set": {"k": value}})).await?,
        }
        Ok(())
    }

    pub async fn increment(&self, token: &Token) -> Result<()> {
        match self {
            Self::Library(sessions) => {
                drop(sessions.write(token, Change::new().increment("n", 1)).await?)
            }
            Self::Http(server) => patch(server, token, json!({"increment": {"n": 1}})).await?,
        }
        Ok(())
    }

    pub async fn rotate(&self, token: &Token) -> Result<Token> {
        match self {
            Self::Library(sessions) => Ok(sessions.rotate(token).await?.token),
            Self::Http(server) => {
                token_in(&send(as_holder(server, Method::POST, "/rotate", token)).await?)
            }
        }
    }

    pub async fn logout(&self, token: &Token) -> Result<()> {
        match self {
            Self::Library(sessions) => sessions.logout(token).await?,
            Self::Http(server) => drop(send(as_holder(server, Method::DELETE, "", token)).await?),
        }
        Ok(())
    }

    pub async fn list(&self, user: &str) -> Result<()> {
        match self {
            Self::Library(sessions) => drop(sessions.user(user)?.sessions().await?),
            Self::Http(server) => {
                drop(send(server.request(Method::GET, &sessions_of(user))).await?)
            }
        }
        Ok(())
    }

    pub async fn kick(&self, user: &str, expected: usize) -> Result<()> {
        let ended = match self {
            Self::Library(sessions) => sessions.user(user)?.kick().await?,
            Self::Http(server) => {
                ended_in(&send(server.request(Method::DELETE, &sessions_of(user))).await?)?
            }
        };
        ensure!(ended == expected, "the kick ended {ended} sessions and not {expected}");
        Ok(())
    }

    pub async fn ban(&self, user: &str) -> Result<()> {
        match self {
            Self::Library(sessions) => drop(sessions.user(user)?.ban(None, None).await?),
            Self::Http(server) => {
                server.send_json(Method::PUT, &format!("/v1/users/{user}/ban"), &json!({})).await?;
            }
        }
        Ok(())
    }

    /// Kicks these users, or with `None` everyone.
    pub async fn kick_many(&self, users: Option<&[String]>, at_least: usize) -> Result<()> {
        let ended = match (self, users) {
            (Self::Library(sessions), Some(users)) => sessions.kick_users(users, None).await?.ended,
            (Self::Library(sessions), None) => sessions.kick_everyone(None).await?,
            (Self::Http(server), _) => {
                let body =
                    users.map_or(json!({"everyone": true}), |users| json!({"user_ids": users}));
                ended_in(&server.send_json(Method::POST, "/v1/kicks", &body).await?)?
            }
        };
        ensure!(ended >= at_least, "the kick ended only {ended} of {at_least} sessions");
        Ok(())
    }
}

fn as_holder(
    server: &Server,
    method: Method,
    path: &str,
    token: &Token,
) -> reqwest::RequestBuilder {
    server.request(method, &format!("/v1/session{path}")).header("x-session-token", token.reveal())
}

async fn patch(server: &Server, token: &Token, change: Value) -> Result<()> {
    send(as_holder(server, Method::PATCH, "/data", token).body(change.to_string())).await.map(drop)
}

fn sessions_of(user: &str) -> String {
    format!("/v1/users/{user}/sessions")
}

fn token_in(reply: &[u8]) -> Result<Token> {
    let reply: Value = serde_json::from_slice(reply)?;
    reply["token"].as_str().and_then(Token::parse).context("the reply has no token")
}

fn ended_in(reply: &[u8]) -> Result<usize> {
    Ok(serde_json::from_value(serde_json::from_slice::<Value>(reply)?["ended"].take())?)
}
