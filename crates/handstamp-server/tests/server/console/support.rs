use std::ops::Deref;

use handstamp::web::percent_encode;
use handstamp::{Login, Sessions, Settings};
use serde_json::json;
use testkit::Browser;

use crate::support::{ADMIN_KEY, Answer, Call, PATIENCE, Server, assert_contains};

/// Signed in, with no browser.
pub struct Desk<'a> {
    pub server: &'a Server,
    pub cookie: String,
}

impl<'a> Desk<'a> {
    #[track_caller]
    pub fn with(server: &'a Server, key: &str) -> Self {
        let answer = post(server.keyless("POST /console/sign-in"), &[("key", key)]).expect(303);
        let cookie = answer.header("set-cookie").unwrap().split(';').next().unwrap().to_owned();
        Self { server, cookie }
    }

    pub fn admin(server: &'a Server) -> Self {
        Self::with(server, ADMIN_KEY)
    }

    pub fn call(&self, line: &str) -> Call {
        self.server.keyless(line).header("cookie", &self.cookie)
    }

    pub fn get(&self, path: &str) -> Answer {
        self.call(&format!("GET {path}")).send()
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        self.get(path).expect(200).text
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        post(self.call(&format!("POST {path}")), fields)
    }

    /// Follows an action's redirect, with the cookie that it set.
    #[track_caller]
    pub fn follow(&self, redirect: &Answer) -> Answer {
        let cookie = redirect.header("set-cookie").unwrap().split(';').next().unwrap();
        let call = self.call(&format!("GET {}", redirect.header("location").unwrap()));
        call.header("cookie", cookie).send().expect(200)
    }

    pub fn is_signed_in(&self) -> bool {
        self.get("/console/find").status == 200
    }

    /// Loads the page until it holds `part`.
    #[track_caller]
    pub fn wait_for(&self, path: &str, part: &str) -> String {
        let began = std::time::Instant::now();
        loop {
            let page = self.page(path);
            if page.contains(part) || began.elapsed() > PATIENCE {
                assert_contains(&page, part);
                return page;
            }
            crate::support::sleep(0.2);
        }
    }
}

pub fn post(call: Call, fields: &[(&str, &str)]) -> Answer {
    let pairs = fields.iter().map(|(name, value)| format!("{name}={}", percent_encode(value)));
    call.body(pairs.collect::<Vec<_>>().join("&"))
}

/// Signed in, in Chromium. Dropping it fails the test if the browser reported an error, which a
/// breach of the content security policy is too.
pub struct Tab {
    browser: Browser,
    origin: String,
}

impl Tab {
    pub fn admin(server: &Server) -> Self {
        let origin = format!("http://127.0.0.1:{}", server.launch.port);
        let tab = Self { browser: Browser::start(), origin };
        tab.open("/console");
        tab.find("[name=key]").fill(ADMIN_KEY);
        tab.follow("button");
        tab
    }

    pub fn open(&self, path: &str) {
        self.go(&format!("{}{path}", self.origin));
    }

    /// Sends the form of a field, as its user would, with Enter.
    pub fn enter(&self, selector: &str, text: &str) {
        self.eval("window.leaving = true");
        self.find(selector).fill(&format!("{text}\n"));
        self.wait_for_script("return !window.leaving && document.readyState == 'complete'");
    }

    /// The exact text of each element that matches.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(self.eval(&format!("return {all}.map(it => it.textContent)")))
            .unwrap()
    }
}

impl Deref for Tab {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.console_errors(), [""; 0]);
        }
    }
}

/// As an application that uses only the library would.
pub fn log_in_by_library(store: &str, logins: impl IntoIterator<Item = Login>) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let settings = Settings { store_deadline: PATIENCE, ..Settings::default() };
        let sessions = Sessions::builder("shop", store).settings(settings).open().await.unwrap();
        let logins = logins.into_iter().map(|login| sessions.login(login));
        futures_util::future::try_join_all(logins).await.unwrap();
    });
}
