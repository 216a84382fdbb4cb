//! The login form of one instance with no Redis.

use testkit::{Process, free_port};
use ureq::http::Response;
use ureq::{Agent, Body};

struct Shop {
    url: String,
    agent: Agent,
    _process: Process,
}

impl Shop {
    fn start() -> Self {
        let port = free_port();
        let config = Agent::config_builder().proxy(None).max_redirects(0);
        let agent = config.http_status_as_error(false).build().into();
        Self {
            url: format!("http://127.0.0.1:{port}"),
            agent,
            _process: crate::site::shop(port, &[]),
        }
    }

    fn login(&self, name: &str, password: &str, next: &str) -> Response<Body> {
        let form = [("name", name), ("password", password), ("next", next)];
        self.agent.post(format!("{}/login", self.url)).send_form(form).unwrap()
    }
}

#[test]
fn a_wrong_password_and_an_unknown_name_get_the_same_refusal() {
    let shop = Shop::start();
    for (name, password) in [("alice", "builder"), ("nobody", "decoy"), ("", ""), ("\"><b>", "x")] {
        let mut reply = shop.login(name, password, "\"><b>");
        assert_eq!(reply.status(), 403);
        assert!(!reply.headers().contains_key("set-cookie"));
        let page = reply.body_mut().read_to_string().unwrap();
        assert!(page.contains("Wrong name or password") && !page.contains("\"><b>"));
    }
    assert_eq!(shop.login(" Alice ", "wonderland", "").status(), 303);
}

#[test]
fn after_ten_wrong_passwords_even_the_right_one_waits() {
    let shop = Shop::start();
    for _ in 0..10 {
        assert_eq!(shop.login("alice", "guess", "").status(), 403);
    }
    let reply = shop.login("ALICE", "wonderland", "");
    assert_eq!(reply.status(), 429);
    assert!(reply.headers().contains_key("retry-after"));
    assert_eq!(shop.login("bob", "builder", "").status(), 303);
}

#[test]
fn next_leads_only_to_a_page_of_the_shop() {
    let shop = Shop::start();
    let location = |next| shop.login("bob", "builder", next).headers()["location"].clone();
    assert_eq!(location("/devices?a=1&b=x%26y"), "/devices?a=1&b=x%26y");
    for next in
        ["", "https://other.test", "//other.test", "/\\other.test", "/\t/other.test", "/\r\nx: y"]
    {
        assert_eq!(location(next), "/", "{next:?}");
    }
}
