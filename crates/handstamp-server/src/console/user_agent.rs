//! A short name for a `User-Agent`. It is only a hint: the user's page has the whole text.

const PRODUCT_CHARS: usize = 40;

/// What comes before each one's version. The first match counts, since most also say Chrome.
const BROWSERS: [(&str, &str); 10] = [
    ("Edg/", "Edge"),
    ("EdgA/", "Edge"),
    ("EdgiOS/", "Edge"),
    ("OPR/", "Opera"),
    ("SamsungBrowser/", "Samsung Internet"),
    ("Firefox/", "Firefox"),
    ("FxiOS/", "Firefox"),
    ("CriOS/", "Chrome"),
    ("Chrome/", "Chrome"),
    ("Version/", "Safari"),
];

/// The first match counts: iOS also says Mac OS X, and Android Linux.
const SYSTEMS: [(&str, &str); 8] = [
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("iOS", "iOS"),
    ("Android", "Android"),
    ("CrOS", "ChromeOS"),
    ("Windows", "Windows"),
    ("Mac OS X", "macOS"),
    ("Linux", "Linux"),
];

/// Such as `Firefox 140 on Linux`. What is no browser goes by the product that it names first.
pub fn describe(agent: &str) -> String {
    let product = agent.split_whitespace().next().unwrap_or("Unknown client");
    let client = browser(agent).unwrap_or_else(|| product.chars().take(PRODUCT_CHARS).collect());
    match SYSTEMS.iter().find(|(mark, _)| agent.contains(mark)) {
        Some((_, system)) => format!("{client} on {system}"),
        None => client,
    }
}

fn browser(agent: &str) -> Option<String> {
    let agent = agent.strip_prefix("Mozilla/")?;
    BROWSERS.iter().find_map(|(mark, name)| {
        let major: u16 = agent.split_once(mark)?.1.split(['.', ' ']).next()?.parse().ok()?;
        Some(format!("{name} {major}"))
    })
}
