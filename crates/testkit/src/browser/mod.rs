mod driver;
mod element;

use driver::Driver;
pub use element::Element;
use serde_json::{Value, json};

use crate::wait::{PATIENCE, wait_for};

/// A headless Chromium with a profile of its own, which is closed on drop.
///
/// It resolves only `localhost`, `*.localhost` and `*.test`, all to loopback. Elements are named
/// by CSS selectors.
#[derive(Debug)]
pub struct Browser {
    driver: Driver,
}

/// A cookie as the browser keeps it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Begins with a dot if subdomains get it too.
    pub domain: String,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    pub same_site: Option<String>,
    pub partitioned: bool,
    /// Whether it outlasts the browser.
    pub persistent: bool,
}

impl Browser {
    /// Starts it with `chromedriver` from `PATH`.
    pub fn start() -> Self {
        Self { driver: Driver::start() }
    }

    /// Loads a page, and waits until it has loaded.
    #[track_caller]
    pub fn go(&self, url: &str) {
        self.driver.call("url", Some(json!({"url": url})));
    }

    /// The address of the current page.
    #[track_caller]
    pub fn url(&self) -> String {
        text(&self.driver.call("url", None))
    }

    /// The text that the page shows.
    #[track_caller]
    pub fn text(&self) -> String {
        self.find("body").text()
    }

    /// Waits for the first element that matches.
    #[track_caller]
    pub fn find(&self, selector: &str) -> Element<'_> {
        let found = wait_for(&format!("an element {selector:?}"), PATIENCE, || {
            self.driver.try_call("element", Some(by_css(selector))).ok()
        });
        Element::new(&self.driver, &found)
    }

    /// The elements that match now.
    #[track_caller]
    pub fn find_all(&self, selector: &str) -> Vec<Element<'_>> {
        let found = self.driver.call("elements", Some(by_css(selector)));
        list(&found).map(|found| Element::new(&self.driver, found)).collect()
    }

    /// Clicks a link or a form's button, and waits until the next page has loaded.
    #[track_caller]
    pub fn follow(&self, selector: &str) {
        let element = self.find(selector);
        self.eval("window.testkitLeaving = true");
        element.click();
        self.wait_for_script("return !window.testkitLeaving && document.readyState == 'complete'");
    }

    /// Runs a function body in the page and gives what it returns, awaited if that is a promise.
    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        self.driver.call("execute/sync", Some(call_of(script)))
    }

    /// Waits until a function body returns `true`, across page loads.
    #[track_caller]
    pub fn wait_for_script(&self, script: &str) {
        wait_for(script, PATIENCE, || {
            let value = self.driver.try_call("execute/sync", Some(call_of(script))).ok()?;
            (value == true).then_some(())
        });
    }

    /// Waits until the page shows this text.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_for_script(&format!("return document.body.innerText.includes({})", json!(text)));
    }

    /// Every cookie that it holds, for any site.
    #[track_caller]
    pub fn cookies(&self) -> Vec<Cookie> {
        let all = self.devtools("Storage.getCookies", json!({}));
        let read = |cookie: &Value| Cookie {
            name: text(&cookie["name"]),
            value: text(&cookie["value"]),
            domain: text(&cookie["domain"]),
            path: text(&cookie["path"]),
            secure: cookie["secure"] == true,
            http_only: cookie["httpOnly"] == true,
            same_site: cookie["sameSite"].as_str().map(str::to_owned),
            partitioned: !cookie["partitionKey"].is_null(),
            persistent: cookie["session"] == false,
        };
        list(&all["cookies"]).map(read).collect()
    }

    /// The errors that its console has shown since the last call.
    #[track_caller]
    pub fn console_errors(&self) -> Vec<String> {
        let log = self.driver.call("se/log", Some(json!({"type": "browser"})));
        list(&log).map(|entry| text(&entry["message"])).collect()
    }

    /// Sets the size of the page's area, in CSS pixels. It may be narrower than any real window.
    #[track_caller]
    pub fn set_window_size(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    /// Sends a command of the DevTools protocol, for what WebDriver cannot do.
    #[track_caller]
    pub fn devtools(&self, command: &str, params: Value) -> Value {
        self.driver.call("goog/cdp/execute", Some(json!({"cmd": command, "params": params})))
    }
}

fn by_css(selector: &str) -> Value {
    json!({"using": "css selector", "value": selector})
}

fn call_of(script: &str) -> Value {
    json!({"script": script, "args": []})
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().expect("text from the browser").to_owned()
}

#[track_caller]
fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().expect("a list from the browser").iter()
}
