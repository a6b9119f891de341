//! A client that keeps a connection alive, with timeouts and back-off, driven in real time by tokio.
//!
//! The chart does no I/O and reads no clock: frames come in as messages and go out through a
//! field. So the same `Machine` can be tested without waiting, by calling `advance`.
//!
//! `cargo run --example connection`

use std::time::Duration;

use statechart::prelude::*;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, timeout_at};

const REPLY_TIME: Duration = Duration::from_millis(100);
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const HEARTBEAT: Duration = Duration::from_millis(200);
const MOST_ATTEMPTS: u32 = 4;

#[derive(Debug)]
enum Request {
    Hello,
    Ping,
}

enum Reply {
    Welcome,
    Pong,
}

#[derive(Agent, Default)]
#[agent(message = Reply)]
struct Client {
    attempts: u32,
    outbox: Vec<Request>,
}

statechart! {
    chart Link for Client {
        initial Connecting;
        // A reply that comes too late means nothing.
        ignore(_);

        state Connecting {
            onEntry {
                self.attempts += 1;
                self.outbox.push(Request::Hello);
            }
            onMessage(Reply::Welcome) => Connected;
            onTimeout(REPLY_TIME) {
                if self.attempts < MOST_ATTEMPTS {
                    transitionTo(BackingOff);
                } else {
                    transitionTo(GaveUp);
                }
            }
        }
        state BackingOff {
            onTimeout(FIRST_BACKOFF * 2_u32.pow(self.attempts - 1)) => Connecting;
        }
        state Connected {
            initial Quiet;
            onEntry { self.attempts = 0; }

            state Quiet { onTimeout(HEARTBEAT) => Probing; }
            state Probing {
                onEntry { self.outbox.push(Request::Ping); }
                onMessage(Reply::Pong) => Quiet;
                onTimeout(REPLY_TIME) => Connecting;
            }
        }
        final GaveUp;
    }
}

/// Runs the chart until it ends, waking for each reply and each deadline.
async fn drive(
    requests: UnboundedSender<Request>,
    mut replies: UnboundedReceiver<Reply>,
) -> Result<(), Error> {
    let mut link = Machine::<Link>::new(Client::default());
    let (began, mut shown) = (Instant::now(), None);
    link.start()?;
    loop {
        if let Some(state) = link.state().filter(|&state| Some(state) != shown) {
            println!("{:>5} ms  {state}", link.now().as_millis());
            shown = Some(state);
        }
        for request in link.agent_mut().outbox.drain(..) {
            requests.send(request).expect("the server outlives the client");
        }
        // Every state but the final one has a timeout.
        let Some(deadline) = link.next_deadline() else {
            return Ok(());
        };
        let reply = timeout_at(began + deadline, replies.recv()).await;
        link.advance(began.elapsed() - link.now())?;
        if let Ok(Some(reply)) = reply {
            link.send(reply)?;
        }
    }
}

/// Stands in for a server that misses two requests, answers three, and then falls silent.
async fn serve(mut requests: UnboundedReceiver<Request>, replies: UnboundedSender<Reply>) {
    let mut received = 0;
    while let Some(request) = requests.recv().await {
        received += 1;
        if (3..=5).contains(&received) {
            let reply = match request {
                Request::Hello => Reply::Welcome,
                Request::Ping => Reply::Pong,
            };
            replies.send(reply).expect("the client is waiting");
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let (to_server, requests) = unbounded_channel();
    let (to_client, replies) = unbounded_channel();
    tokio::spawn(serve(requests, to_client));
    drive(to_server, replies).await
}
