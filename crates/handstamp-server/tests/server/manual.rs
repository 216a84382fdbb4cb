//! The manual, held to the product.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::Launch;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn page(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files(&path, extension) } else { vec![path] };
    entries
        .flat_map(below)
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

#[test]
fn the_readmes_curl_lines_log_in_check_kick_and_show_why() {
    let server = Launch::bare().start();
    let script =
        blocks(&page("README.md"), "sh")[1].replace("7600", &server.launch.port.to_string());
    let output =
        Command::new("sh").args(["-ec", &script]).current_dir(server.launch.folder()).output();
    let output = String::from_utf8(output.unwrap().stdout).unwrap();
    let lines: Vec<_> = output.lines().collect();
    assert!(lines.len() == 3 && lines[0].contains(r#""user_id":"alice""#), "{output}");
    assert!(lines[1] == r#"{"ended":1}"# && lines[2].contains(r#""reason":"kicked""#), "{output}");
}

#[test]
fn the_manuals_settings_files_and_variables_start_a_server() {
    let (settings, proxies) = (page("docs/settings.md"), page("docs/proxies.md"));
    let examples = [blocks(&settings, "toml"), blocks(&proxies, "toml")].concat();
    assert!(examples.len() >= 2);
    for example in examples {
        Launch::in_memory().config(example).start();
    }
    let variables = blocks(&settings, "sh")[0].lines().map(|line| line.split_once('=').unwrap());
    let set = |launch: Launch, (name, value): (&str, &str)| {
        launch.variable(name, value.trim_matches('\''))
    };
    variables.fold(Launch::in_memory(), set).start();
}

#[test]
fn every_link_between_pages_leads_to_a_file_and_a_heading() {
    let outside = ["README.md", "CHANGELOG.md", "SECURITY.md"].map(|name| root().join(name));
    for from in files(&root().join("docs"), "md").into_iter().chain(outside) {
        let text = fs::read_to_string(&from).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let to = if file.is_empty() { from.clone() } else { from.with_file_name(file) };
            let names_it = |line: &str| {
                let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#') && words.replace(['`', ',', '.', ':'], "") == anchor
            };
            let found = to.exists()
                && (anchor.is_empty() || fs::read_to_string(to).unwrap().lines().any(names_it));
            assert!(found, "{}: {link}", from.display());
        }
    }
}

#[test]
fn every_test_that_the_security_page_names_exists() {
    let sources =
        ["crates", "examples"].into_iter().flat_map(|folder| files(&root().join(folder), "rs"));
    let code: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let page = page("docs/security.md");
    let tests = page.split('`').skip(1).step_by(2).filter(|name| name.matches('_').count() > 3);
    let tests: Vec<_> = tests.collect();
    assert!(tests.len() > 20);
    for test in tests {
        assert!(code.contains(&format!("fn {test}(")), "{test}");
    }
}
