//! Cuts a client's bytes into requests, so that faults do not depend on how TCP cut them.

#[derive(Default)]
pub(super) struct Requests {
    pending: Vec<u8>,
    /// The client does not speak RESP, so each chunk counts as one request.
    opaque: bool,
}

enum Stop {
    Incomplete,
    NotResp,
}

impl Requests {
    /// Returns the requests that `chunk` completes.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        self.pending.extend(chunk);
        let mut requests = Vec::new();
        while !self.pending.is_empty() {
            let length = match request_length(&self.pending) {
                _ if self.opaque => self.pending.len(),
                Ok(length) => length,
                Err(Stop::Incomplete) => break,
                Err(Stop::NotResp) => {
                    self.opaque = true;
                    self.pending.len()
                }
            };
            requests.push(self.pending.drain(..length).collect());
        }
        requests
    }
}

pub(super) fn is_subscribe(request: &[u8]) -> bool {
    // The name follows the lines `*count` and `$length`.
    request.split(|&byte| byte == b'\n').nth(2).is_some_and(|name| {
        ["SUBSCRIBE", "SSUBSCRIBE", "PSUBSCRIBE"]
            .iter()
            .any(|command| name.trim_ascii_end().eq_ignore_ascii_case(command.as_bytes()))
    })
}

fn request_length(bytes: &[u8]) -> Result<usize, Stop> {
    let (arguments, mut rest) = header(bytes, b'*')?;
    for _ in 0..arguments {
        let (length, body) = header(rest, b'$')?;
        rest = body.get(length.saturating_add(2)..).ok_or(Stop::Incomplete)?;
    }
    Ok(bytes.len() - rest.len())
}

/// Reads a line such as `$5`, and returns its number and what follows the line.
fn header(bytes: &[u8], marker: u8) -> Result<(usize, &[u8]), Stop> {
    if *bytes.first().ok_or(Stop::Incomplete)? != marker {
        return Err(Stop::NotResp);
    }
    let end = bytes.iter().position(|&byte| byte == b'\n').ok_or(Stop::Incomplete)?;
    let number = String::from_utf8_lossy(&bytes[1..end]).trim_end().parse();
    Ok((number.map_err(|_| Stop::NotResp)?, &bytes[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_the_same_wherever_the_stream_is_cut() {
        let expected: [&[u8]; 2] =
            [b"*2\r\n$4\r\nECHO\r\n$4\r\n*1\r\n\r\n", b"*1\r\n$4\r\nPING\r\n"];
        let stream = expected.concat();
        for size in 1..=stream.len() {
            let mut requests = Requests::default();
            let found: Vec<_> = stream.chunks(size).flat_map(|part| requests.feed(part)).collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn another_protocol_is_never_kept_waiting() {
        let mut requests = Requests::default();
        assert_eq!(requests.feed(b"\x16\x03"), [b"\x16\x03"]);
        assert_eq!(requests.feed(b"*"), [b"*"]);
    }
}
