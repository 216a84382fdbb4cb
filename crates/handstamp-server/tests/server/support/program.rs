use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{ADMIN_KEY, Server, assert_contains};

/// One run of the command line, with only the variables that it is given.
#[must_use]
pub struct Program(pub Command);

impl Program {
    pub fn new(args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_handstamp"));
        command.args(args).env_clear();
        Self(command)
    }

    /// Sets `HANDSTAMP_<name>`.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.0.env(format!("HANDSTAMP_{name}"), value);
        self
    }

    pub fn beside(mut self, server: &Server) -> Self {
        self.0.current_dir(server.launch.folder());
        self
    }

    pub fn run(self) -> Ran {
        self.fed("")
    }

    pub fn fed(mut self, input: impl AsRef<[u8]>) -> Ran {
        let piped = self.0.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command that refuses early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { code: output.status.code(), out, err }
    }
}

impl Server {
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.launch.port)
    }

    /// As its admin.
    pub fn program(&self, args: &[&str]) -> Program {
        Program::new(args).beside(self).set("URL", &self.url()).set("API_KEY", ADMIN_KEY)
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.program(args).run()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Its standard output.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(self.code, Some(code), "{self:#?}");
        &self.out
    }

    #[track_caller]
    pub fn says(&self, part: &str) {
        assert_contains(self.exits(0), part);
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        serde_json::from_str(self.exits(code)).unwrap()
    }

    #[track_caller]
    pub fn misused(&self, cause: &str) {
        self.exits(2);
        assert_contains(&self.err, cause);
    }

    #[track_caller]
    pub fn fails(&self, cause: &str) {
        self.exits(1);
        assert_contains(&self.err, cause);
    }
}
