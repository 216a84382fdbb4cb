//! An instance's process: it makes the calls that arrive on a Unix socket, and times them.

mod app;
mod bug;

use std::error::Error;
use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};

pub(crate) use self::app::APP;
use self::app::App;
pub use self::bug::Bug;
use self::bug::Wrapper;
use crate::clock::now;
use crate::wire::{Reply, line};

/// Serves until it is killed. The socket appears once the store answers.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(store: &str, socket: &Path, bug: Option<Bug>) -> Result<(), Box<dyn Error>> {
    let wrapper = Arc::new(Wrapper::new(App::open(store).await?, bug));
    let listener = UnixListener::bind(socket)?;
    loop {
        tokio::spawn(answer(listener.accept().await?.0, wrapper.clone()));
    }
}

async fn answer(client: UnixStream, wrapper: Arc<Wrapper>) -> io::Result<()> {
    let (requests, mut replies) = client.into_split();
    let mut requests = BufReader::new(requests).lines();
    while let Some(request) = requests.next_line().await? {
        let request = serde_json::from_str(&request)?;
        let began = now();
        let (outcome, credential) = wrapper.call(&request).await;
        replies.write_all(&line(&Reply { outcome, credential, began, ended: now() })?).await?;
    }
    Ok(())
}
