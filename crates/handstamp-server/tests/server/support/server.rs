use serde_json::{Value, json};
use testkit::{Process, wait_until};

use super::{ADMIN_KEY, Answer, Call, Launch, PATIENCE};

pub struct Server {
    pub process: Process,
    pub launch: Launch,
}

#[derive(Clone, Debug)]
pub struct Session {
    pub token: String,
    pub id: String,
    /// As a browser would send it back.
    pub cookie: String,
}

impl From<Answer> for Session {
    #[track_caller]
    fn from(answer: Answer) -> Self {
        let issued = answer.ok();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let cookie = text(&issued["set_cookie"]).split(';').next().unwrap().to_owned();
        Self { token: text(&issued["token"]), id: text(&issued["session"]["id"]), cookie }
    }
}

impl Server {
    pub fn start() -> Self {
        Launch::in_memory().start()
    }

    pub fn wait_until_ready(&self) {
        wait_until("the server to be ready", PATIENCE, || {
            self.keyless("GET /readyz").send().status == 200
        });
    }

    /// `line` is a method and a path.
    pub fn keyless(&self, line: &str) -> Call {
        Call::to(self.launch.port, line)
    }

    pub fn call(&self, line: &str) -> Call {
        self.keyless(line).bearer(ADMIN_KEY)
    }

    pub fn try_login(&self, body: impl ToString) -> Answer {
        self.call("POST /v1/sessions").body(body)
    }

    #[track_caller]
    pub fn login_with(&self, body: impl ToString) -> Session {
        self.try_login(body).into()
    }

    #[track_caller]
    pub fn login(&self, user: &str) -> Session {
        self.login_with(json!({"user_id": user}))
    }

    pub fn check(&self, session: &Session) -> Answer {
        self.call("GET /v1/session").of(session).send()
    }

    pub fn write(&self, session: &Session, change: impl ToString) -> Answer {
        self.call("PATCH /v1/session/data").of(session).body(change)
    }

    /// `live`, or the reason why not. This is not activity.
    #[track_caller]
    pub fn state(&self, session: &Session) -> String {
        let answer = self.call("GET /v1/session?passive=true").of(session).send();
        if answer.status == 200 {
            return "live".into();
        }
        answer.problem(404, "no_session")["reason"].as_str().unwrap().into()
    }

    /// The ids of the user's sessions.
    #[track_caller]
    pub fn listed(&self, user: &str) -> Vec<String> {
        let list = self.call(&format!("GET /v1/users/{user}/sessions")).send().ok();
        let sessions = list["sessions"].as_array().unwrap();
        sessions.iter().map(|session| session["id"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn kick(&self, user: &str) -> u64 {
        let answer = self.call(&format!("DELETE /v1/users/{user}/sessions")).send();
        answer.ok()["ended"].as_u64().unwrap()
    }
}
