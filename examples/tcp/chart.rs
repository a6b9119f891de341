//! One end of a TCP connection: the state diagram of RFC 9293, section 3.3.2, with retransmission.
//!
//! It carries no data, so a segment says what it acknowledges in place of a sequence number.

use std::time::Duration;

use statechart::prelude::*;

pub const FIRST_TIMEOUT: Duration = Duration::from_secs(1);
pub const MOST_RETRANSMISSIONS: u8 = 5;
/// How long a segment can live in the network.
pub const SEGMENT_LIFETIME: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Syn,
    SynAck,
    AckOfSyn,
    /// It also acknowledges the other end's SYN.
    Fin,
    /// A FIN that acknowledges the other end's.
    FinAck,
    AckOfFin,
    Reset,
}

/// The user's calls, and what comes from the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Listen,
    Connect,
    Close,
    Arrived(Segment),
}

use Input::{Arrived, Close, Connect};
use Segment::{AckOfFin, AckOfSyn, Fin, FinAck, Reset, Syn, SynAck};

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Input, output = Segment)]
pub struct Endpoint;

statechart! {
    /// Sends a segment again, each time after twice as long, until it is time to give up.
    part Retransmit(segment: Segment) {
        initial Waiting(0);
        state Waiting(sent: u8) {
            onTimeout(FIRST_TIMEOUT * (1 << *sent)) {
                if *sent < MOST_RETRANSMISSIONS {
                    cx.emit(*segment);
                    transitionTo(reenter(Waiting(*sent + 1)));
                } else {
                    transitionTo(GaveUp);
                }
            }
        }
        done GaveUp;
    }

    pub chart Tcp for Endpoint {
        initial Closed;
        ignore(_);

        state Closed {
            onMessage(Input::Listen) => Listen;
            onMessage(Connect) => SynSent;
            onMessage(Arrived(segment) if segment != Reset) { cx.emit(Reset); }
        }
        state Listen {
            onMessage(Arrived(Syn)) => SynReceived(true);
            onMessage(Arrived(segment) if segment != Reset) { cx.emit(Reset); }
            onMessage(Connect) => SynSent;
            onMessage(Close) => Closed;
        }
        state SynSent = Retransmit(Syn) {
            onEntry { cx.emit(Syn); }
            onDone => Closed;
            onMessage(Arrived(SynAck)) { cx.emit(AckOfSyn); transitionTo(Established); }
            onMessage(Arrived(Syn)) => SynReceived(false);
            onMessage(Close | Arrived(Reset)) => Closed;
        }
        state SynReceived(is_passive: bool) = Retransmit(SynAck) {
            onEntry { cx.emit(SynAck); }
            onDone => Closed;
            onMessage(Arrived(AckOfSyn | SynAck)) => Established;
            onMessage(Arrived(Fin)) { cx.emit(AckOfFin); transitionTo(CloseWait); }
            onMessage(Arrived(Reset) if *is_passive) => Listen;
            onMessage(Arrived(Reset)) => Closed;
            onMessage(Close) => FinWait1;
        }

        state Synchronized {
            initial Established;
            onMessage(Arrived(Reset)) => Closed;
            // The other end repeats itself when an answer has been lost.
            onMessage(Arrived(Syn)) { cx.emit(SynAck); }
            onMessage(Arrived(SynAck)) { cx.emit(AckOfSyn); }
            onMessage(Arrived(Fin | FinAck)) { cx.emit(AckOfFin); }

            state Established {
                onMessage(Close) => FinWait1;
                onMessage(Arrived(Fin)) { cx.emit(AckOfFin); transitionTo(CloseWait); }
            }
            state FinWait1 = Retransmit(Fin) {
                onEntry { cx.emit(Fin); }
                onDone => Closed;
                onMessage(Arrived(AckOfFin)) => FinWait2;
                onMessage(Arrived(Fin)) { cx.emit(AckOfFin); transitionTo(Closing); }
                onMessage(Arrived(FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state FinWait2 {
                // The diagram waits for ever, but the other end may have given up.
                onTimeout(2 * SEGMENT_LIFETIME) => Closed;
                onMessage(Arrived(Fin | FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state Closing = Retransmit(FinAck) {
                onDone => Closed;
                onMessage(Arrived(AckOfFin)) => TimeWait;
                onMessage(Arrived(FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state TimeWait {
                onTimeout(2 * SEGMENT_LIFETIME) => Closed;
                onMessage(Arrived(Fin | FinAck)) { cx.emit(AckOfFin); transitionTo(reenter(TimeWait)); }
            }
            state CloseWait { onMessage(Close) => LastAck; }
            state LastAck = Retransmit(FinAck) {
                onEntry { cx.emit(FinAck); }
                onDone => Closed;
                onMessage(Arrived(AckOfFin)) => Closed;
            }
        }
    }
}
