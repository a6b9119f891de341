//! A client that keeps a connection alive, with timeouts and back-off, driven in real time by tokio.
//!
//! The chart does no I/O and reads no clock: frames come in as messages and go out as
//! outputs. So the same `Machine` can be tested without waiting, by calling `advance`.
//!
//! `cargo run --example connection`

use std::time::Duration;

use statechart::prelude::*;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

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

#[derive(Agent)]
#[agent(message = Reply, output = Request)]
struct Client;

statechart! {
    chart Link for Client {
        initial Connecting(1);
        // A reply that comes too late means nothing.
        ignore(_);

        state Connecting(attempt: u32) {
            onEntry { cx.emit(Request::Hello); }
            onMessage(Reply::Welcome) => Connected;
            onTimeout(REPLY_TIME) {
                if *attempt < MOST_ATTEMPTS {
                    transitionTo(BackingOff(*attempt));
                } else {
                    transitionTo(GaveUp);
                }
            }
        }
        state BackingOff(attempt: u32) {
            onTimeout(FIRST_BACKOFF * 2_u32.pow(*attempt - 1)) => Connecting(*attempt + 1);
        }
        state Connected {
            initial Quiet;
            state Quiet { onTimeout(HEARTBEAT) => Probing; }
            state Probing {
                onEntry { cx.emit(Request::Ping); }
                onMessage(Reply::Pong) => Quiet;
                onTimeout(REPLY_TIME) => Connecting(1);
            }
        }
        final GaveUp;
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
    let (to_client, mut replies) = unbounded_channel();
    tokio::spawn(serve(requests, to_client));

    let mut link = Link::machine(Client);
    link.observe(|event| {
        if let Change::Entered(state) = event.change {
            println!("{:>5.0} ms  {state}", event.time * 1000.0);
        }
    });
    let send = |request| to_server.send(request).expect("the server outlives the client");
    link.drive(&mut replies, send).await
}
