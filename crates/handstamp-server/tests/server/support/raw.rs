use std::io::{Read, Write};
use std::net::TcpStream;

use super::{ADMIN_KEY, PATIENCE, Server};

/// A connection, for what an HTTP client would not do.
pub struct Raw(pub TcpStream);

impl Raw {
    pub fn to(server: &Server) -> Self {
        Self::to_port(server.launch.port)
    }

    pub fn to_port(port: u16) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(stream)
    }

    pub fn send(mut self, text: &str) -> Self {
        self.0.write_all(text.as_bytes()).unwrap();
        self
    }

    /// The headers of a login, with these among them.
    pub fn login(self, headers: &str) -> Self {
        let key = format!("Authorization: Bearer {ADMIN_KEY}");
        self.send(&format!("POST /v1/sessions HTTP/1.1\r\nHost: x\r\n{key}\r\n{headers}\r\n\r\n"))
    }

    /// All that comes until the server closes the connection.
    pub fn rest(mut self) -> String {
        let mut text = String::new();
        self.0.read_to_string(&mut text).unwrap();
        text
    }
}
