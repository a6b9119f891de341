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

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Input, output = Segment)]
pub struct Endpoint {
    /// Of the segment that waits to be acknowledged.
    retransmissions: u8,
    is_passive: bool,
}

impl Endpoint {
    fn timeout(&self) -> Duration {
        FIRST_TIMEOUT * (1 << self.retransmissions)
    }

    /// Sends a segment again, unless it is time to give up.
    fn retransmit(&mut self, cx: &Cx<Self>, segment: Segment) -> bool {
        let may_try_again = self.retransmissions < MOST_RETRANSMISSIONS;
        if may_try_again {
            self.retransmissions += 1;
            cx.emit(segment);
        }
        may_try_again
    }
}

statechart! {
    pub chart Tcp for Endpoint {
        initial Closed;
        ignore(_);

        state Closed {
            onEntry { self.is_passive = false; }
            onMessage(Input::Listen) => Listen;
            onMessage(Connect) => SynSent;
            onMessage(Arrived(segment) if segment != Reset) { cx.emit(Reset); }
        }
        state Listen {
            onEntry { self.is_passive = true; }
            onMessage(Arrived(Syn)) => SynReceived;
            onMessage(Arrived(segment) if segment != Reset) { cx.emit(Reset); }
            onMessage(Connect) { self.is_passive = false; transitionTo(SynSent); }
            onMessage(Close) => Closed;
        }
        state SynSent {
            onEntry { cx.emit(Syn); }
            every(self.timeout()) { if !self.retransmit(cx, Syn) { transitionTo(Closed) } }
            onExit { self.retransmissions = 0; }
            onMessage(Arrived(SynAck)) { cx.emit(AckOfSyn); transitionTo(Established); }
            onMessage(Arrived(Syn)) => SynReceived;
            onMessage(Close | Arrived(Reset)) => Closed;
        }
        state SynReceived {
            onEntry { cx.emit(SynAck); }
            every(self.timeout()) { if !self.retransmit(cx, SynAck) { transitionTo(Closed) } }
            onExit { self.retransmissions = 0; }
            onMessage(Arrived(AckOfSyn | SynAck)) => Established;
            onMessage(Arrived(Fin)) { cx.emit(AckOfFin); transitionTo(CloseWait); }
            onMessage(Arrived(Reset) if self.is_passive) => Listen;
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
            state FinWait1 {
                onEntry { cx.emit(Fin); }
                every(self.timeout()) { if !self.retransmit(cx, Fin) { transitionTo(Closed) } }
                onExit { self.retransmissions = 0; }
                onMessage(Arrived(AckOfFin)) => FinWait2;
                onMessage(Arrived(Fin)) { cx.emit(AckOfFin); transitionTo(Closing); }
                onMessage(Arrived(FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state FinWait2 {
                // The diagram waits for ever, but the other end may have given up.
                onTimeout(2 * SEGMENT_LIFETIME) => Closed;
                onMessage(Arrived(Fin | FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state Closing {
                every(self.timeout()) { if !self.retransmit(cx, FinAck) { transitionTo(Closed) } }
                onExit { self.retransmissions = 0; }
                onMessage(Arrived(AckOfFin)) => TimeWait;
                onMessage(Arrived(FinAck)) { cx.emit(AckOfFin); transitionTo(TimeWait); }
            }
            state TimeWait {
                onTimeout(2 * SEGMENT_LIFETIME) => Closed;
                onMessage(Arrived(Fin | FinAck)) { cx.emit(AckOfFin); transitionTo(reenter(TimeWait)); }
            }
            state CloseWait { onMessage(Close) => LastAck; }
            state LastAck {
                onEntry { cx.emit(FinAck); }
                every(self.timeout()) { if !self.retransmit(cx, FinAck) { transitionTo(Closed) } }
                onExit { self.retransmissions = 0; }
                onMessage(Arrived(AckOfFin)) => Closed;
            }
        }
    }
}
