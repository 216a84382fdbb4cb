//! Getting one command to the right primary within its deadline.
//!
//! Every command sent this way must be safe to repeat, unless it is marked [`Delivery::Once`].

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use redis::{Cmd, RedisError, Value};
use tokio::time::{Instant, sleep, timeout_at};

use super::confirm::Confirmation;
use super::fault::Fault;
use super::layout::Layout;
use super::node::{Link, Node, Outage};
use super::scripts;

const LONGEST_PAUSE: Duration = Duration::from_millis(32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delivery {
    Plain,
    /// Not sent again after a lost connection.
    Once,
    /// Followed by `WAIT`, if the primary has a replica.
    Confirmed,
}

pub(super) struct Answer {
    /// May be an error that trying again would not cure.
    pub(super) value: Value,
    pub(super) link: Arc<Link>,
    pub(super) confirmation: Option<Confirmation>,
}

impl Layout {
    pub(super) async fn query(
        &self,
        key: &[u8],
        command: &Cmd,
        deadline: Instant,
    ) -> Result<Value, Fault> {
        let sent = self.send(key, |_| Cow::Borrowed(command), Delivery::Plain, deadline);
        Ok(sent.await?.value)
    }

    /// `command` is built for each node that is tried, whose clock it may need.
    pub(super) async fn send<'a>(
        &self,
        key: &[u8],
        command: impl Fn(&Node) -> Cow<'a, Cmd>,
        delivery: Delivery,
        deadline: Instant,
    ) -> Result<Answer, Fault> {
        let mut last_fault = Fault::TIMEOUT;
        let tries = async {
            let mut attempt = Attempt::default();
            loop {
                let redirected = attempt.redirected.take();
                let asking = redirected.as_ref().is_some_and(|(_, asking)| *asking);
                let node = redirected.map_or_else(|| self.owner(key), |(node, _)| Ok(node));
                last_fault = match node.and_then(|node| Ok((node.link()?, node))) {
                    Ok((link, node)) => {
                        let mut command = command(&node);
                        if attempt.spell_out
                            && let Some(full) = scripts::spelled_out(&command)
                        {
                            command = Cow::Owned(full);
                        }
                        match deliver(&node, link, command, asking, delivery).await {
                            Ok(answer) => match self.obstacle(&answer, &node, &mut attempt) {
                                Some(fault) => fault,
                                None => return Ok(answer),
                            },
                            Err(fault) if delivery == Delivery::Once => return Err(fault),
                            Err(fault) => fault,
                        }
                    }
                    Err(outage) => self.worth_waiting(outage)?,
                };
                attempt.pause().await;
            }
        };
        let outcome = timeout_at(deadline, tries).await;
        outcome.unwrap_or(Err(last_fault))
    }

    /// Every primary with its link, as soon as all are connected.
    pub(super) async fn links(
        &self,
        deadline: Instant,
    ) -> Result<Vec<(Arc<Node>, Arc<Link>)>, Fault> {
        let mut attempt = Attempt::default();
        loop {
            let linked = |node: Arc<Node>| node.link().map(|link| (node, link));
            let fault = match self.primaries().and_then(|all| all.into_iter().map(linked).collect())
            {
                Ok(links) => return Ok(links),
                Err(outage) => self.worth_waiting(outage)?,
            };
            timeout_at(deadline, attempt.pause()).await.map_err(|_| fault.clone())?;
            if Instant::now() >= deadline {
                return Err(fault);
            }
        }
    }

    /// Once a node has been away for a whole deadline, callers fail at once and do not pile up.
    fn worth_waiting(&self, Outage { fault, since }: Outage) -> Result<Fault, Fault> {
        let brief = since.elapsed() < self.around.dialer.patience && !fault.is_lasting();
        if brief { Ok(fault) } else { Err(fault) }
    }

    /// The error in an answer, if another try may get past it.
    fn obstacle(&self, answer: &Answer, node: &Node, attempt: &mut Attempt) -> Option<Fault> {
        let Value::ServerError(error) = &answer.value else { return None };
        let error = RedisError::from(error.clone());
        match error.code()? {
            code @ ("MOVED" | "ASK") => {
                let (host, port) = error.redirect_node()?.0.rsplit_once(':')?;
                let address = node.state.address.beside(host, port.parse().ok()?);
                attempt.redirected = Some((self.node(address), code == "ASK"));
                self.around.relocate.notify_one();
            }
            "NOSCRIPT" => attempt.spell_out = true,
            "READONLY" | "MASTERDOWN" => answer.link.give_up(),
            "CLUSTERDOWN" => self.around.relocate.notify_one(),
            "TRYAGAIN" | "LOADING" | "BUSY" => {}
            _ => return None,
        }
        Some(error.into())
    }
}

#[derive(Default)]
struct Attempt {
    /// Where to go next, and whether to say `ASKING` there.
    redirected: Option<(Arc<Node>, bool)>,
    spell_out: bool,
    pause: Duration,
}

impl Attempt {
    async fn pause(&mut self) {
        if !self.pause.is_zero() {
            sleep(self.pause).await;
        }
        self.pause = (2 * self.pause).clamp(Duration::from_millis(1), LONGEST_PAUSE);
    }
}

async fn deliver(
    node: &Node,
    link: Arc<Link>,
    command: Cow<'_, Cmd>,
    asking: bool,
    delivery: Delivery,
) -> Result<Answer, Fault> {
    if delivery == Delivery::Confirmed && node.has_replica() {
        let (value, confirmation) = link.confirmer.send(command.into_owned(), asking).await?;
        return Ok(Answer { value, link, confirmation: Some(confirmation) });
    }
    let mut connection = link.connection.clone();
    let value = if asking {
        let mut both = redis::pipe();
        both.cmd("ASKING").add_command(command.into_owned());
        let replies = Box::pin(connection.send_packed_commands(&both, 1, 1)).await;
        replies.map(|mut replies| replies.pop().unwrap_or_default())
    } else {
        connection.send_packed_command(&command).await
    };
    Ok(Answer { value: value.inspect_err(|_| link.give_up())?, link, confirmation: None })
}

impl Link {
    /// A question to this very node, with no second try.
    pub(super) async fn ask<T: redis::FromRedisValue>(
        &self,
        command: &Cmd,
        deadline: Instant,
    ) -> Result<T, Fault> {
        let mut connection = self.connection.clone();
        let answer = timeout_at(deadline, connection.send_packed_command(command)).await;
        super::fault::reply(answer.map_err(|_| Fault::TIMEOUT)?.inspect_err(|_| self.give_up())?)
    }
}
