//! Chromium against two instances behind nginx.

use std::time::Duration;

use testkit::{Browser, wait_until};

use crate::site::{Site, sign_in};

const SIGNED_OUT: &str = "You were signed out on this device";

#[test]
fn a_login_and_its_cart_hold_across_instances_and_a_restart_of_both() {
    let mut site = Site::start(&[]);
    let browser = Browser::start();
    browser.go(&site.url("/"));
    for button in
        [".shelf [value=stamp]", ".shelf [value=stamp]", ".shelf [value=pad]", "#cart [value=pad]"]
    {
        browser.follow(button);
    }
    browser.go(&site.url("/profile"));
    assert_eq!(browser.url(), site.url("/login?next=%2Fprofile&reason=guest"));
    sign_in(&browser, "alice", "wonderland");
    assert_eq!(browser.url(), site.url("/profile"));

    wait_until("both instances to show the profile", Duration::from_mins(1), || {
        assert_eq!(browser.eval("return fetch('/profile').then(reply => reply.status)"), 200);
        site.instance_ports.iter().all(|port| site.served(*port, "/profile", 200))
    });
    assert_eq!(browser.console_errors(), [""; 0]);

    site.restart_instances();
    browser.go(&site.url("/profile"));
    assert_eq!(browser.find("#user").text(), "alice");
    browser.go(&site.url("/"));
    let cart = browser.find("#cart").text();
    assert!(cart.contains("2 × Rubber stamp") && cart.contains("€24"), "{cart}");
}

#[test]
fn a_second_browser_replaces_the_first_which_is_told_why_without_a_reload() {
    let site = Site::start(&["--one-web-login"]);
    let first = site.browser_of("alice", "wonderland");
    first.eval("window.samePage = true");
    assert!(!first.text().contains(SIGNED_OUT));

    let second = site.browser_of("alice", "wonderland");
    first.wait_for_text(SIGNED_OUT);
    assert!(first.find("#ended").text().contains("signed in on another device"));
    assert_eq!(first.eval("return window.samePage"), true);

    first.go(&site.url("/profile"));
    assert!(first.find(".notice").text().contains("signed in on another device"));
    second.go(&site.url("/profile"));
    assert_eq!(second.find("#user").text(), "alice");
}

#[test]
fn a_device_signed_out_from_the_list_is_told_even_after_a_restart() {
    let mut site = Site::start(&[]);
    let [here, there] = [(); 2].map(|()| site.browser_of("bob", "builder"));
    site.restart_instances();
    here.go(&site.url("/devices"));
    assert_eq!(here.find_all(".row").len(), 2);
    assert!(here.text().contains("127.0.0.1"));

    here.follow(".row button");
    assert_eq!(here.find_all(".row").len(), 1);
    there.wait_for_text("This session was ended from another device");

    there.follow("#ended a");
    sign_in(&there, "bob", "builder");
    here.go(&site.url("/devices"));
    here.follow("#others");
    there.wait_for_text(SIGNED_OUT);
    assert!(!here.text().contains(SIGNED_OUT));
}

#[test]
fn the_default_cookie_works_on_localhost_is_hidden_from_scripts_and_goes_at_logout() {
    let site = Site::start(&[]);
    let browser = site.browser_of("alice", "wonderland");
    let [cookie] = &browser.cookies()[..] else { panic!("{:?}", browser.cookies()) };
    assert_eq!((&*cookie.name, cookie.same_site.as_deref()), ("__Host-session", Some("Lax")));
    assert!(cookie.secure && cookie.http_only && !cookie.persistent);
    assert_eq!(browser.eval("return document.cookie"), "");

    browser.follow("#logout");
    assert_eq!(browser.find(".notice").text(), "You have signed out.");
    assert_eq!(browser.cookies(), []);

    browser.find("[name=remember]").click();
    sign_in(&browser, "alice", "wonderland");
    assert!(browser.cookies()[0].persistent);
}

#[test]
fn forms_of_another_site_or_another_port_are_refused() {
    let site = Site::start(&[]);
    let browser = site.browser_of("alice", "wonderland");
    let other_site = format!("http://other.test:{}/elsewhere", site.port);
    // The same site, so SameSite lets the cookie through and only the origin tells.
    let other_port = format!("http://localhost:{}/shop.css", site.instance_ports[0]);
    for page in [other_site, other_port] {
        for path in ["/logout", "/login", "/cart/add"] {
            browser.go(&page);
            browser.eval(&format!(
                "document.body.innerHTML = `<form method=post action='{}'><button>Send</button>
                 <input name=name value=bob><input name=password value=builder>
                 <input name=product value=pad></form>`",
                site.url(path)
            ));
            browser.follow("button");
            assert!(browser.text().contains("cross_site"), "{page} {path}: {}", browser.text());
        }
    }
    browser.go(&site.url("/profile"));
    assert_eq!(browser.find("#user").text(), "alice");
}
