use cookie::Cookie;
use http::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    /// The body of a 200, or else the status with the reason or the error's code: `401 kicked`.
    pub fn outcome(&self) -> String {
        if self.status == 200 {
            return self.body.clone();
        }
        let problem: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let why = problem["reason"].as_str().or(problem["code"].as_str());
        format!("{} {}", self.status, why.unwrap_or(&self.body))
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// All lines of this name, joined with commas.
    pub fn header(&self, name: &str) -> String {
        let lines = self.headers.get_all(name).iter().map(|line| line.to_str().unwrap());
        lines.collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    pub fn set_cookie(&self) -> Option<Cookie<'static>> {
        assert!(self.headers.get_all("set-cookie").iter().count() <= 1, "{self:?}");
        self.headers.get("set-cookie").map(|line| line.to_str().unwrap().parse().unwrap())
    }

    /// The value of the cookie that it sets.
    #[track_caller]
    pub fn token(&self) -> String {
        let Some(cookie) = self.set_cookie() else { panic!("no cookie in {self:?}") };
        cookie.value().to_owned()
    }
}
