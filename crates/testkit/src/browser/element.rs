use serde_json::{Value, json};

use super::driver::Driver;
use super::text;

/// WebDriver's fixed name for the member that identifies an element.
const ID: &str = "element-6066-11e4-a52e-4f735466cecf";

/// An element of the current page. Using it after the page has changed panics.
#[derive(Debug)]
pub struct Element<'a> {
    driver: &'a Driver,
    id: String,
}

impl<'a> Element<'a> {
    pub(super) fn new(driver: &'a Driver, found: &Value) -> Self {
        Self { driver, id: text(&found[ID]) }
    }

    /// Clicks it. For a click that loads a page, see [`Browser::follow`](super::Browser::follow).
    #[track_caller]
    pub fn click(&self) {
        self.call("click", Some(json!({})));
    }

    /// Types these keys. `\n` is Enter.
    #[track_caller]
    pub fn type_keys(&self, keys: &str) {
        self.call("value", Some(json!({"text": keys})));
    }

    /// Empties a field and types into it.
    #[track_caller]
    pub fn fill(&self, keys: &str) {
        self.call("clear", Some(json!({})));
        self.type_keys(keys);
    }

    /// The text that it shows.
    #[track_caller]
    pub fn text(&self) -> String {
        text(&self.call("text", None))
    }

    /// One of its attributes.
    #[track_caller]
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.call(&format!("attribute/{name}"), None).as_str().map(str::to_owned)
    }

    #[track_caller]
    fn call(&self, action: &str, body: Option<Value>) -> Value {
        self.driver.call(&format!("element/{}/{action}", self.id), body)
    }
}
