//! The settings in force, as they may be shown.

use handstamp::Web;
use serde_json::{Map, Value, to_value};

use super::ServerSettings;

/// Keys hide themselves, and the store's URL is the one that the library shows.
pub fn shown(server: &ServerSettings, web: &Web) -> serde_json::Result<Value> {
    let sessions = web.sessions();
    let mut all = Map::new();
    for part in [to_value(server)?, to_value(sessions.settings())?, to_value(web.settings())?] {
        all.extend(serde_json::from_value::<Map<_, _>>(part)?);
    }
    let mut all = Value::Object(all);
    all["store"] = sessions.inspect().store_url().into();
    all["app"] = sessions.app().into();
    all["cookie"]["name"] = web.cookie_name().into();
    Ok(all)
}
