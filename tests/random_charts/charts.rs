// Generated; see main.rs for how.

statechart! {
    #[allow(warnings)]
    chart Chart0 for Puppet {
        defer(_);
        initial S3;
        state S1(t1: Token) {
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 1), None); }
            onMessage(Note(_, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), Some(serial)) { 0 => transitionTo(S3), _ => {} } }
            onTimeout(self.delay(cx, (1, 3))) => reenter(S2);
            onMessage(Note(1, _)) => reenter(S2);
        }
        parallel S2 {
            let t2: Token = self.token();
            every(0.125) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 0), None) { 0 => transitionTo(S1(move t2)), 1 => transitionTo(deepHistory(S5)), _ => {} } }
            onSignal(BELL.at(1)) => reenter(S4);
            onExit { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
            defer(Note(0, _));
            onTimeout(self.delay(cx, (2, 4))) { self.see(cx, &[t2.serial]); self.act(cx, (2, 4), None); }
            onMessage(Note(1, serial)) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 5), Some(serial)) { 0 => transitionTo(S1(move t2)), _ => {} } }
            onDone { self.see(cx, &[t2.serial]); match self.act(cx, (2, 6), None) { 0 => transitionTo(deepHistory(S5)), 1 => transitionTo(S5), _ => {} } }
            state S3 {
                onCondition(cx.count(Chart0::S7) % 2 == 1) { self.see(cx, &[t2.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S2), _ => {} } }
                defer(Note(0, _));
                onEntry { self.see(cx, &[t2.serial]); self.act(cx, (3, 2), None); }
                onTimeout(0.75) { self.see(cx, &[t2.serial]); self.act(cx, (3, 3), None); }
                onDone { self.see(cx, &[t2.serial]); match self.act(cx, (3, 4), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S4), _ => {} } }
                initial S4;
                done S4 {
                    every(1.0) => S7;
                    onEntry { self.see(cx, &[t2.serial]); self.act(cx, (4, 1), None); }
                    onExit { self.see(cx, &[t2.serial]); self.act(cx, (4, 2), None); }
                }
            }
            state S5 {
                let t5: Token = self.token();
                onCondition(cx.count(Chart0::S3) % 2 == 1) { self.see(cx, &[t5.serial, t2.serial]); self.act(cx, (5, 0), None); }
                onEntry { self.see(cx, &[t5.serial, t2.serial]); self.act(cx, (5, 1), None); }
                onTimeout(0.875) { self.see(cx, &[t5.serial, t2.serial]); match self.act(cx, (5, 2), None) { 0 => transitionTo(S6), 1 => transitionTo(S2), _ => {} } }
                onRate(if cx.count(Chart0::S3) % 2 == 1 { 0.5 } else { 0.0 }) { self.see(cx, &[t5.serial, t2.serial]); self.act(cx, (5, 3), None); }
                onDone { self.see(cx, &[t5.serial, t2.serial]); match self.act(cx, (5, 4), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                initial S6;
                done S6 {
                    defer(Note(0, _));
                    onSignal(BELL.at(0)) => reenter(S6);
                    onEntry { self.see(cx, &[t5.serial, t2.serial]); self.act(cx, (6, 2), None); }
                }
            }
        }
        state S7 {
            onEntry { self.act(cx, (7, 0), None); }
            onTimeout(0.75) { match self.act(cx, (7, 1), None) { 0 => transitionTo(S1(self.token())), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (7, 2)))) { self.act(cx, (7, 2), None); }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart1 for Puppet {
        onMessage(Note(2, serial) if serial.is_multiple_of(2)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(deepHistory(S8)), 1 => transitionTo(deepHistory(S5)), _ => {} } }
        defer(_);
        initial S8;
        state S1 {
            onRate(if isIn(S4) { 0.5 } else { 0.0 }) { self.act(cx, (1, 0), None); }
            onRate(if cx.is_in(self.peer(cx), Chart1::S3) { 4.0 } else { 0.0 }) { self.act(cx, (1, 1), None); }
            onCondition(cx.is_in(self.peer(cx), Chart1::S10)) { match self.act(cx, (1, 2), None) { 0 => transitionTo(S6), _ => {} } }
            onMessage(Note(_, serial) if serial.is_multiple_of(2)) { self.act(cx, (1, 3), Some(serial)); }
            initial S2;
            state S2 {
                onMessage(Note(2, serial)) { match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
                every(0.375) { self.act(cx, (2, 1), None); }
                onEntry { self.act(cx, (2, 2), None); }
                onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0)) { self.act(cx, (2, 3), None); }
            }
            state S3 {
                onMessage(Note(0, _)) => S2;
                onEntry { match self.act(cx, (3, 1), None) { 0 => transitionTo(S2), _ => {} } }
                onMessage(Note(1, serial) if serial.is_multiple_of(2)) { match self.act(cx, (3, 2), Some(serial)) { 0 => transitionTo(S2), _ => {} } }
                initial S4;
                state S4 {
                    onEntry { self.act(cx, (4, 0), None); }
                    onCondition(cx.world().level == 0) => S8;
                    onRate(if cx.is_in(self.peer(cx), Chart1::S5) { 2.0 } else { 0.0 }) { match self.act(cx, (4, 2), None) { 0 => transitionTo(S7), _ => {} } }
                    onMessage(Note(_, serial) if self.mind.mood == 1) { match self.act(cx, (4, 3), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(S1), _ => {} } }
                    onRate(2.0) { match self.act(cx, (4, 4), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                }
            }
        }
        state S5 {
            onMessage(Note(2, _) if isIn(S10)) => S7;
            onCondition(cx.is_in(self.peer(cx), Chart1::S9)) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S4), _ => {} } }
            initial S6;
            state S6 {
                onCondition(cx.count(Chart1::S7) % 2 == 1) { match self.act(cx, (6, 0), None) { 0 => transitionTo(S8), _ => {} } }
                onMessage(Note(2, _) if self.mind.mood == 0) => deepHistory(S1);
            }
            state S7 {
                onEntry { match self.act(cx, (7, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                onRate(0.5) { match self.act(cx, (7, 1), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                onMessage(Note(1, _)) => S4;
                onSignal(BELL.at(self.bell(cx, (7, 3)))) { self.act(cx, (7, 3), None); }
                onMessage(_) => S1;
            }
        }
        state S8 {
            onMessage(Note(0, _) if isIn(S7)) => S1;
            onEntry { self.act(cx, (8, 1), None); }
            onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (8, 2), None) { 0 => transitionTo(S1), 1 => transitionTo(reenter(S7)), _ => {} } }
            initial S9;
            state S9 {
                onMessage(Note(1, serial) if serial.is_multiple_of(2)) => reenter(S2);
                onEntry { match self.act(cx, (9, 1), None) { 0 => transitionTo(deepHistory(S3)), _ => {} } }
                onMessage(Note(0, _)) => S10;
            }
            state S10 {
                onSignal(BELL.at(0)) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S5), 1 => transitionTo(reenter(S10)), _ => {} } }
                defer(_);
                every(self.period(cx, (10, 2))) { match self.act(cx, (10, 2), None) { 0 => transitionTo(S5), _ => {} } }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart2 for Puppet {
        defer(_);
        initial S6(self.token());
        state S1 {
            let t1: Token = self.token();
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            #[resume] onTimeout(self.delay(cx, (1, 1))) => S3;
            onCondition(cx.count(Chart2::S1) % 2 == 1) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), None) { 0 => transitionTo(reenter(S6(self.token()))), 1 => transitionTo(S6(self.token())), _ => {} } }
            initial S2(self.token());
            state S2(t2: Token) {
                onEntry { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 0), None); }
            }
        }
        state S3 {
            onTimeout(0.375) => history(S1);
            onEntry { self.act(cx, (3, 1), None); }
            onEntry { self.act(cx, (3, 2), None); }
            onExit { self.act(cx, (3, 3), None); }
            onDone { self.act(cx, (3, 4), None); }
            initial S4(self.token());
            done S4(t4: Token) {
                onTimeout(self.delay(cx, (4, 0))) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S5(move t4))), _ => {} } }
                onExit { self.see(cx, &[t4.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                seize(self.claim(cx, (4, 2))) { self.see(cx, &[t4.serial]); self.act(cx, (4, 2), None); }
            }
        }
        state S5(t5: Token) {
            onEntry { self.see(cx, &[t5.serial]); match self.act(cx, (5, 0), None) { 0 => transitionTo(S3), _ => {} } }
            every(0.5) { self.see(cx, &[t5.serial]); match self.act(cx, (5, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(deepHistory(S1)), _ => {} } }
            onTimeout(0.375) => S2(move t5);
            onEntry { self.see(cx, &[t5.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(S2(move t5)), _ => {} } }
        }
        state S6(t6: Token) {
            onEntry { self.see(cx, &[t6.serial]); self.act(cx, (6, 0), None); }
            onAwait({ let it = (self.delay(cx, (6, 1)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t6.serial]); match self.act(cx, (6, 1), None) { 0 => transitionTo(S4(move t6)), 1 => transitionTo(S2(move t6)), _ => {} } }
        }
        state S7(t7: Token) {
            onEntry { self.see(cx, &[t7.serial]); self.act(cx, (7, 0), None); }
            onTimeout(1.0) { self.see(cx, &[t7.serial]); self.act(cx, (7, 1), None); }
            onEntry { self.see(cx, &[t7.serial]); self.act(cx, (7, 2), None); }
            onExit { self.see(cx, &[t7.serial]); match self.act(cx, (7, 3), None) { 0 => transitionTo(S1), _ => {} } }
            every(1.0) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 4), None) { 0 => transitionTo(S4(move t7)), _ => {} } }
            onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1)) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 5), None) { 0 => transitionTo(S3), _ => {} } }
            onAwait({ let it = (self.delay(cx, (7, 6)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 6), None) { 0 => transitionTo(S4(move t7)), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart3 for Puppet {
        defer(_);
        initial S2;
        state S1 {
            seize(self.claim(cx, (1, 0))) { self.act(cx, (1, 0), None); }
            onExit { self.act(cx, (1, 1), None); }
            initial S2;
            state S2 {
            }
        }
        state S3 {
            seize(self.claim(cx, (3, 0))) { self.act(cx, (3, 0), None); }
            onExit { self.act(cx, (3, 1), None); }
        }
        state S4 {
            onExit { match self.act(cx, (4, 0), None) { 0 => transitionTo(history(S1)), _ => {} } }
            seize(self.claim(cx, (4, 1))) { self.act(cx, (4, 1), None); }
        }
        state S5 {
        }
    }
}

statechart! {
    part Inside {
            initial S2;
            state S2 {
                let t2: Token = self.token();
                onEntry { self.see(cx, &[t2.serial]); self.act(cx, (2, 0), None); }
                ignore(Note(2, _) if self.mind.mood == 1);
                onSignal(BELL.at(0)) { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
            }
            state S3 {
                let t3: Token = self.token();
                onTimeout(self.delay(cx, (3, 0))) { self.see(cx, &[t3.serial]); self.act(cx, (3, 0), None); }
                onCondition(cx.is_in(self.peer(cx), Chart4::S5)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 1), None) { 0 => transitionTo(S2), _ => {} } }
            }
    }
    #[allow(warnings)]
    chart Chart4 for Puppet {
        onSignal(BELL.at(self.bell(cx, (0, 0)))) => S1.S2;
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(0, serial) if serial.is_multiple_of(2)) { self.act(cx, (0, 2), Some(serial)); }
        onMessage(Note(1, _)) => S4;
        defer(_);
        initial S1.S2;
        state S1 = Inside {
            let t1: Token = self.token();
            onCondition(cx.is_in(self.peer(cx), Chart4::S1)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 0), None) { 0 => transitionTo(S5(move t1)), 1 => transitionTo(S5(move t1)), _ => {} } }
            onTimeout(self.delay(cx, (1, 1))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S1.S3), 1 => transitionTo(S5(move t1)), _ => {} } }
            every(0.875) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), None) { 0 => transitionTo(reenter(S1.S3)), 1 => transitionTo(reenter(S5(move t1))), _ => {} } }
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
            onMessage(Note(0, _)) => S1.S2;
        }
        final S4 {
            let t4: Token = self.token();
            onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 0), None); }
            onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 1), None); }
        }
        state S5(t5: Token) {
            onExit { self.see(cx, &[t5.serial]); self.act(cx, (5, 0), None); }
            onMessage(Note(2, _)) => S1.S3;
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 2), None); }
            onTimeout(0.875) { self.see(cx, &[t5.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(reenter(S1.S3)), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart5 for Puppet {
        defer(Note(2, _));
        defer(_);
        initial S1;
        state S1 {
            seize(self.claim(cx, (1, 0))) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S3), _ => {} } }
            onExit { match self.act(cx, (1, 1), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            initial S2;
            state S2 {
                onRate(if cx.world().level == 0 { 4.0 } else { 0.0 }) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(reenter(S2)), _ => {} } }
                onEntry { self.act(cx, (2, 1), None); }
            }
            state S3 {
            }
        }
        final S4 {
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart6 for Puppet {
        defer(Note(2, _));
        onMessage(Note(2, serial) if isIn(S3)) { self.act(cx, (0, 1), Some(serial)); }
        onSignal(BELL.at(1)) => S4;
        onCompletion { self.act(cx, (0, 3), None); }
        ignore(_);
        initial S3;
        state S1(t1: Token) {
            onCondition(cx.world().level == self.mind.mood) => S4;
            onSignal(BELL.at(1)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 1), None); }
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) => S3;
            onMessage(Note(0, serial) if self.mind.mood == 0) { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), Some(serial)); }
            onAwait({ let it = (self.delay(cx, (1, 4)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t1.serial]); self.act(cx, (1, 4), None); }
        }
        state S2(t2: Token) {
            onMessage(Note(2, serial) if self.mind.mood == 2) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(S1(move t2)), 1 => transitionTo(reenter(S1(move t2))), _ => {} } }
            onSignal(BELL.at(1)) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S3), 1 => transitionTo(reenter(S1(move t2))), _ => {} } }
            onExit { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
            onRate(if self.mind.mood == 0 { 2.0 } else { 0.0 }) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 3), None) { 0 => transitionTo(S4), _ => {} } }
            onCondition(cx.world().level == 1) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(deepHistory(S3)), 1 => transitionTo(reenter(S1(move t2))), _ => {} } }
            onAwait({ let it = (self.delay(cx, (2, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t2.serial]); self.act(cx, (2, 5), None); }
        }
        state S3 {
            let t3: Token = self.token();
            onSignal(BELL.at(self.bell(cx, (3, 0)))) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(S1(self.token())), _ => {} } }
            ignore(Note(1, _));
            onRate(if self.mind.mood == 2 { 4.0 } else { 0.0 }) { self.see(cx, &[t3.serial]); self.act(cx, (3, 2), None); }
            onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 3), None); }
            onDone { self.see(cx, &[t3.serial]); match self.act(cx, (3, 4), None) { 0 => transitionTo(S2(self.token())), _ => {} } }
            initial S4;
            done S4 {
                let t4: Token = self.token();
                onRate(if self.mind.mood == 0 { 4.0 } else { 0.0 }) { self.see(cx, &[t4.serial, t3.serial]); self.act(cx, (4, 0), None); }
                defer(Note(0, serial) if serial.is_multiple_of(2));
                onCondition(cx.is_in(self.peer(cx), Chart6::S1)) { self.see(cx, &[t4.serial, t3.serial]); match self.act(cx, (4, 2), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
                seize(self.claim(cx, (4, 3))) { self.see(cx, &[t4.serial, t3.serial]); self.act(cx, (4, 3), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart7 for Puppet {
        onSignal(BELL.at(1)) { self.act(cx, (0, 0), None); }
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        initial S5;
        state S1 {
            onExit { self.act(cx, (1, 0), None); }
            initial S2;
            state S2 {
                onSignal(BELL.at(1)) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S3), _ => {} } }
                onEntry { self.act(cx, (2, 1), None); }
                onEntry { self.act(cx, (2, 2), None); }
                defer(Note(1, _));
            }
        }
        state S3 {
            seize(self.claim(cx, (3, 0))) { self.act(cx, (3, 0), None); }
            initial S4;
            state S4 {
                onMessage(Note(1, serial)) { self.act(cx, (4, 0), Some(serial)); }
                onMessage(Note(_, serial)) { match self.act(cx, (4, 1), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
                onEntry { match self.act(cx, (4, 2), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
                onSignal(BELL.at(0)) { match self.act(cx, (4, 3), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S5), _ => {} } }
            }
        }
        state S5 {
            seize(self.claim(cx, (5, 0))) { self.act(cx, (5, 0), None); }
            onEntry { self.act(cx, (5, 1), None); }
            onTimeout(0.75) { self.act(cx, (5, 2), None); }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart8 for Puppet {
        defer(Note(0, _) if self.mind.mood == 1);
        defer(Note(_, serial) if serial.is_multiple_of(2));
        onSignal(BELL.at(self.bell(cx, (0, 2)))) { self.act(cx, (0, 2), None); }
        ignore(_);
        initial S5(self.token());
        state S1(t1: Token) {
            onSignal(BELL.at(1)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 0), None) { 0 => transitionTo(S3), 1 => transitionTo(S2), _ => {} } }
            onRate(if cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1) { 0.5 } else { 0.0 }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S5(move t1)), 1 => transitionTo(S3), _ => {} } }
            onMessage(Note(2, serial)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), Some(serial)); }
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 4), None); }
            onTimeout(self.delay(cx, (1, 5))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 5), None) { 0 => transitionTo(S3), _ => {} } }
        }
        state S2 {
            onSignal(BELL.at(1)) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S3), 1 => transitionTo(S1(self.token())), _ => {} } }
            onEntry { self.act(cx, (2, 1), None); }
            onRate(if cx.world().level == self.mind.mood { 2.0 } else { 0.0 }) { self.act(cx, (2, 2), None); }
            seize(self.claim(cx, (2, 3))) { match self.act(cx, (2, 3), None) { 0 => transitionTo(S4), _ => {} } }
            onDone { self.act(cx, (2, 4), None); }
            onAwait({ let it = (self.delay(cx, (2, 5)), self.token()); async move |p| hold(p, it).await }) { match self.act(cx, (2, 5), None) { 0 => transitionTo(S1(self.token())), 1 => transitionTo(reenter(S3)), _ => {} } }
            initial S3;
            done S3 {
                let t3: Token = self.token();
                onSignal(BELL.at(1)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(reenter(S5(move t3))), _ => {} } }
                onTimeout(0.625) { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), None); }
                onMessage(Note(_, serial)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), Some(serial)) { 0 => transitionTo(S1(move t3)), _ => {} } }
                onEntry { self.see(cx, &[t3.serial]); self.act(cx, (3, 3), None); }
            }
            state S4 {
                let t4: Token = self.token();
                onTimeout(self.delay(cx, (4, 0))) => S2;
                defer(Note(2, _));
                defer(Note(0, _) if self.mind.mood == 0);
                onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 3), None); }
                onExit { self.see(cx, &[t4.serial]); self.act(cx, (4, 4), None); }
                onExit { self.see(cx, &[t4.serial]); self.act(cx, (4, 5), None); }
                onAwait({ let it = (self.delay(cx, (4, 6)), self.token()); async move |p| hold(p, it).await }) => reenter(S3);
            }
        }
        state S5(t5: Token) {
            onTimeout(self.delay(cx, (5, 0))) { self.see(cx, &[t5.serial]); match self.act(cx, (5, 0), None) { 0 => transitionTo(S1(move t5)), _ => {} } }
            onExit { self.see(cx, &[t5.serial]); self.act(cx, (5, 1), None); }
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 2), None); }
            onRate(if cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1) { 2.0 } else { 0.0 }) { self.see(cx, &[t5.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(S2), 1 => transitionTo(reenter(S5(self.token()))), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart9 for Puppet {
        onMessage(Note(0, serial)) { self.act(cx, (0, 0), Some(serial)); }
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        initial S11;
        state S1 {
            onMessage(Note(2, serial)) { self.act(cx, (1, 0), Some(serial)); }
            every(0.875) { self.act(cx, (1, 1), None); }
            onEntry { match self.act(cx, (1, 2), None) { 0 => transitionTo(S13), _ => {} } }
            onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (1, 3), None) { 0 => transitionTo(S6), 1 => transitionTo(reenter(S3)), _ => {} } }
            #[resume] onTimeout(0.5) { match self.act(cx, (1, 4), None) { 0 => transitionTo(S8), _ => {} } }
            initial S2;
            state S2 {
                onRate(if cx.world().level == self.mind.mood { 0.5 } else { 0.0 }) { self.act(cx, (2, 0), None); }
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S4), 1 => transitionTo(S5), _ => {} } }
                onEntry { match self.act(cx, (2, 2), None) { 0 => transitionTo(S13), _ => {} } }
                every(self.period(cx, (2, 3))) { match self.act(cx, (2, 3), None) { 0 => transitionTo(S13), 1 => transitionTo(reenter(S3)), _ => {} } }
                onEntry { self.act(cx, (2, 4), None); }
                initial S5;
                state S3 {
                    onMessage(Note(2, serial)) { match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(S12), _ => {} } }
                    onMessage(Note(0, serial)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(S11), 1 => transitionTo(S12), _ => {} } }
                    onTimeout(0.875) { match self.act(cx, (3, 2), None) { 0 => transitionTo(S2), 1 => transitionTo(S1), _ => {} } }
                }
                final S4 {
                    onEntry { self.act(cx, (4, 0), None); }
                }
                state S5 {
                    onEntry { self.act(cx, (5, 0), None); }
                    onMessage(Note(1, _) if isIn(S3)) => S14;
                    onTimeout(0.375) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S15), 1 => transitionTo(S6), _ => {} } }
                    seize(self.claim(cx, (5, 3))) { self.act(cx, (5, 3), None); }
                    onRate(if cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0) { 0.5 } else { 0.0 }) { match self.act(cx, (5, 4), None) { 0 => transitionTo(S4), _ => {} } }
                }
            }
            state S6 {
                onMessage(Note(_, serial)) { match self.act(cx, (6, 0), Some(serial)) { 0 => transitionTo(S7), _ => {} } }
                onEntry { self.act(cx, (6, 1), None); }
                onRate(0.5) { match self.act(cx, (6, 2), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
            }
        }
        state S7 {
            onTimeout(self.delay(cx, (7, 0))) { self.act(cx, (7, 0), None); }
            onMessage(Note(_, serial)) { match self.act(cx, (7, 1), Some(serial)) { 0 => transitionTo(S15), _ => {} } }
            onMessage(Note(2, _)) => deepHistory(S1);
            onEntry { match self.act(cx, (7, 3), None) { 0 => transitionTo(reenter(S11)), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (7, 4)))) { self.act(cx, (7, 4), None); }
            initial S13;
            state S8 {
                onTimeout(0.875) { self.act(cx, (8, 0), None); }
                onEntry { self.act(cx, (8, 1), None); }
                seize(self.claim(cx, (8, 2))) { match self.act(cx, (8, 2), None) { 0 => transitionTo(S9), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (8, 3)))) { match self.act(cx, (8, 3), None) { 0 => transitionTo(S11), _ => {} } }
                onMessage(Note(0, serial) if self.mind.mood == 0) { match self.act(cx, (8, 4), Some(serial)) { 0 => transitionTo(S12), _ => {} } }
                onRate(if cx.is_in(self.peer(cx), Chart9::S1) { 0.5 } else { 0.0 }) { match self.act(cx, (8, 5), None) { 0 => transitionTo(history(S1)), _ => {} } }
                onRate(if cx.world().level == 0 { 2.0 } else { 0.0 }) { match self.act(cx, (8, 6), None) { 0 => transitionTo(S15), _ => {} } }
                initial S10;
                state S9 {
                    onTimeout(0.875) { match self.act(cx, (9, 0), None) { 0 => transitionTo(deepHistory(S2)), 1 => transitionTo(reenter(S9)), _ => {} } }
                    ignore(Note(0, _));
                    onSignal(BELL.at(self.bell(cx, (9, 2)))) { match self.act(cx, (9, 2), None) { 0 => transitionTo(S14), _ => {} } }
                    onEntry { match self.act(cx, (9, 3), None) { 0 => transitionTo(S4), _ => {} } }
                }
                state S10 {
                    onEntry { match self.act(cx, (10, 0), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                    onTimeout(0.125) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S12), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (10, 2)))) { match self.act(cx, (10, 2), None) { 0 => transitionTo(S8), _ => {} } }
                    onMessage(Note(0, serial) if isIn(S3)) { match self.act(cx, (10, 3), Some(serial)) { 0 => transitionTo(S11), 1 => transitionTo(reenter(S10)), _ => {} } }
                    initial S11;
                    state S11 {
                        onMessage(Note(2, serial)) { match self.act(cx, (11, 0), Some(serial)) { 0 => transitionTo(reenter(S11)), 1 => transitionTo(S12), _ => {} } }
                        onSignal(BELL.at(0)) { match self.act(cx, (11, 1), None) { 0 => transitionTo(S1), _ => {} } }
                        onTimeout(0.75) { match self.act(cx, (11, 2), None) { 0 => transitionTo(S5), _ => {} } }
                        onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2)) => S7;
                        every(self.period(cx, (11, 4))) => reenter(S15);
                        every(self.period(cx, (11, 5))) => reenter(S12);
                    }
                    state S12 {
                        onSignal(BELL.at(self.bell(cx, (12, 0)))) { match self.act(cx, (12, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(S15), _ => {} } }
                        onCondition(cx.count(Chart9::S5) % 2 == 1) { self.act(cx, (12, 1), None); }
                        onMessage(Note(0, serial) if self.mind.mood == 0) { match self.act(cx, (12, 2), Some(serial)) { 0 => transitionTo(S8), 1 => transitionTo(S3), _ => {} } }
                        onTimeout(self.delay(cx, (12, 3))) { match self.act(cx, (12, 3), None) { 0 => transitionTo(S13), 1 => transitionTo(S4), _ => {} } }
                        onRate(0.5) { self.act(cx, (12, 4), None); }
                        every(0.375) => S10;
                    }
                }
            }
            state S13 {
                onMessage(Note(0, serial) if isIn(S13)) { match self.act(cx, (13, 0), Some(serial)) { 0 => transitionTo(S12), 1 => transitionTo(S12), _ => {} } }
                ignore(Note(0, serial) if serial.is_multiple_of(2));
                onEntry { self.act(cx, (13, 2), None); }
                seize(self.claim(cx, (13, 3))) { self.act(cx, (13, 3), None); }
            }
        }
        state S14 {
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) => reenter(S10);
            defer(Note(_, serial) if serial.is_multiple_of(2));
            seize(self.claim(cx, (14, 2))) { self.act(cx, (14, 2), None); }
            onTimeout(self.delay(cx, (14, 3))) { self.act(cx, (14, 3), None); }
            onCondition(cx.world().level == 0) => S13;
            onEntry { self.act(cx, (14, 5), None); }
            initial S15;
            state S15 {
                onTimeout(1.0) { self.act(cx, (15, 0), None); }
                onMessage(Note(1, serial)) { self.act(cx, (15, 1), Some(serial)); }
                onRate(if cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2) { 0.5 } else { 0.0 }) { match self.act(cx, (15, 2), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onCondition(cx.world().level == 2) { self.act(cx, (15, 3), None); }
                onEntry { self.act(cx, (15, 4), None); }
            }
        }
    }
}

statechart! {
    part Inside {
                initial S3(self.token());
                done S3(t3: Token) {
                    onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 0), None); }
                    defer(_ if self.mind.mood == 0);
                    onSignal(BELL.at(self.bell(cx, (3, 2)))) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(deepHistory(S4)), 1 => transitionTo(S5), _ => {} } }
                    every(0.5) { self.see(cx, &[t3.serial]); self.act(cx, (3, 3), None); }
                }
                state S4 {
                    onCondition(self.mind.mood == 1) { self.act(cx, (4, 0), None); }
                    onMessage(Note(2, serial) if self.mind.mood == 0) { self.act(cx, (4, 1), Some(serial)); }
                    onAwait({ let it = (self.delay(cx, (4, 2)), self.token()); async move |p| hold(p, it).await }) { match self.act(cx, (4, 2), None) { 0 => transitionTo(S5), _ => {} } }
                    initial S5;
                    state S5 {
                        let t5: Token = self.token();
                        onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 0), None); }
                        onTimeout(1.0) { self.see(cx, &[t5.serial]); self.act(cx, (5, 1), None); }
                        onMessage(Note(_, serial) if isIn(S3)) { self.see(cx, &[t5.serial]); self.act(cx, (5, 2), Some(serial)); }
                        onSignal(BELL.at(self.bell(cx, (5, 3)))) { self.see(cx, &[t5.serial]); self.act(cx, (5, 3), None); }
                        onExit { self.see(cx, &[t5.serial]); self.act(cx, (5, 4), None); }
                        onAwait({ let it = (self.delay(cx, (5, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t5.serial]); self.act(cx, (5, 5), None); }
                    }
                }
    }
    #[allow(warnings)]
    chart Chart10 for Puppet {
        onMessage(Note(_, serial)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(S6), 1 => transitionTo(S9), _ => {} } }
        ignore(Note(0, _) if isIn(S2.S3));
        defer(_);
        initial S13(self.token());
        parallel S1 {
            onEntry { self.act(cx, (1, 0), None); }
            seize(self.claim(cx, (1, 1))) { self.act(cx, (1, 1), None); }
            onMessage(Note(0, serial)) { self.act(cx, (1, 2), Some(serial)); }
            #[resume] onTimeout(0.625) { match self.act(cx, (1, 3), None) { 0 => transitionTo(S14), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (1, 4)))) { match self.act(cx, (1, 4), None) { 0 => transitionTo(S14), 1 => transitionTo(S8), _ => {} } }
            onDone { self.act(cx, (1, 5), None); }
            onAwait({ let it = (self.delay(cx, (1, 6)), self.token()); async move |p| hold(p, it).await }) { self.act(cx, (1, 6), None); }
            state S2 = Inside {
                let t2: Token = self.token();
                defer(Note(1, _));
                onCondition(cx.world().level == 2) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S8), _ => {} } }
                onEntry { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
                #[resume] onTimeout(0.125) => reenter(S2);
                onDone { self.see(cx, &[t2.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(reenter(S13(self.token()))), _ => {} } }
                onAwait({ let it = (self.delay(cx, (2, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t2.serial]); self.act(cx, (2, 5), None); }
            }
            state S6 {
                onMessage(Note(1, _)) => S15(self.token());
                onExit { self.act(cx, (6, 1), None); }
                onEntry { self.act(cx, (6, 2), None); }
                onDone { self.act(cx, (6, 3), None); }
                onAwait({ let it = (self.delay(cx, (6, 4)), self.token()); async move |p| hold(p, it).await }) { self.act(cx, (6, 4), None); }
                initial S7(self.token());
                done S7(t7: Token) {
                    onSignal(BELL.at(self.bell(cx, (7, 0)))) => S13(move t7);
                    onCondition(cx.is_in(self.peer(cx), Chart10::S8)) => reenter(S6);
                    onMessage(Note(1, serial) if isIn(S14)) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 2), Some(serial)) { 0 => transitionTo(S15(move t7)), _ => {} } }
                    onEntry { self.see(cx, &[t7.serial]); self.act(cx, (7, 3), None); }
                    onSignal(BELL.at(0)) => S15(move t7);
                    onTimeout(1.0) { self.see(cx, &[t7.serial]); self.act(cx, (7, 5), None); }
                }
            }
        }
        state S8 {
            let t8: Token = self.token();
            onMessage(Note(1, serial) if serial.is_multiple_of(2)) { self.see(cx, &[t8.serial]); self.act(cx, (8, 0), Some(serial)); }
            onSignal(BELL.at(1)) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 1), None) { 0 => transitionTo(S2.S4), 1 => transitionTo(S13(move t8)), _ => {} } }
            seize(self.claim(cx, (8, 2))) => S11;
            defer(Note(1, serial) if serial.is_multiple_of(2));
            onExit { self.see(cx, &[t8.serial]); self.act(cx, (8, 4), None); }
            initial S9;
            state S9 {
                let t9: Token = self.token();
                onExit { self.see(cx, &[t9.serial, t8.serial]); self.act(cx, (9, 0), None); }
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { self.see(cx, &[t9.serial, t8.serial]); self.act(cx, (9, 1), None); }
                onMessage(Note(2, _)) => S2.S3(move t8);
                onMessage(Note(2, serial)) { self.see(cx, &[t9.serial, t8.serial]); match self.act(cx, (9, 3), Some(serial)) { 0 => transitionTo(S6), 1 => transitionTo(S1), _ => {} } }
                onDone { self.see(cx, &[t9.serial, t8.serial]); match self.act(cx, (9, 4), None) { 0 => transitionTo(reenter(S7(move t8))), 1 => transitionTo(S8), _ => {} } }
                initial S10(self.token());
                done S10(t10: Token) {
                    #[resume] onTimeout(self.delay(cx, (10, 0))) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 0), None) { 0 => transitionTo(S7(move t8)), _ => {} } }
                    onExit { self.see(cx, &[t10.serial, t9.serial, t8.serial]); self.act(cx, (10, 1), None); }
                    onExit { self.see(cx, &[t10.serial, t9.serial, t8.serial]); self.act(cx, (10, 2), None); }
                    defer(Note(2, _));
                    onSignal(BELL.at(0)) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 4), None) { 0 => transitionTo(S2.S4), _ => {} } }
                    onEntry { self.see(cx, &[t10.serial, t9.serial, t8.serial]); self.act(cx, (10, 5), None); }
                    onMessage(Note(2, serial)) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 6), Some(serial)) { 0 => transitionTo(reenter(S13(move t8))), _ => {} } }
                    onAwait({ let it = (self.delay(cx, (10, 7)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 7), None) { 0 => transitionTo(history(S2.S4)), _ => {} } }
                }
            }
            state S11 {
                let t11: Token = self.token();
                onEntry { self.see(cx, &[t11.serial, t8.serial]); self.act(cx, (11, 0), None); }
                onExit { self.see(cx, &[t11.serial, t8.serial]); self.act(cx, (11, 1), None); }
                onMessage(_) => history(S2.S4);
                onTimeout(self.delay(cx, (11, 3))) { self.see(cx, &[t11.serial, t8.serial]); match self.act(cx, (11, 3), None) { 0 => transitionTo(reenter(S12(self.token()))), 1 => transitionTo(S8), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (11, 4)))) => history(S9);
                initial S12(self.token());
                state S12(t12: Token) {
                    onMessage(Note(0, serial)) { self.see(cx, &[t12.serial, t11.serial, t8.serial]); match self.act(cx, (12, 0), Some(serial)) { 0 => transitionTo(deepHistory(S2.S4)), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (12, 1)))) { self.see(cx, &[t12.serial, t11.serial, t8.serial]); match self.act(cx, (12, 1), None) { 0 => transitionTo(history(S14)), 1 => transitionTo(S6), _ => {} } }
                }
            }
        }
        state S13(t13: Token) {
            onSignal(BELL.at(self.bell(cx, (13, 0)))) { self.see(cx, &[t13.serial]); match self.act(cx, (13, 0), None) { 0 => transitionTo(S2.S4), 1 => transitionTo(reenter(S7(move t13))), _ => {} } }
            seize(self.claim(cx, (13, 1))) { self.see(cx, &[t13.serial]); self.act(cx, (13, 1), None); }
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.see(cx, &[t13.serial]); match self.act(cx, (13, 2), Some(serial)) { 0 => transitionTo(S2.S4), 1 => transitionTo(reenter(S2.S5)), _ => {} } }
            onEntry { self.see(cx, &[t13.serial]); self.act(cx, (13, 3), None); }
            every(0.75) { self.see(cx, &[t13.serial]); match self.act(cx, (13, 4), None) { 0 => transitionTo(history(S1)), _ => {} } }
        }
        state S14 {
            onExit { self.act(cx, (14, 0), None); }
            onSignal(BELL.at(self.bell(cx, (14, 1)))) { self.act(cx, (14, 1), None); }
            onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0)) { self.act(cx, (14, 2), None); }
            onEntry { self.act(cx, (14, 3), None); }
            onExit { self.act(cx, (14, 4), None); }
            #[resume] onTimeout(0.875) { match self.act(cx, (14, 5), None) { 0 => transitionTo(S10(self.token())), _ => {} } }
            onMessage(Note(0, serial) if self.mind.mood == 2) { match self.act(cx, (14, 6), Some(serial)) { 0 => transitionTo(reenter(S2.S4)), _ => {} } }
            onDone { match self.act(cx, (14, 7), None) { 0 => transitionTo(deepHistory(S9)), _ => {} } }
            initial S15(self.token());
            done S15(t15: Token) {
                seize(self.claim(cx, (15, 0))) { self.see(cx, &[t15.serial]); self.act(cx, (15, 0), None); }
                onTimeout(self.delay(cx, (15, 1))) { self.see(cx, &[t15.serial]); match self.act(cx, (15, 1), None) { 0 => transitionTo(reenter(S14)), 1 => transitionTo(S10(self.token())), _ => {} } }
                onCondition(isIn(S9)) { self.see(cx, &[t15.serial]); match self.act(cx, (15, 2), None) { 0 => transitionTo(S9), _ => {} } }
                onExit { self.see(cx, &[t15.serial]); self.act(cx, (15, 3), None); }
                onAwait({ let it = (self.delay(cx, (15, 4)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t15.serial]); match self.act(cx, (15, 4), None) { 0 => transitionTo(S8), 1 => transitionTo(reenter(S1)), _ => {} } }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart11 for Puppet {
        onMessage(Note(2, serial) if self.mind.mood == 2) { self.act(cx, (0, 0), Some(serial)); }
        defer(_);
        initial S6;
        state S1 {
            onRate(if cx.count(Chart11::S6) % 2 == 1 { 0.5 } else { 0.0 }) { match self.act(cx, (1, 0), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
            onEntry { self.act(cx, (1, 1), None); }
            ignore(Note(0, _) if self.mind.mood == 1);
            onCondition(cx.count(Chart11::S2) % 2 == 1) { self.act(cx, (1, 3), None); }
        }
        state S2 {
            onMessage(Note(2, serial)) { self.act(cx, (2, 0), Some(serial)); }
            initial S4;
            state S3 {
                onTimeout(0.875) { self.act(cx, (3, 0), None); }
                onMessage(Note(0, serial)) { self.act(cx, (3, 1), Some(serial)); }
                onSignal(BELL.at(1)) { match self.act(cx, (3, 2), None) { 0 => transitionTo(S2), _ => {} } }
                onEntry { self.act(cx, (3, 3), None); }
            }
            state S4 {
                every(0.375) { match self.act(cx, (4, 0), None) { 0 => transitionTo(S6), 1 => transitionTo(S3), _ => {} } }
            }
            state S5 {
                onEntry { self.act(cx, (5, 0), None); }
                defer(Note(1, _));
                onTimeout(0.75) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S4), _ => {} } }
            }
        }
        state S6 {
        }
    }
}

statechart! {
    part Inside {
            initial S2;
            done S2 {
                let t2: Token = self.token();
                onTimeout(self.delay(cx, (2, 0))) { self.see(cx, &[t2.serial]); self.act(cx, (2, 0), None); }
                onSignal(BELL.at(self.bell(cx, (2, 1)))) { self.see(cx, &[t2.serial]); self.act(cx, (2, 1), None); }
                onMessage(Note(1, serial) if self.mind.mood == 1) { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), Some(serial)); }
            }
            final S3 {
            }
    }
    #[allow(warnings)]
    chart Chart12 for Puppet {
        defer(Note(0, _));
        defer(_);
        initial S1.S2;
        state S1 = Inside {
            let t1: Token = self.token();
            onMessage(_) => reenter(S1);
            onRate(2.0) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S1.S2), 1 => transitionTo(S1.S2), _ => {} } }
            seize(self.claim(cx, (1, 2))) => S1.S3;
            every(0.75) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 3), None) { 0 => transitionTo(reenter(S1.S2)), 1 => transitionTo(reenter(S1.S2)), _ => {} } }
            onRate(if isIn(S1) { 2.0 } else { 0.0 }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 4), None) { 0 => transitionTo(S4(move t1)), _ => {} } }
            onMessage(Note(0, _) if self.mind.mood == 2) => S1.S2;
            onDone { self.see(cx, &[t1.serial]); self.act(cx, (1, 6), None); }
            onAwait({ let it = (self.delay(cx, (1, 7)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 7), None) { 0 => transitionTo(reenter(S1.S2)), 1 => transitionTo(S1.S2), _ => {} } }
        }
        state S4(t4: Token) {
            onMessage(Note(1, serial) if serial.is_multiple_of(2)) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 0), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(S1.S2), _ => {} } }
            onRate(4.0) { self.see(cx, &[t4.serial]); self.act(cx, (4, 1), None); }
            onAwait({ let it = (self.delay(cx, (4, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 2), None) { 0 => transitionTo(S1), 1 => transitionTo(S1.S2), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart13 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(Note(0, serial) if serial.is_multiple_of(2));
        defer(_);
        initial S5;
        state S1 {
            onEntry { self.act(cx, (1, 0), None); }
            onSignal(BELL.at(self.bell(cx, (1, 1)))) { self.act(cx, (1, 1), None); }
            seize(self.claim(cx, (1, 2))) { match self.act(cx, (1, 2), None) { 0 => transitionTo(S4), _ => {} } }
            initial S2;
            state S2 {
                onTimeout(0.625) { self.act(cx, (2, 0), None); }
                onMessage(Note(2, serial)) { match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S5), 1 => transitionTo(reenter(S3)), _ => {} } }
                onMessage(Note(1, serial)) { self.act(cx, (2, 2), Some(serial)); }
                initial S3;
                state S3 {
                    onMessage(Note(0, serial)) { self.act(cx, (3, 0), Some(serial)); }
                    onEntry { self.act(cx, (3, 1), None); }
                }
            }
            final S4 {
                onEntry { self.act(cx, (4, 0), None); }
            }
        }
        state S5 {
            seize(self.claim(cx, (5, 0))) { self.act(cx, (5, 0), None); }
            onEntry { self.act(cx, (5, 1), None); }
            initial S6;
            state S6 {
                onEntry { self.act(cx, (6, 0), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart14 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(2, serial) if self.mind.mood == 1) { self.act(cx, (0, 1), Some(serial)); }
        defer(_);
        initial S3;
        state S1(t1: Token) {
            onMessage(Note(1, serial) if self.mind.mood == 1) { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), Some(serial)); }
            every(0.5) { self.see(cx, &[t1.serial]); self.act(cx, (1, 1), None); }
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), None); }
            onMessage(Note(2, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 3), Some(serial)) { 0 => transitionTo(S5), 1 => transitionTo(S3), _ => {} } }
            onExit { self.see(cx, &[t1.serial]); match self.act(cx, (1, 4), None) { 0 => transitionTo(S4), _ => {} } }
            onTimeout(self.delay(cx, (1, 5))) => S4;
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 6), None) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(S5), _ => {} } }
            initial S2(self.token());
            done S2(t2: Token) {
                ignore(Note(2, serial) if serial.is_multiple_of(2));
                onEntry { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(reenter(S1(self.token()))), _ => {} } }
                #[resume] onTimeout(0.125) => history(S3);
                onExit { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 3), None); }
            }
        }
        state S3 {
            let t3: Token = self.token();
            onMessage(Note(1, serial)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(reenter(S5)), _ => {} } }
            #[resume] onTimeout(self.delay(cx, (3, 1))) { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), None); }
            onCondition(isIn(S5)) { self.see(cx, &[t3.serial]); self.act(cx, (3, 2), None); }
            onMessage(Note(2, serial)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 3), Some(serial)) { 0 => transitionTo(S1(self.token())), 1 => transitionTo(reenter(S1(self.token()).S2(self.token()))), _ => {} } }
            onEntry { self.see(cx, &[t3.serial]); self.act(cx, (3, 4), None); }
            onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 5), None); }
            onDone(S4) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 6), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S4)), _ => {} } }
            onDone { self.see(cx, &[t3.serial]); match self.act(cx, (3, 7), None) { 0 => transitionTo(S5), 1 => transitionTo(history(S1(self.token()))), _ => {} } }
            initial S4;
            done S4 {
            }
            done S5 {
                let t5: Token = self.token();
                onMessage(Note(1, serial) if isIn(S4)) { self.see(cx, &[t5.serial, t3.serial]); match self.act(cx, (5, 0), Some(serial)) { 0 => transitionTo(S1(self.token()).S2(self.token())), _ => {} } }
                onCondition(cx.count(Chart14::S3) % 2 == 1) { self.see(cx, &[t5.serial, t3.serial]); match self.act(cx, (5, 1), None) { 0 => transitionTo(S3), _ => {} } }
                onEntry { self.see(cx, &[t5.serial, t3.serial]); self.act(cx, (5, 2), None); }
                #[resume] onTimeout(self.delay(cx, (5, 3))) => S1(self.token());
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart15 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(Note(2, _));
        defer(_);
        initial S1;
        state S1 {
            ignore(Note(0, _));
            onCondition(cx.world().level == 0) { match self.act(cx, (1, 1), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            onExit { self.act(cx, (1, 2), None); }
            onMessage(Note(1, serial)) { match self.act(cx, (1, 3), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(S3), _ => {} } }
            initial S2;
            state S2 {
                onMessage(Note(_, serial) if isIn(S1)) { match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
            }
        }
        final S3 {
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart16 for Puppet {
        ignore(Note(0, _) if isIn(S12));
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        initial S10;
        state S1 {
            let t1: Token = self.token();
            onExit { self.see(cx, &[t1.serial]); match self.act(cx, (1, 0), None) { 0 => transitionTo(S4), _ => {} } }
            defer(Note(1, _));
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), None) { 0 => transitionTo(history(S11)), _ => {} } }
            initial S6(self.token());
            state S2 {
                let t2: Token = self.token();
                defer(Note(0, _));
                onMessage(Note(2, serial)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
                onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 2), None) { 0 => transitionTo(history(S4)), _ => {} } }
                onEntry { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 3), None); }
                onDone { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(S14), 1 => transitionTo(history(S8)), _ => {} } }
                initial S4;
                done S3(t3: Token) {
                    onMessage(Note(_, serial)) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(S14), _ => {} } }
                    onMessage(Note(1, serial)) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
                    onTimeout(self.delay(cx, (3, 2))) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S2), _ => {} } }
                    onExit { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 3), None) { 0 => transitionTo(S4), _ => {} } }
                }
                state S4 {
                    let t4: Token = self.token();
                    seize(self.claim(cx, (4, 0))) { self.see(cx, &[t4.serial, t2.serial, t1.serial]); self.act(cx, (4, 0), None); }
                    defer(Note(1, _) if isIn(S8));
                    onCondition(cx.world().level == self.mind.mood) => deepHistory(S14);
                    onEntry { self.see(cx, &[t4.serial, t2.serial, t1.serial]); match self.act(cx, (4, 3), None) { 0 => transitionTo(S8), _ => {} } }
                    onExit { self.see(cx, &[t4.serial, t2.serial, t1.serial]); self.act(cx, (4, 4), None); }
                    onTimeout(self.delay(cx, (4, 5))) { self.see(cx, &[t4.serial, t2.serial, t1.serial]); match self.act(cx, (4, 5), None) { 0 => transitionTo(reenter(S6(self.token()))), 1 => transitionTo(S13), _ => {} } }
                    onDone { self.see(cx, &[t4.serial, t2.serial, t1.serial]); self.act(cx, (4, 6), None); }
                    initial S5;
                    done S5 {
                        let t5: Token = self.token();
                        onEntry { self.see(cx, &[t5.serial, t4.serial, t2.serial, t1.serial]); match self.act(cx, (5, 0), None) { 0 => transitionTo(S3(self.token())), _ => {} } }
                        onEntry { self.see(cx, &[t5.serial, t4.serial, t2.serial, t1.serial]); self.act(cx, (5, 1), None); }
                        every(self.period(cx, (5, 2))) { self.see(cx, &[t5.serial, t4.serial, t2.serial, t1.serial]); match self.act(cx, (5, 2), None) { 0 => transitionTo(S11), _ => {} } }
                        onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1)) { self.see(cx, &[t5.serial, t4.serial, t2.serial, t1.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(reenter(S6(self.token()))), 1 => transitionTo(S1), _ => {} } }
                        onMessage(_) => S13;
                        onAwait({ let it = (self.delay(cx, (5, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t5.serial, t4.serial, t2.serial, t1.serial]); match self.act(cx, (5, 5), None) { 0 => transitionTo(S15), 1 => transitionTo(S9), _ => {} } }
                    }
                }
            }
            state S6(t6: Token) {
                seize(self.claim(cx, (6, 0))) { self.see(cx, &[t6.serial, t1.serial]); self.act(cx, (6, 0), None); }
                onTimeout(0.125) { self.see(cx, &[t6.serial, t1.serial]); match self.act(cx, (6, 1), None) { 0 => transitionTo(S3(move t6)), 1 => transitionTo(reenter(S8)), _ => {} } }
            }
            done S7(t7: Token) {
                defer(Note(0, _));
                onEntry { self.see(cx, &[t7.serial, t1.serial]); self.act(cx, (7, 1), None); }
                onTimeout(self.delay(cx, (7, 2))) { self.see(cx, &[t7.serial, t1.serial]); match self.act(cx, (7, 2), None) { 0 => transitionTo(reenter(S8)), _ => {} } }
                onAwait({ let it = (self.delay(cx, (7, 3)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t7.serial, t1.serial]); self.act(cx, (7, 3), None); }
            }
        }
        parallel S8 {
            let t8: Token = self.token();
            onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2)) => deepHistory(S2);
            onEntry { self.see(cx, &[t8.serial]); self.act(cx, (8, 1), None); }
            seize(self.claim(cx, (8, 2))) { self.see(cx, &[t8.serial]); self.act(cx, (8, 2), None); }
            onMessage(Note(0, serial)) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 3), Some(serial)) { 0 => transitionTo(S7(self.token())), _ => {} } }
            onAwait({ let it = (self.delay(cx, (8, 4)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 4), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            state S9 {
                let t9: Token = self.token();
                onTimeout(self.delay(cx, (9, 0))) { self.see(cx, &[t9.serial, t8.serial]); match self.act(cx, (9, 0), None) { 0 => transitionTo(S4), _ => {} } }
                onEntry { self.see(cx, &[t9.serial, t8.serial]); self.act(cx, (9, 1), None); }
            }
            state S10 {
                let t10: Token = self.token();
                #[resume] onTimeout(self.delay(cx, (10, 0))) => S12;
                onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.see(cx, &[t10.serial, t8.serial]); self.act(cx, (10, 1), Some(serial)); }
                onEntry { self.see(cx, &[t10.serial, t8.serial]); match self.act(cx, (10, 2), None) { 0 => transitionTo(S5), _ => {} } }
                onExit { self.see(cx, &[t10.serial, t8.serial]); match self.act(cx, (10, 3), None) { 0 => transitionTo(S15), _ => {} } }
                onDone { self.see(cx, &[t10.serial, t8.serial]); self.act(cx, (10, 4), None); }
                initial S13;
                state S11 {
                    let t11: Token = self.token();
                    #[resume] onTimeout(0.25) { self.see(cx, &[t11.serial, t10.serial, t8.serial]); self.act(cx, (11, 0), None); }
                    onExit { self.see(cx, &[t11.serial, t10.serial, t8.serial]); self.act(cx, (11, 1), None); }
                    ignore(Note(2, _));
                    onEntry { self.see(cx, &[t11.serial, t10.serial, t8.serial]); self.act(cx, (11, 3), None); }
                    every(0.5) { self.see(cx, &[t11.serial, t10.serial, t8.serial]); self.act(cx, (11, 4), None); }
                    onDone { self.see(cx, &[t11.serial, t10.serial, t8.serial]); match self.act(cx, (11, 5), None) { 0 => transitionTo(S2), 1 => transitionTo(S2), _ => {} } }
                    initial S12;
                    done S12 {
                        let t12: Token = self.token();
                        every(self.period(cx, (12, 0))) => reenter(S11);
                        onEntry { self.see(cx, &[t12.serial, t11.serial, t10.serial, t8.serial]); match self.act(cx, (12, 1), None) { 0 => transitionTo(reenter(S3(self.token()))), _ => {} } }
                        onTimeout(0.25) { self.see(cx, &[t12.serial, t11.serial, t10.serial, t8.serial]); match self.act(cx, (12, 2), None) { 0 => transitionTo(deepHistory(S2)), 1 => transitionTo(reenter(S4)), _ => {} } }
                    }
                }
                done S13 {
                    onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2)) => S6(self.token());
                    onExit { self.see(cx, &[t10.serial, t8.serial]); match self.act(cx, (13, 1), None) { 0 => transitionTo(S5), _ => {} } }
                    onMessage(Note(1, serial)) { self.see(cx, &[t10.serial, t8.serial]); self.act(cx, (13, 2), Some(serial)); }
                    onEntry { self.see(cx, &[t10.serial, t8.serial]); match self.act(cx, (13, 3), None) { 0 => transitionTo(S1), _ => {} } }
                    every(self.period(cx, (13, 4))) { self.see(cx, &[t10.serial, t8.serial]); match self.act(cx, (13, 4), None) { 0 => transitionTo(S14), 1 => transitionTo(S6(self.token())), _ => {} } }
                }
            }
        }
        state S14 {
            seize(self.claim(cx, (14, 0))) { self.act(cx, (14, 0), None); }
            onEntry { self.act(cx, (14, 1), None); }
            ignore(_ if isIn(S13));
            onDone { self.act(cx, (14, 3), None); }
            onAwait({ let it = (self.delay(cx, (14, 4)), self.token()); async move |p| hold(p, it).await }) { self.act(cx, (14, 4), None); }
            initial S15;
            done S15 {
                let t15: Token = self.token();
                onEntry { self.see(cx, &[t15.serial]); match self.act(cx, (15, 0), None) { 0 => transitionTo(S2), _ => {} } }
                onEntry { self.see(cx, &[t15.serial]); self.act(cx, (15, 1), None); }
                onMessage(Note(2, serial)) { self.see(cx, &[t15.serial]); match self.act(cx, (15, 2), Some(serial)) { 0 => transitionTo(S5), 1 => transitionTo(S6(self.token())), _ => {} } }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart17 for Puppet {
        onSignal(BELL.at(1)) { self.act(cx, (0, 0), None); }
        onSignal(BELL.at(0)) { match self.act(cx, (0, 1), None) { 0 => transitionTo(S3), _ => {} } }
        defer(_);
        initial S3;
        state S1 {
            onRate(if cx.world().level == 1 { 2.0 } else { 0.0 }) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S5), 1 => transitionTo(deepHistory(S5)), _ => {} } }
            onEntry { self.act(cx, (1, 1), None); }
            defer(Note(2, _) if isIn(S5));
            onExit { self.act(cx, (1, 3), None); }
            onCondition(self.mind.mood == 0) { self.act(cx, (1, 4), None); }
            onMessage(Note(1, serial)) { match self.act(cx, (1, 5), Some(serial)) { 0 => transitionTo(reenter(S7)), 1 => transitionTo(S2), _ => {} } }
            every(self.period(cx, (1, 6))) { self.act(cx, (1, 6), None); }
            initial S2;
            state S2 {
                defer(Note(0, _) if isIn(S7));
                onRate(if cx.is_in(self.peer(cx), Chart17::S6) { 4.0 } else { 0.0 }) { self.act(cx, (2, 1), None); }
                onExit { self.act(cx, (2, 2), None); }
                defer(Note(2, _) if self.mind.mood == 2);
                #[resume] onTimeout(0.125) { match self.act(cx, (2, 4), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                onEntry { self.act(cx, (2, 5), None); }
            }
        }
        state S3 {
            defer(Note(0, _));
            onExit { self.act(cx, (3, 1), None); }
            onRate(0.5) { match self.act(cx, (3, 2), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(history(S1)), _ => {} } }
            onCondition(cx.world().level == self.mind.mood) { self.act(cx, (3, 3), None); }
            onRate(if cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2) { 2.0 } else { 0.0 }) { match self.act(cx, (3, 4), None) { 0 => transitionTo(S6), 1 => transitionTo(deepHistory(S1)), _ => {} } }
            onTimeout(self.delay(cx, (3, 5))) { match self.act(cx, (3, 5), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
            every(self.period(cx, (3, 6))) => reenter(S7);
            initial S5;
            state S4 {
                onEntry { self.act(cx, (4, 0), None); }
                onTimeout(self.delay(cx, (4, 1))) { self.act(cx, (4, 1), None); }
                onMessage(Note(_, serial)) { match self.act(cx, (4, 2), Some(serial)) { 0 => transitionTo(S6), 1 => transitionTo(deepHistory(S5)), _ => {} } }
                onRate(2.0) { match self.act(cx, (4, 3), None) { 0 => transitionTo(reenter(S7)), 1 => transitionTo(S6), _ => {} } }
                onExit { self.act(cx, (4, 4), None); }
                onExit { self.act(cx, (4, 5), None); }
                onMessage(Note(1, serial) if serial.is_multiple_of(2)) { self.act(cx, (4, 6), Some(serial)); }
            }
            parallel S5 {
                #[resume] onTimeout(0.5) { match self.act(cx, (5, 0), None) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(S4), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (5, 1)))) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S2), 1 => transitionTo(reenter(S4)), _ => {} } }
                onEntry { self.act(cx, (5, 2), None); }
                onEntry { self.act(cx, (5, 3), None); }
                onExit { self.act(cx, (5, 4), None); }
                onRate(2.0) { self.act(cx, (5, 5), None); }
                onSignal(BELL.at(0)) { match self.act(cx, (5, 6), None) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(S2), _ => {} } }
                onCondition(cx.world().level == 1) { match self.act(cx, (5, 7), None) { 0 => transitionTo(S3), _ => {} } }
                state S6 {
                    defer(Note(0, _) if isIn(S7));
                    onEntry { self.act(cx, (6, 1), None); }
                    every(0.375) => history(S1);
                    ignore(Note(2, _) if isIn(S1));
                    onRate(if cx.is_in(self.peer(cx), Chart17::S6) { 4.0 } else { 0.0 }) { match self.act(cx, (6, 4), None) { 0 => transitionTo(S4), _ => {} } }
                    onCondition(isIn(S6)) => reenter(S1);
                }
                state S7 {
                    onEntry { self.act(cx, (7, 0), None); }
                    #[resume] onTimeout(0.125) { match self.act(cx, (7, 1), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                    onCondition(cx.world().level == 0) => history(S1);
                }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart18 for Puppet {
        onMessage(Note(2, _)) => history(S3);
        onSignal(BELL.at(0)) => S5;
        onCompletion { self.act(cx, (0, 2), None); }
        defer(_);
        initial S3;
        state S1(t1: Token) {
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            #[resume] onTimeout(0.75) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(deepHistory(S3)), _ => {} } }
            onMessage(Note(1, serial) if self.mind.mood == 1) { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), Some(serial)); }
            onMessage(Note(0, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 3), Some(serial)) { 0 => transitionTo(S3), _ => {} } }
            initial S2(self.token());
            state S2(t2: Token) {
                every(self.period(cx, (2, 0))) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 0), None) { 0 => transitionTo(S4), _ => {} } }
                onExit { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 1), None); }
                onMessage(Note(1, serial) if isIn(S3)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 2), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S1(self.token()))), _ => {} } }
                #[resume] onTimeout(0.5) { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 3), None); }
                onCondition(cx.count(Chart18::S2) % 2 == 1) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(S3), _ => {} } }
                onEntry { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 5), None); }
                onMessage(Note(2, serial)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 6), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(S3), _ => {} } }
            }
        }
        parallel S3 {
            ignore(_);
            onSignal(BELL.at(1)) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S1(self.token()).S2(self.token())), 1 => transitionTo(S1(self.token()).S2(self.token())), _ => {} } }
            onExit { self.act(cx, (3, 2), None); }
            #[resume] onTimeout(0.625) { self.act(cx, (3, 3), None); }
            state S4 {
                let t4: Token = self.token();
                onExit { self.see(cx, &[t4.serial]); match self.act(cx, (4, 0), None) { 0 => transitionTo(deepHistory(S1(self.token()))), _ => {} } }
                onSignal(BELL.at(0)) { self.see(cx, &[t4.serial]); self.act(cx, (4, 1), None); }
                onRate(if cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1) { 4.0 } else { 0.0 }) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 2), None) { 0 => transitionTo(deepHistory(S1(self.token()))), 1 => transitionTo(deepHistory(S1(self.token()))), _ => {} } }
                onMessage(Note(2, serial) if self.mind.mood == 0) { self.see(cx, &[t4.serial]); self.act(cx, (4, 3), Some(serial)); }
                onCondition(self.mind.mood == 1) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 4), None) { 0 => transitionTo(S1(self.token())), _ => {} } }
                onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 5), None); }
            }
            state S5 {
                onEntry { self.act(cx, (5, 0), None); }
                onSignal(BELL.at(1)) { match self.act(cx, (5, 1), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                onExit { self.act(cx, (5, 2), None); }
                onEntry { match self.act(cx, (5, 3), None) { 0 => transitionTo(S1(self.token())), _ => {} } }
                every(self.period(cx, (5, 4))) { self.act(cx, (5, 4), None); }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart19 for Puppet {
        defer(_);
        initial S2;
        state S1 {
            every(self.period(cx, (1, 0))) { match self.act(cx, (1, 0), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(S3), _ => {} } }
            onTimeout(self.delay(cx, (1, 1))) { match self.act(cx, (1, 1), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S3), _ => {} } }
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.act(cx, (1, 2), Some(serial)); }
        }
        state S2 {
            onMessage(Note(_, serial)) { match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(S3), _ => {} } }
            onTimeout(0.625) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
            seize(self.claim(cx, (2, 2))) { self.act(cx, (2, 2), None); }
            initial S3;
            state S3 {
                every(self.period(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                ignore(Note(0, _));
                onMessage(Note(0, _)) => reenter(S2);
                onTimeout(0.875) => reenter(S1);
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart20 for Puppet {
        defer(Note(_, serial) if serial.is_multiple_of(2));
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        initial S2;
        state S1 {
            let t1: Token = self.token();
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S2), 1 => transitionTo(S3), _ => {} } }
            onAwait({ let it = (self.delay(cx, (1, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), None) { 0 => transitionTo(S4), _ => {} } }
            initial S4;
            state S2 {
                let t2: Token = self.token();
                seize(self.claim(cx, (2, 0))) { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 0), None); }
                onMessage(Note(0, serial)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(reenter(S3)), _ => {} } }
                onDone { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 2), None) { 0 => transitionTo(S1), 1 => transitionTo(S3), _ => {} } }
                onAwait({ let it = (self.delay(cx, (2, 3)), self.token()); async move |p| hold(p, it).await }) => S4;
                initial S3;
                done S3 {
                    let t3: Token = self.token();
                    onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2)) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); self.act(cx, (3, 0), None); }
                    onSignal(BELL.at(0)) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 1), None) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(reenter(S1)), _ => {} } }
                    onEntry { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S4), _ => {} } }
                }
            }
            done S4 {
                let t4: Token = self.token();
                onEntry { self.see(cx, &[t4.serial, t1.serial]); self.act(cx, (4, 0), None); }
                onSignal(BELL.at(1)) => deepHistory(S2);
                onMessage(Note(0, serial)) { self.see(cx, &[t4.serial, t1.serial]); match self.act(cx, (4, 2), Some(serial)) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S3), _ => {} } }
            }
        }
        state S5(t5: Token) {
            seize(self.claim(cx, (5, 0))) { self.see(cx, &[t5.serial]); self.act(cx, (5, 0), None); }
            ignore(Note(1, serial) if serial.is_multiple_of(2));
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 2), None); }
            onCondition(self.mind.mood == 2) { self.see(cx, &[t5.serial]); self.act(cx, (5, 3), None); }
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 4), None); }
        }
        state S6 {
            onSignal(BELL.at(self.bell(cx, (6, 0)))) { self.act(cx, (6, 0), None); }
            onMessage(Note(0, serial)) { self.act(cx, (6, 1), Some(serial)); }
            every(0.5) { match self.act(cx, (6, 2), None) { 0 => transitionTo(S2), 1 => transitionTo(S4), _ => {} } }
            onMessage(Note(1, serial)) { match self.act(cx, (6, 3), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
            seize(self.claim(cx, (6, 4))) { self.act(cx, (6, 4), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart21 for Puppet {
        onMessage(Note(_, serial) if self.mind.mood == 1) { self.act(cx, (0, 0), Some(serial)); }
        onCompletion { self.act(cx, (0, 1), None); }
        ignore(_);
        initial S2;
        state S1 {
            onEntry { self.act(cx, (1, 0), None); }
            onSignal(BELL.at(self.bell(cx, (1, 1)))) { self.act(cx, (1, 1), None); }
            onMessage(Note(0, serial)) { match self.act(cx, (1, 2), Some(serial)) { 0 => transitionTo(S6), 1 => transitionTo(S4), _ => {} } }
            onMessage(Note(2, _)) => reenter(S2);
        }
        state S2 {
            onExit { self.act(cx, (2, 0), None); }
            onTimeout(self.delay(cx, (2, 1))) { self.act(cx, (2, 1), None); }
            defer(Note(0, _));
            initial S5;
            state S3 {
                initial S4;
                state S4 {
                    onMessage(Note(2, _) if isIn(S5)) => S5;
                    onEntry { self.act(cx, (4, 1), None); }
                    onExit { self.act(cx, (4, 2), None); }
                    onMessage(Note(2, serial) if isIn(S1)) { match self.act(cx, (4, 3), Some(serial)) { 0 => transitionTo(S6), _ => {} } }
                }
            }
            state S5 {
                onEntry { self.act(cx, (5, 0), None); }
                defer(Note(2, _));
                onEntry { self.act(cx, (5, 2), None); }
                onTimeout(self.delay(cx, (5, 3))) { match self.act(cx, (5, 3), None) { 0 => transitionTo(S4), _ => {} } }
            }
        }
        state S6 {
            onSignal(BELL.at(1)) { match self.act(cx, (6, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S4)), _ => {} } }
            onEntry { self.act(cx, (6, 1), None); }
            onTimeout(self.delay(cx, (6, 2))) { match self.act(cx, (6, 2), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(reenter(S3)), _ => {} } }
            onEntry { self.act(cx, (6, 3), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart22 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(Note(0, _));
        ignore(_);
        initial S3(self.token());
        state S1(t1: Token) {
            defer(Note(2, _));
            onTimeout(self.delay(cx, (1, 1))) => S3(move t1);
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), None); }
            ignore(Note(1, _));
            onCondition(cx.is_in(self.peer(cx), Chart22::S4)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 4), None) { 0 => transitionTo(S3(move t1).S4), 1 => transitionTo(reenter(S2(self.token()))), _ => {} } }
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 5), None) { 0 => transitionTo(reenter(S3(move t1).S4)), _ => {} } }
            initial S2(self.token());
            done S2(t2: Token) {
                onMessage(_) => reenter(S1(move t2));
                onEntry { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S3(move t2)), _ => {} } }
            }
        }
        state S3(t3: Token) {
            onMessage(Note(1, serial)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(reenter(S4)), _ => {} } }
            onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), None); }
            onCondition(cx.count(Chart22::S4) % 2 == 1) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(reenter(S1(move t3))), 1 => transitionTo(reenter(S3(self.token()))), _ => {} } }
            onMessage(Note(0, _)) => reenter(S1(self.token()).S2(move t3));
            onEntry { self.see(cx, &[t3.serial]); self.act(cx, (3, 4), None); }
            onDone { self.see(cx, &[t3.serial]); match self.act(cx, (3, 5), None) { 0 => transitionTo(S1(self.token()).S2(move t3)), _ => {} } }
            initial S4;
            done S4 {
                onExit { self.see(cx, &[t3.serial]); self.act(cx, (4, 0), None); }
                onMessage(Note(2, _)) => S1(self.token()).S2(move t3);
                onTimeout(self.delay(cx, (4, 2))) { self.see(cx, &[t3.serial]); match self.act(cx, (4, 2), None) { 0 => transitionTo(S1(self.token()).S2(move t3)), 1 => transitionTo(S1(self.token()).S2(move t3)), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (4, 3)))) => reenter(S4);
                onExit { self.see(cx, &[t3.serial]); self.act(cx, (4, 4), None); }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart23 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S3;
        state S1 {
            onRate(if self.mind.mood == 0 { 2.0 } else { 0.0 }) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S3), _ => {} } }
            onEntry { match self.act(cx, (1, 1), None) { 0 => transitionTo(S2), _ => {} } }
            initial S2;
            state S2 {
                onEntry { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                seize(self.claim(cx, (2, 1))) { self.act(cx, (2, 1), None); }
            }
        }
        state S3 {
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 0)) { self.act(cx, (3, 0), None); }
            onEntry { match self.act(cx, (3, 1), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
            initial S5;
            state S4 {
                onTimeout(self.delay(cx, (4, 0))) { self.act(cx, (4, 0), None); }
            }
            state S5 {
                onSignal(BELL.at(self.bell(cx, (5, 0)))) { self.act(cx, (5, 0), None); }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart24 for Puppet {
        defer(Note(0, _));
        onCompletion { self.act(cx, (0, 1), None); }
        defer(Note(0, serial) if serial.is_multiple_of(2));
        defer(_);
        initial S5;
        state S1(t1: Token) {
            defer(Note(1, serial) if serial.is_multiple_of(2));
            seize(self.claim(cx, (1, 1))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S3), _ => {} } }
            onMessage(Note(1, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 2), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(reenter(S7(move t1))), _ => {} } }
            onDone { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
            initial S4(self.token());
            state S2 {
                let t2: Token = self.token();
                onMessage(Note(_, serial)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(S4(move t2)), 1 => transitionTo(S4(move t2)), _ => {} } }
                defer(Note(2, _) if self.mind.mood == 2);
                onAwait({ let it = (self.delay(cx, (2, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 2), None) { 0 => transitionTo(S4(move t2)), _ => {} } }
            }
            state S3 {
                let t3: Token = self.token();
                onMessage(Note(1, _)) => reenter(S4(move t3));
                defer(Note(2, _) if isIn(S2));
                every(0.75) => reenter(S4(move t3));
                onAwait({ let it = (self.delay(cx, (3, 3)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t3.serial, t1.serial]); match self.act(cx, (3, 3), None) { 0 => transitionTo(S5), 1 => transitionTo(reenter(S1(move t3))), _ => {} } }
            }
            done S4(t4: Token) {
                onMessage(Note(0, serial)) { self.see(cx, &[t4.serial, t1.serial]); match self.act(cx, (4, 0), Some(serial)) { 0 => transitionTo(S2), _ => {} } }
                onCondition(cx.world().level == 1) => S2;
                onAwait({ let it = (self.delay(cx, (4, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t4.serial, t1.serial]); match self.act(cx, (4, 2), None) { 0 => transitionTo(S2), _ => {} } }
            }
        }
        state S5 {
            onCondition(cx.world().level == 0) => S1(self.token());
            seize(self.claim(cx, (5, 1))) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S6), _ => {} } }
            every(0.625) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S1(self.token()).S2), 1 => transitionTo(S1(self.token()).S4(self.token())), _ => {} } }
            onMessage(Note(0, serial)) { self.act(cx, (5, 3), Some(serial)); }
            onEntry { self.act(cx, (5, 4), None); }
            onDone { match self.act(cx, (5, 5), None) { 0 => transitionTo(S1(self.token()).S2), _ => {} } }
            initial S7(self.token());
            done S6 {
                onEntry { self.act(cx, (6, 0), None); }
                defer(_);
                onMessage(Note(2, _)) => S5;
                onAwait({ let it = (self.delay(cx, (6, 3)), self.token()); async move |p| hold(p, it).await }) { match self.act(cx, (6, 3), None) { 0 => transitionTo(S1(self.token())), 1 => transitionTo(S7(self.token())), _ => {} } }
            }
            state S7(t7: Token) {
                onMessage(Note(1, serial) if isIn(S2)) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 0), Some(serial)) { 0 => transitionTo(S1(self.token()).S4(move t7)), 1 => transitionTo(reenter(S1(self.token()).S4(move t7))), _ => {} } }
                onCondition(cx.count(Chart24::S6) % 2 == 1) { self.see(cx, &[t7.serial]); match self.act(cx, (7, 1), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S1(move t7)), _ => {} } }
                onEntry { self.see(cx, &[t7.serial]); self.act(cx, (7, 2), None); }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart25 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(0, _)) => reenter(S7);
        onMessage(Note(1, _)) => S14;
        defer(_);
        initial S13;
        parallel S1 {
            defer(Note(0, serial) if serial.is_multiple_of(2));
            #[resume] onTimeout(0.25) { match self.act(cx, (1, 1), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(reenter(S3)), _ => {} } }
            onMessage(Note(0, _)) => history(S5);
            onCondition(cx.world().level == 2) { self.act(cx, (1, 3), None); }
            onSignal(BELL.at(1)) { self.act(cx, (1, 4), None); }
            parallel S2 {
                onRate(if isIn(S6) { 4.0 } else { 0.0 }) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                onCondition(self.mind.mood == 1) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S12), _ => {} } }
                defer(Note(2, _));
                #[resume] onTimeout(0.25) { match self.act(cx, (2, 3), None) { 0 => transitionTo(S4), 1 => transitionTo(S15), _ => {} } }
                state S3 {
                    #[resume] onTimeout(0.125) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S11), _ => {} } }
                    onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2)) => S11;
                    onMessage(Note(2, _)) => S9;
                }
                state S4 {
                    ignore(Note(2, serial) if serial.is_multiple_of(2));
                    onRate(4.0) { self.act(cx, (4, 1), None); }
                    #[resume] onTimeout(0.375) { self.act(cx, (4, 2), None); }
                }
            }
            parallel S5 {
                onMessage(Note(0, serial)) { self.act(cx, (5, 0), Some(serial)); }
                #[resume] onTimeout(0.625) => S7;
                state S6 {
                    defer(Note(1, serial) if serial.is_multiple_of(2));
                    onTimeout(0.875) { match self.act(cx, (6, 1), None) { 0 => transitionTo(S14), _ => {} } }
                    onCondition(isIn(S6)) { match self.act(cx, (6, 2), None) { 0 => transitionTo(reenter(S6)), _ => {} } }
                }
                state S7 {
                    onMessage(Note(2, serial)) { match self.act(cx, (7, 0), Some(serial)) { 0 => transitionTo(reenter(S10)), 1 => transitionTo(S11), _ => {} } }
                }
            }
            state S8 {
                onRate(if cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1) { 4.0 } else { 0.0 }) { match self.act(cx, (8, 0), None) { 0 => transitionTo(reenter(S15)), _ => {} } }
                #[resume] onTimeout(self.delay(cx, (8, 1))) { match self.act(cx, (8, 1), None) { 0 => transitionTo(history(S12)), _ => {} } }
                onMessage(Note(0, serial) if serial.is_multiple_of(2)) { match self.act(cx, (8, 2), Some(serial)) { 0 => transitionTo(deepHistory(S9)), 1 => transitionTo(S14), _ => {} } }
                onMessage(Note(1, serial)) { match self.act(cx, (8, 3), Some(serial)) { 0 => transitionTo(S11), _ => {} } }
            }
        }
        parallel S9 {
            every(self.period(cx, (9, 0))) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S12), 1 => transitionTo(reenter(S10)), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (9, 1), None) { 0 => transitionTo(S8), 1 => transitionTo(reenter(S15)), _ => {} } }
            state S10 {
                onMessage(Note(2, serial)) { self.act(cx, (10, 0), Some(serial)); }
                onCondition(self.mind.mood == 2) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S4), 1 => transitionTo(S9), _ => {} } }
                initial S11;
                state S11 {
                    onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1)) { match self.act(cx, (11, 0), None) { 0 => transitionTo(S14), 1 => transitionTo(S1), _ => {} } }
                    onMessage(Note(1, serial) if isIn(S3)) { match self.act(cx, (11, 1), Some(serial)) { 0 => transitionTo(S7), _ => {} } }
                    onMessage(Note(1, serial)) { match self.act(cx, (11, 2), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
                }
            }
            state S12 {
                onMessage(Note(1, _) if self.mind.mood == 2) => S2;
                #[resume] onTimeout(0.375) { match self.act(cx, (12, 1), None) { 0 => transitionTo(S13), 1 => transitionTo(reenter(S7)), _ => {} } }
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2)) { match self.act(cx, (12, 2), None) { 0 => transitionTo(S5), 1 => transitionTo(reenter(S6)), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (12, 3)))) { match self.act(cx, (12, 3), None) { 0 => transitionTo(S1), 1 => transitionTo(S15), _ => {} } }
                initial S13;
                state S13 {
                    onSignal(BELL.at(self.bell(cx, (13, 0)))) { match self.act(cx, (13, 0), None) { 0 => transitionTo(S4), _ => {} } }
                    onMessage(Note(0, _)) => S2;
                    #[resume] onTimeout(1.0) { match self.act(cx, (13, 2), None) { 0 => transitionTo(reenter(S12)), _ => {} } }
                }
            }
        }
        state S14 {
            onRate(if cx.world().level == self.mind.mood { 0.5 } else { 0.0 }) { self.act(cx, (14, 0), None); }
            onSignal(BELL.at(0)) { match self.act(cx, (14, 1), None) { 0 => transitionTo(S4), _ => {} } }
            onTimeout(0.25) { match self.act(cx, (14, 2), None) { 0 => transitionTo(S3), 1 => transitionTo(S10), _ => {} } }
            onMessage(Note(1, serial)) { match self.act(cx, (14, 3), Some(serial)) { 0 => transitionTo(S12), 1 => transitionTo(reenter(S7)), _ => {} } }
            onCondition(isIn(S8)) { match self.act(cx, (14, 4), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
        }
        state S15 {
            onTimeout(self.delay(cx, (15, 0))) { match self.act(cx, (15, 0), None) { 0 => transitionTo(S8), _ => {} } }
            onCondition(self.mind.mood == 0) { match self.act(cx, (15, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(deepHistory(S1)), _ => {} } }
            onMessage(Note(1, serial)) { self.act(cx, (15, 2), Some(serial)); }
            every(0.625) { match self.act(cx, (15, 3), None) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(S13), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart26 for Puppet {
        ignore(_);
        onSignal(BELL.at(self.bell(cx, (0, 1)))) { match self.act(cx, (0, 1), None) { 0 => transitionTo(S9), _ => {} } }
        onMessage(Note(0, serial)) { self.act(cx, (0, 2), Some(serial)); }
        onCompletion { self.act(cx, (0, 3), None); }
        ignore(_);
        initial S1;
        parallel S1 {
            let t1: Token = self.token();
            onMessage(Note(2, serial)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), Some(serial)); }
            onSignal(BELL.at(self.bell(cx, (1, 1)))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S5), _ => {} } }
            state S2 {
                let t2: Token = self.token();
                onExit { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 0), None); }
                onTimeout(0.125) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
                onMessage(Note(0, serial) if self.mind.mood == 1) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 2), Some(serial)) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(S5), _ => {} } }
                onDone(S5) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 3), None) { 0 => transitionTo(S6), _ => {} } }
                onDone { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 4), None); }
                initial S3(self.token());
                state S3(t3: Token) {
                    every(self.period(cx, (3, 0))) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(S2), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (3, 1)))) => S2;
                    onTimeout(self.delay(cx, (3, 2))) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S2), _ => {} } }
                    onMessage(Note(2, _) if isIn(S7)) => S6;
                    onDone { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 4), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S2), _ => {} } }
                    initial S4(self.token());
                    done S4(t4: Token) {
                        onMessage(Note(0, serial)) { self.see(cx, &[t4.serial, t3.serial, t2.serial, t1.serial]); match self.act(cx, (4, 0), Some(serial)) { 0 => transitionTo(S6), _ => {} } }
                        onExit { self.see(cx, &[t4.serial, t3.serial, t2.serial, t1.serial]); self.act(cx, (4, 1), None); }
                    }
                }
                done S5 {
                    let t5: Token = self.token();
                    onTimeout(self.delay(cx, (5, 0))) { self.see(cx, &[t5.serial, t2.serial, t1.serial]); self.act(cx, (5, 0), None); }
                    onMessage(Note(2, _)) => S6;
                    every(0.75) { self.see(cx, &[t5.serial, t2.serial, t1.serial]); self.act(cx, (5, 2), None); }
                }
                done S6 {
                    let t6: Token = self.token();
                    onMessage(Note(1, serial)) { self.see(cx, &[t6.serial, t2.serial, t1.serial]); self.act(cx, (6, 0), Some(serial)); }
                    onTimeout(self.delay(cx, (6, 1))) { self.see(cx, &[t6.serial, t2.serial, t1.serial]); match self.act(cx, (6, 1), None) { 0 => transitionTo(reenter(S3(move t6))), _ => {} } }
                    onExit { self.see(cx, &[t6.serial, t2.serial, t1.serial]); self.act(cx, (6, 2), None); }
                    defer(Note(2, _));
                }
            }
            parallel S7 {
                let t7: Token = self.token();
                onSignal(BELL.at(0)) => S12;
                onSignal(BELL.at(0)) { self.see(cx, &[t7.serial, t1.serial]); match self.act(cx, (7, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
                onMessage(Note(1, _)) => S9;
                parallel S8 {
                    let t8: Token = self.token();
                    onSignal(BELL.at(0)) { self.see(cx, &[t8.serial, t7.serial, t1.serial]); self.act(cx, (8, 0), None); }
                    onExit { self.see(cx, &[t8.serial, t7.serial, t1.serial]); self.act(cx, (8, 1), None); }
                    onSignal(BELL.at(0)) => S10;
                    onTimeout(self.delay(cx, (8, 3))) { self.see(cx, &[t8.serial, t7.serial, t1.serial]); self.act(cx, (8, 3), None); }
                    onMessage(_) => S10;
                    state S9 {
                        let t9: Token = self.token();
                        onMessage(Note(_, serial)) { self.see(cx, &[t9.serial, t8.serial, t7.serial, t1.serial]); match self.act(cx, (9, 0), Some(serial)) { 0 => transitionTo(reenter(S9)), 1 => transitionTo(reenter(S9)), _ => {} } }
                        onTimeout(self.delay(cx, (9, 1))) { self.see(cx, &[t9.serial, t8.serial, t7.serial, t1.serial]); match self.act(cx, (9, 1), None) { 0 => transitionTo(reenter(S9)), 1 => transitionTo(reenter(S9)), _ => {} } }
                    }
                    state S10 {
                        let t10: Token = self.token();
                        onMessage(Note(_, serial) if self.mind.mood == 0) { self.see(cx, &[t10.serial, t8.serial, t7.serial, t1.serial]); match self.act(cx, (10, 0), Some(serial)) { 0 => transitionTo(S11), _ => {} } }
                        every(0.5) => S1;
                        onExit { self.see(cx, &[t10.serial, t8.serial, t7.serial, t1.serial]); self.act(cx, (10, 2), None); }
                        initial S11;
                        state S11 {
                            let t11: Token = self.token();
                            onTimeout(0.5) => reenter(S11);
                            ignore(Note(0, _));
                            every(0.625) => S15(move t11);
                        }
                    }
                }
                state S12 {
                    let t12: Token = self.token();
                    onExit { self.see(cx, &[t12.serial, t7.serial, t1.serial]); match self.act(cx, (12, 0), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
                    onMessage(Note(1, serial) if isIn(S6)) { self.see(cx, &[t12.serial, t7.serial, t1.serial]); match self.act(cx, (12, 1), Some(serial)) { 0 => transitionTo(S15(move t12)), _ => {} } }
                }
            }
            state S13 {
                onSignal(BELL.at(self.bell(cx, (13, 0)))) { self.see(cx, &[t1.serial]); self.act(cx, (13, 0), None); }
                onExit { self.see(cx, &[t1.serial]); self.act(cx, (13, 1), None); }
                defer(Note(1, _) if isIn(S11));
                onTimeout(self.delay(cx, (13, 3))) { self.see(cx, &[t1.serial]); match self.act(cx, (13, 3), None) { 0 => transitionTo(reenter(S13)), _ => {} } }
                onMessage(_) => reenter(S1);
            }
            state S14 {
                let t14: Token = self.token();
                onSignal(BELL.at(0)) { self.see(cx, &[t14.serial, t1.serial]); match self.act(cx, (14, 0), None) { 0 => transitionTo(S15(move t14)), _ => {} } }
                ignore(Note(0, _));
                onTimeout(self.delay(cx, (14, 2))) { self.see(cx, &[t14.serial, t1.serial]); self.act(cx, (14, 2), None); }
                defer(Note(2, serial) if serial.is_multiple_of(2));
            }
        }
        state S15(t15: Token) {
            onMessage(Note(0, _)) => reenter(S11);
            onExit { self.see(cx, &[t15.serial]); self.act(cx, (15, 1), None); }
            onExit { self.see(cx, &[t15.serial]); self.act(cx, (15, 2), None); }
            onTimeout(self.delay(cx, (15, 3))) { self.see(cx, &[t15.serial]); match self.act(cx, (15, 3), None) { 0 => transitionTo(S3(move t15)), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart27 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        ignore(_);
        initial S2;
        state S1 {
            onExit { self.act(cx, (1, 0), None); }
        }
        state S2 {
            onExit { match self.act(cx, (2, 0), None) { 0 => transitionTo(S6), _ => {} } }
            initial S3;
            state S3 {
                onExit { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            }
        }
        state S4 {
            onExit { self.act(cx, (4, 0), None); }
            onSignal(BELL.at(0)) { self.act(cx, (4, 1), None); }
            initial S6;
            state S5 {
                onExit { self.act(cx, (5, 0), None); }
            }
            state S6 {
                onSignal(BELL.at(self.bell(cx, (6, 0)))) { self.act(cx, (6, 0), None); }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    part Inside {
            initial S3(self.token());
            done S3(t3: Token) {
                onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 0), None); }
                onMessage(Note(2, serial)) { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), Some(serial)); }
                onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2)) { self.see(cx, &[t3.serial]); self.act(cx, (3, 2), None); }
                onAwait({ let it = (self.delay(cx, (3, 3)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t3.serial]); self.act(cx, (3, 3), None); }
            }
    }
    #[allow(warnings)]
    chart Chart28 for Puppet {
        onMessage(_) => S2;
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(1, serial) if serial.is_multiple_of(2)) { match self.act(cx, (0, 2), Some(serial)) { 0 => transitionTo(S1), _ => {} } }
        ignore(_);
        initial S5;
        state S1 {
            let t1: Token = self.token();
            onSignal(BELL.at(self.bell(cx, (1, 0)))) { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            onMessage(_) => deepHistory(S2);
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), None); }
            seize(self.claim(cx, (1, 3))) { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
        }
        state S2 = Inside {
            let t2: Token = self.token();
            seize(self.claim(cx, (2, 0))) { self.see(cx, &[t2.serial]); self.act(cx, (2, 0), None); }
            defer(Note(0, _));
            onDone { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
            onAwait({ let it = (self.delay(cx, (2, 3)), self.token()); async move |p| hold(p, it).await }) => reenter(S2.S3(self.token()));
        }
        state S4(t4: Token) {
            onMessage(Note(2, serial) if isIn(S5)) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 0), Some(serial)) { 0 => transitionTo(S2.S3(move t4)), _ => {} } }
            onMessage(Note(2, serial) if self.mind.mood == 2) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 1), Some(serial)) { 0 => transitionTo(S2.S3(move t4)), _ => {} } }
            seize(self.claim(cx, (4, 2))) { self.see(cx, &[t4.serial]); self.act(cx, (4, 2), None); }
        }
        state S5 {
            onCondition(self.mind.mood == 2) => S1;
            onMessage(Note(1, _) if self.mind.mood == 1) => reenter(S2.S3(self.token()));
            seize(self.claim(cx, (5, 2))) { self.act(cx, (5, 2), None); }
            onExit { self.act(cx, (5, 3), None); }
            onSignal(BELL.at(1)) { self.act(cx, (5, 4), None); }
            onSignal(BELL.at(self.bell(cx, (5, 5)))) => reenter(S2.S3(self.token()));
            onAwait({ let it = (self.delay(cx, (5, 6)), self.token()); async move |p| hold(p, it).await }) { match self.act(cx, (5, 6), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart29 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S3;
        state S1 {
            onTimeout(0.375) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S2), _ => {} } }
            onCondition(self.mind.mood == 0) => S2;
            onExit { self.act(cx, (1, 2), None); }
            onEntry { self.act(cx, (1, 3), None); }
            initial S2;
            state S2 {
                onExit { self.act(cx, (2, 0), None); }
                onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S3), 1 => transitionTo(S4), _ => {} } }
            }
        }
        state S3 {
            onEntry { self.act(cx, (3, 0), None); }
            onExit { match self.act(cx, (3, 1), None) { 0 => transitionTo(S1), _ => {} } }
        }
        state S4 {
            onEntry { self.act(cx, (4, 0), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart30 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(_, serial)) { match self.act(cx, (0, 1), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(S3), _ => {} } }
        defer(_);
        initial S6(self.token());
        state S1 {
            onSignal(BELL.at(0)) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S2), 1 => transitionTo(S4(self.token())), _ => {} } }
            onEntry { self.act(cx, (1, 1), None); }
            defer(Note(1, _));
            onTimeout(0.5) { match self.act(cx, (1, 3), None) { 0 => transitionTo(S5), _ => {} } }
            onCondition(cx.world().level == 1) => S5;
            onExit { match self.act(cx, (1, 5), None) { 0 => transitionTo(reenter(S4(self.token()))), _ => {} } }
            onDone { match self.act(cx, (1, 6), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            initial S2;
            done S2 {
                let t2: Token = self.token();
                onExit { self.see(cx, &[t2.serial]); match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                onTimeout(1.0) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onEntry { self.see(cx, &[t2.serial]); self.act(cx, (2, 2), None); }
                onMessage(Note(2, _) if isIn(S4)) => S5;
            }
        }
        state S3 {
            let t3: Token = self.token();
            onMessage(Note(1, serial)) { self.see(cx, &[t3.serial]); self.act(cx, (3, 0), Some(serial)); }
            onEntry { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), None); }
            onExit { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S5), _ => {} } }
            onMessage(Note(2, serial)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 3), Some(serial)) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S2), _ => {} } }
            onSignal(BELL.at(1)) { self.see(cx, &[t3.serial]); self.act(cx, (3, 4), None); }
            onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 5), None); }
            onTimeout(0.125) { self.see(cx, &[t3.serial]); self.act(cx, (3, 6), None); }
            onSignal(BELL.at(0)) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 7), None) { 0 => transitionTo(reenter(S6(move t3))), _ => {} } }
            every(0.125) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 8), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            onDone(S4) { self.see(cx, &[t3.serial]); self.act(cx, (3, 9), None); }
            onDone { self.see(cx, &[t3.serial]); match self.act(cx, (3, 10), None) { 0 => transitionTo(S6(move t3)), 1 => transitionTo(S2), _ => {} } }
            onAwait({ let it = (self.delay(cx, (3, 11)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t3.serial]); self.act(cx, (3, 11), None); }
            initial S5;
            done S4(t4: Token) {
                onSignal(BELL.at(0)) { self.see(cx, &[t4.serial, t3.serial]); match self.act(cx, (4, 0), None) { 0 => transitionTo(S2), 1 => transitionTo(S5), _ => {} } }
                onTimeout(self.delay(cx, (4, 1))) { self.see(cx, &[t4.serial, t3.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S5), _ => {} } }
                ignore(Note(1, _));
                onSignal(BELL.at(1)) { self.see(cx, &[t4.serial, t3.serial]); match self.act(cx, (4, 3), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(reenter(S5)), _ => {} } }
                onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 1)) { self.see(cx, &[t4.serial, t3.serial]); self.act(cx, (4, 4), None); }
                onAwait({ let it = (self.delay(cx, (4, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t4.serial, t3.serial]); self.act(cx, (4, 5), None); }
            }
            done S5 {
                let t5: Token = self.token();
                onSignal(BELL.at(self.bell(cx, (5, 0)))) { self.see(cx, &[t5.serial, t3.serial]); match self.act(cx, (5, 0), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S4(move t5)), _ => {} } }
                seize(self.claim(cx, (5, 1))) { self.see(cx, &[t5.serial, t3.serial]); self.act(cx, (5, 1), None); }
                onTimeout(0.75) { self.see(cx, &[t5.serial, t3.serial]); self.act(cx, (5, 2), None); }
                onMessage(Note(2, serial)) { self.see(cx, &[t5.serial, t3.serial]); self.act(cx, (5, 3), Some(serial)); }
                onAwait({ let it = (self.delay(cx, (5, 4)), self.token()); async move |p| hold(p, it).await }) => S6(move t5);
            }
        }
        state S6(t6: Token) {
            onExit { self.see(cx, &[t6.serial]); self.act(cx, (6, 0), None); }
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2)) { self.see(cx, &[t6.serial]); self.act(cx, (6, 1), None); }
            onMessage(Note(1, _) if isIn(S6)) => reenter(S3);
            onTimeout(self.delay(cx, (6, 3))) { self.see(cx, &[t6.serial]); match self.act(cx, (6, 3), None) { 0 => transitionTo(reenter(S4(move t6))), 1 => transitionTo(reenter(S6(self.token()))), _ => {} } }
            seize(self.claim(cx, (6, 4))) { self.see(cx, &[t6.serial]); self.act(cx, (6, 4), None); }
            onAwait({ let it = (self.delay(cx, (6, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t6.serial]); match self.act(cx, (6, 5), None) { 0 => transitionTo(S4(move t6)), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart31 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S1;
        state S1 {
            onMessage(Note(2, serial)) { self.act(cx, (1, 0), Some(serial)); }
            onEntry { self.act(cx, (1, 1), None); }
            onExit { self.act(cx, (1, 2), None); }
            initial S5;
            state S2 {
                seize(self.claim(cx, (2, 0))) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S3), _ => {} } }
                onEntry { self.act(cx, (2, 1), None); }
                initial S4;
                state S3 {
                    onEntry { self.act(cx, (3, 0), None); }
                    onSignal(BELL.at(1)) => reenter(S2);
                    onRate(if cx.world().level == self.mind.mood { 4.0 } else { 0.0 }) { self.act(cx, (3, 2), None); }
                    ignore(Note(2, _));
                }
                state S4 {
                    onEntry { self.act(cx, (4, 0), None); }
                    defer(_);
                }
            }
            state S5 {
            }
        }
        state S6 {
            onSignal(BELL.at(self.bell(cx, (6, 0)))) { self.act(cx, (6, 0), None); }
            ignore(_);
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    part Inside {
                initial S4;
                done S4 {
                    let t4: Token = self.token();
                    onExit { self.see(cx, &[t4.serial]); self.act(cx, (4, 0), None); }
                    onMessage(Note(2, serial)) { self.see(cx, &[t4.serial]); self.act(cx, (4, 1), Some(serial)); }
                    every(1.0) { self.see(cx, &[t4.serial]); self.act(cx, (4, 2), None); }
                    every(self.period(cx, (4, 3))) { self.see(cx, &[t4.serial]); self.act(cx, (4, 3), None); }
                    onMessage(Note(2, serial)) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 4), Some(serial)) { 0 => transitionTo(reenter(S4)), _ => {} } }
                    onAwait({ let it = (self.delay(cx, (4, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t4.serial]); self.act(cx, (4, 5), None); }
                }
    }
    #[allow(warnings)]
    chart Chart32 for Puppet {
        onMessage(Note(_, serial)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(S3.S4), _ => {} } }
        onCompletion { self.act(cx, (0, 1), None); }
        ignore(_);
        initial S1(self.token());
        state S1(t1: Token) {
            onExit { self.see(cx, &[t1.serial]); match self.act(cx, (1, 0), None) { 0 => transitionTo(S2), _ => {} } }
            onMessage(Note(2, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), Some(serial)) { 0 => transitionTo(reenter(S3.S4)), _ => {} } }
        }
        state S2 {
            let t2: Token = self.token();
            seize(self.claim(cx, (2, 0))) => S5;
            onMessage(Note(1, serial)) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S3.S4), 1 => transitionTo(history(S3)), _ => {} } }
            onMessage(Note(0, serial)) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 2), Some(serial)) { 0 => transitionTo(S1(move t2)), _ => {} } }
            onExit { self.see(cx, &[t2.serial]); self.act(cx, (2, 3), None); }
            initial S7(self.token());
            state S3 = Inside {
                let t3: Token = self.token();
                onCondition(cx.world().level == self.mind.mood) { self.see(cx, &[t3.serial, t2.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(S2), _ => {} } }
                every(0.875) => S2;
                onMessage(Note(1, serial)) { self.see(cx, &[t3.serial, t2.serial]); match self.act(cx, (3, 2), Some(serial)) { 0 => transitionTo(S7(self.token())), 1 => transitionTo(S1(move t2)), _ => {} } }
                onDone { self.see(cx, &[t3.serial, t2.serial]); match self.act(cx, (3, 3), None) { 0 => transitionTo(reenter(S3.S4)), 1 => transitionTo(S3.S4), _ => {} } }
                onAwait({ let it = (self.delay(cx, (3, 4)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t3.serial, t2.serial]); match self.act(cx, (3, 4), None) { 0 => transitionTo(S7(self.token())), 1 => transitionTo(S2), _ => {} } }
            }
            state S5 {
                let t5: Token = self.token();
                defer(Note(1, _));
                every(0.75) { self.see(cx, &[t5.serial, t2.serial]); self.act(cx, (5, 1), None); }
                onAwait({ let it = (self.delay(cx, (5, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t5.serial, t2.serial]); match self.act(cx, (5, 2), None) { 0 => transitionTo(S2), 1 => transitionTo(reenter(S2)), _ => {} } }
                initial S6;
                state S6 {
                    defer(Note(_, serial) if serial.is_multiple_of(2));
                    defer(Note(2, serial) if serial.is_multiple_of(2));
                }
            }
            state S7(t7: Token) {
                onMessage(Note(0, serial)) { self.see(cx, &[t7.serial, t2.serial]); self.act(cx, (7, 0), Some(serial)); }
                onMessage(Note(0, serial) if serial.is_multiple_of(2)) => reenter(S2);
                onAwait({ let it = (self.delay(cx, (7, 2)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t7.serial, t2.serial]); match self.act(cx, (7, 2), None) { 0 => transitionTo(reenter(S7(self.token()))), _ => {} } }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart33 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onSignal(BELL.at(1)) { match self.act(cx, (0, 1), None) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(reenter(S2)), _ => {} } }
        defer(Note(1, _));
        ignore(_);
        initial S1;
        parallel S1 {
            onCondition(cx.world().level == 2) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S3), 1 => transitionTo(reenter(S2)), _ => {} } }
            onEntry { self.act(cx, (1, 1), None); }
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.act(cx, (1, 2), Some(serial)); }
            state S2 {
                onExit { match self.act(cx, (2, 0), None) { 0 => transitionTo(S3), _ => {} } }
                every(self.period(cx, (2, 1))) { self.act(cx, (2, 1), None); }
                onTimeout(1.0) { self.act(cx, (2, 2), None); }
                onMessage(Note(1, serial) if isIn(S2)) { self.act(cx, (2, 3), Some(serial)); }
                onExit { match self.act(cx, (2, 4), None) { 0 => transitionTo(S3), _ => {} } }
                onCondition(cx.is_in(self.peer(cx), Chart33::S2)) { match self.act(cx, (2, 5), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                initial S4;
                state S3 {
                    onTimeout(self.delay(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S4), _ => {} } }
                    onSignal(BELL.at(0)) => reenter(S4);
                    onMessage(Note(1, serial) if isIn(S5)) { self.act(cx, (3, 2), Some(serial)); }
                    onEntry { self.act(cx, (3, 3), None); }
                }
                state S4 {
                    onCondition(cx.is_in(self.peer(cx), Chart33::S6)) => S7;
                    onSignal(BELL.at(self.bell(cx, (4, 1)))) { match self.act(cx, (4, 1), None) { 0 => transitionTo(S7), _ => {} } }
                    onTimeout(self.delay(cx, (4, 2))) => S7;
                }
            }
            state S5 {
                defer(Note(2, _) if isIn(S6));
                onCondition(cx.count(Chart33::S4) % 2 == 1) => S6;
                onSignal(BELL.at(1)) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S1), _ => {} } }
                ignore(_ if self.mind.mood == 2);
                onEntry { self.act(cx, (5, 4), None); }
                onSignal(BELL.at(1)) { self.act(cx, (5, 5), None); }
                every(self.period(cx, (5, 6))) { match self.act(cx, (5, 6), None) { 0 => transitionTo(S6), _ => {} } }
                initial S6;
                state S6 {
                    onTimeout(1.0) { match self.act(cx, (6, 0), None) { 0 => transitionTo(S7), 1 => transitionTo(reenter(S5)), _ => {} } }
                }
            }
        }
        state S7 {
            onSignal(BELL.at(1)) { match self.act(cx, (7, 0), None) { 0 => transitionTo(S6), 1 => transitionTo(S4), _ => {} } }
            onExit { self.act(cx, (7, 1), None); }
            onMessage(Note(2, _)) => reenter(S3);
            onEntry { self.act(cx, (7, 3), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    part Inside {
            initial S7(self.token());
            state S7(t7: Token) {
                onEntry { self.see(cx, &[t7.serial]); self.act(cx, (7, 0), None); }
            }
    }
    #[allow(warnings)]
    chart Chart34 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        defer(_);
        initial S10(self.token());
        parallel S1(t1: Token) {
            defer(Note(2, _));
            state S2 {
                let t2: Token = self.token();
                onMessage(Note(1, serial)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onSignal(BELL.at(1)) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S8(move t1).S9), _ => {} } }
                onEntry { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 2), None); }
                onDone { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 3), None); }
                initial S3(self.token());
                done S3(t3: Token) {
                    defer(Note(2, _));
                    onEntry { self.see(cx, &[t3.serial, t2.serial, t1.serial]); self.act(cx, (3, 1), None); }
                    onMessage(Note(0, serial) if isIn(S5)) { self.see(cx, &[t3.serial, t2.serial, t1.serial]); match self.act(cx, (3, 2), Some(serial)) { 0 => transitionTo(reenter(S3(self.token()))), 1 => transitionTo(reenter(S3(self.token()))), _ => {} } }
                }
            }
            state S4 {
                let t4: Token = self.token();
                onSignal(BELL.at(0)) { self.see(cx, &[t4.serial, t1.serial]); match self.act(cx, (4, 0), None) { 0 => transitionTo(S8(move t4).S9), 1 => transitionTo(reenter(S10(move t4))), _ => {} } }
                onMessage(_) => reenter(S5(move t4));
                onEntry { self.see(cx, &[t4.serial, t1.serial]); self.act(cx, (4, 2), None); }
            }
        }
        state S5(t5: Token) {
            defer(Note(1, _));
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 1), None); }
            onMessage(Note(1, serial)) { self.see(cx, &[t5.serial]); match self.act(cx, (5, 2), Some(serial)) { 0 => transitionTo(S8(move t5).S9), _ => {} } }
        }
        state S6(t6: Token) = Inside {
            onMessage(Note(2, serial)) { self.see(cx, &[t6.serial]); match self.act(cx, (6, 0), Some(serial)) { 0 => transitionTo(S1(move t6)), 1 => transitionTo(S5(move t6)), _ => {} } }
        }
        state S8(t8: Token) {
            onMessage(Note(_, serial) if isIn(S9)) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 0), Some(serial)) { 0 => transitionTo(S1(move t8).S4), _ => {} } }
            initial S9;
            state S9 {
                onMessage(Note(1, _)) => history(S1(move t8).S2);
                onMessage(Note(0, serial)) { self.see(cx, &[t8.serial]); self.act(cx, (9, 1), Some(serial)); }
                onSignal(BELL.at(self.bell(cx, (9, 2)))) { self.see(cx, &[t8.serial]); self.act(cx, (9, 2), None); }
            }
        }
        state S10(t10: Token) {
            onSignal(BELL.at(self.bell(cx, (10, 0)))) { self.see(cx, &[t10.serial]); self.act(cx, (10, 0), None); }
            onMessage(Note(2, serial) if self.mind.mood == 0) { self.see(cx, &[t10.serial]); self.act(cx, (10, 1), Some(serial)); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart35 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S1;
        state S1 {
            initial S2;
            state S2 {
                onEntry { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onExit { self.act(cx, (2, 1), None); }
                onExit { self.act(cx, (2, 2), None); }
                onCondition(self.mind.mood == 1) { match self.act(cx, (2, 3), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S3), _ => {} } }
                #[resume] onTimeout(0.375) { match self.act(cx, (2, 4), None) { 0 => transitionTo(S3), _ => {} } }
            }
            state S3 {
                onSignal(BELL.at(1)) { self.act(cx, (3, 0), None); }
            }
        }
        state S4 {
            onSignal(BELL.at(self.bell(cx, (4, 0)))) { match self.act(cx, (4, 0), None) { 0 => transitionTo(deepHistory(S1)), 1 => transitionTo(deepHistory(S1)), _ => {} } }
            onTimeout(0.25) { self.act(cx, (4, 1), None); }
        }
        state S5 {
            onEntry { self.act(cx, (5, 0), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart36 for Puppet {
        ignore(Note(0, serial) if serial.is_multiple_of(2));
        onMessage(Note(0, serial) if serial.is_multiple_of(2)) => reenter(S3(self.token()));
        defer(_);
        initial S1;
        state S1 {
            onEntry { self.act(cx, (1, 0), None); }
            onMessage(Note(0, _) if isIn(S2)) => S4;
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) => reenter(S3(self.token()));
            onSignal(BELL.at(0)) { self.act(cx, (1, 3), None); }
            onDone { self.act(cx, (1, 4), None); }
            initial S2(self.token());
            state S2(t2: Token) {
                onMessage(Note(0, serial)) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 0), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
                every(1.0) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S3(move t2)), 1 => transitionTo(S3(move t2)), _ => {} } }
                onRate(if cx.world().level == 1 { 2.0 } else { 0.0 }) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S2(self.token()))), _ => {} } }
                onCondition(cx.world().level == self.mind.mood) { self.see(cx, &[t2.serial]); match self.act(cx, (2, 3), None) { 0 => transitionTo(S3(move t2)), _ => {} } }
                onEntry { self.see(cx, &[t2.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(S4), _ => {} } }
            }
            done S3(t3: Token) {
                every(0.625) => S4;
                onRate(if cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0) { 4.0 } else { 0.0 }) { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), None); }
                onEntry { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S4), _ => {} } }
                ignore(Note(1, _));
                onMessage(Note(1, serial) if self.mind.mood == 0) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 4), Some(serial)) { 0 => transitionTo(S1), _ => {} } }
                onRate(if cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 0) { 0.5 } else { 0.0 }) { self.see(cx, &[t3.serial]); self.act(cx, (3, 5), None); }
            }
        }
        final S4 {
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart37 for Puppet {
        onSignal(BELL.at(1)) { self.act(cx, (0, 0), None); }
        defer(_);
        initial S3;
        state S1 {
            onExit { match self.act(cx, (1, 0), None) { 0 => transitionTo(S2), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (1, 1), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            initial S2;
            state S2 {
                onSignal(BELL.at(self.bell(cx, (2, 0)))) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(reenter(S2)), _ => {} } }
                onRate(if cx.count(Chart37::S3) % 2 == 1 { 0.5 } else { 0.0 }) { self.act(cx, (2, 1), None); }
            }
        }
        state S3 {
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    part Inside {
            initial S2;
            done S2 {
                onExit { self.act(cx, (2, 0), None); }
                onEntry { self.act(cx, (2, 1), None); }
                onTimeout(0.375) { self.act(cx, (2, 2), None); }
                onExit { self.act(cx, (2, 3), None); }
                onSignal(BELL.at(1)) { self.act(cx, (2, 4), None); }
            }
    }
    #[allow(warnings)]
    chart Chart38 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S3(self.token());
        state S1(t1: Token) = Inside {
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), None); }
            onSignal(BELL.at(self.bell(cx, (1, 1)))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S1.S2), _ => {} } }
            seize(self.claim(cx, (1, 2))) { self.see(cx, &[t1.serial]); self.act(cx, (1, 2), None); }
            onTimeout(0.375) { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
            onCondition(cx.is_in(self.peer(cx), Chart38::S1S2)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 4), None); }
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 5), None) { 0 => transitionTo(S3(move t1)), _ => {} } }
            onAwait({ let it = (self.delay(cx, (1, 6)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 6), None) { 0 => transitionTo(reenter(S3(move t1).S4)), _ => {} } }
        }
        state S3(t3: Token) {
            onEntry { self.see(cx, &[t3.serial]); self.act(cx, (3, 0), None); }
            every(self.period(cx, (3, 1))) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 1), None) { 0 => transitionTo(S1(move t3).S1.S2), _ => {} } }
            onRate(if cx.world().level == self.mind.mood { 2.0 } else { 0.0 }) { self.see(cx, &[t3.serial]); match self.act(cx, (3, 2), None) { 0 => transitionTo(S1(move t3).S1.S2), _ => {} } }
            onExit { self.see(cx, &[t3.serial]); self.act(cx, (3, 3), None); }
            seize(self.claim(cx, (3, 4))) => S5;
            onDone(S4) { self.see(cx, &[t3.serial]); self.act(cx, (3, 5), None); }
            onDone { self.see(cx, &[t3.serial]); self.act(cx, (3, 6), None); }
            initial S4;
            done S4 {
                onExit { self.see(cx, &[t3.serial]); self.act(cx, (4, 0), None); }
                onSignal(BELL.at(self.bell(cx, (4, 1)))) { self.see(cx, &[t3.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(reenter(S1(move t3).S1.S2)), 1 => transitionTo(reenter(S4)), _ => {} } }
                onEntry { self.see(cx, &[t3.serial]); self.act(cx, (4, 2), None); }
            }
            done S5 {
                onRate(if cx.world().level == 2 { 2.0 } else { 0.0 }) { self.see(cx, &[t3.serial]); match self.act(cx, (5, 0), None) { 0 => transitionTo(S3), _ => {} } }
                onSignal(BELL.at(0)) { self.see(cx, &[t3.serial]); match self.act(cx, (5, 1), None) { 0 => transitionTo(S1(move t3)), 1 => transitionTo(S3), _ => {} } }
                onExit { self.see(cx, &[t3.serial]); self.act(cx, (5, 2), None); }
                onCondition(self.mind.mood == 1) { self.see(cx, &[t3.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S1(move t3))), _ => {} } }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart39 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        initial S3;
        state S1 {
            onMessage(Note(0, serial)) { match self.act(cx, (1, 0), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(S2), _ => {} } }
            initial S2;
            state S2 {
                onCondition(cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 0)) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(S3), _ => {} } }
                every(0.25) { self.act(cx, (2, 1), None); }
            }
        }
        state S3 {
            onExit { self.act(cx, (3, 0), None); }
            onMessage(Note(1, serial)) { self.act(cx, (3, 1), Some(serial)); }
            every(0.875) => S2;
            onCondition(cx.world().level == self.mind.mood) { self.act(cx, (3, 3), None); }
            initial S4;
            state S4 {
                onCondition(cx.world().level == self.mind.mood) { self.act(cx, (4, 0), None); }
                onExit { self.act(cx, (4, 1), None); }
                onMessage(Note(1, _) if isIn(S1)) => S2;
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart40 for Puppet {
        onMessage(_) => S3;
        onSignal(BELL.at(0)) { match self.act(cx, (0, 1), None) { 0 => transitionTo(history(S4)), _ => {} } }
        onCompletion { self.act(cx, (0, 2), None); }
        defer(_);
        initial S12(self.token());
        state S1 {
            let t1: Token = self.token();
            #[resume] onTimeout(0.375) => S6;
            every(self.period(cx, (1, 1))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 1), None) { 0 => transitionTo(S8(self.token()).S9), 1 => transitionTo(S8(self.token()).S10(self.token())), _ => {} } }
            defer(Note(2, _));
            onEntry { self.see(cx, &[t1.serial]); self.act(cx, (1, 3), None); }
            onMessage(Note(0, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 4), Some(serial)) { 0 => transitionTo(deepHistory(S4)), _ => {} } }
            onAwait({ let it = (self.delay(cx, (1, 5)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t1.serial]); self.act(cx, (1, 5), None); }
            initial S2;
            state S2 {
                seize(self.claim(cx, (2, 0))) { self.see(cx, &[t1.serial]); self.act(cx, (2, 0), None); }
                onMessage(Note(1, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(S8(self.token()).S11), _ => {} } }
                onRate(if cx.world().level == self.mind.mood { 4.0 } else { 0.0 }) { self.see(cx, &[t1.serial]); match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
                onExit { self.see(cx, &[t1.serial]); self.act(cx, (2, 3), None); }
                onEntry { self.see(cx, &[t1.serial]); self.act(cx, (2, 4), None); }
                onDone { self.see(cx, &[t1.serial]); match self.act(cx, (2, 5), None) { 0 => transitionTo(deepHistory(S4)), _ => {} } }
                onAwait({ let it = (self.delay(cx, (2, 6)), self.token()); async move |p| hold(p, it).await }) => S13;
                initial S3;
                done S3 {
                    let t3: Token = self.token();
                    onMessage(Note(1, serial) if isIn(S14)) { self.see(cx, &[t3.serial, t1.serial]); self.act(cx, (3, 0), Some(serial)); }
                    onRate(if cx.world().level == self.mind.mood { 0.5 } else { 0.0 }) { self.see(cx, &[t3.serial, t1.serial]); self.act(cx, (3, 1), None); }
                }
            }
            parallel S4 {
                onExit { self.see(cx, &[t1.serial]); self.act(cx, (4, 0), None); }
                onSignal(BELL.at(1)) { self.see(cx, &[t1.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(S2), _ => {} } }
                #[resume] onTimeout(self.delay(cx, (4, 2))) { self.see(cx, &[t1.serial]); self.act(cx, (4, 2), None); }
                onMessage(Note(1, serial)) { self.see(cx, &[t1.serial]); match self.act(cx, (4, 3), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(reenter(S2)), _ => {} } }
                onAwait({ let it = (self.delay(cx, (4, 4)), self.token()); async move |p| hold(p, it).await }) => S14(self.token());
                state S5 {
                    onEntry { self.see(cx, &[t1.serial]); self.act(cx, (5, 0), None); }
                    seize(self.claim(cx, (5, 1))) { self.see(cx, &[t1.serial]); self.act(cx, (5, 1), None); }
                    every(self.period(cx, (5, 2))) { self.see(cx, &[t1.serial]); match self.act(cx, (5, 2), None) { 0 => transitionTo(S14(self.token()).S15), 1 => transitionTo(S12(self.token())), _ => {} } }
                    onTimeout(0.5) { self.see(cx, &[t1.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(history(S8(self.token()))), 1 => transitionTo(S13), _ => {} } }
                    onMessage(Note(1, serial)) { self.see(cx, &[t1.serial]); self.act(cx, (5, 4), Some(serial)); }
                }
                state S6 {
                    let t6: Token = self.token();
                    onEntry { self.see(cx, &[t6.serial, t1.serial]); self.act(cx, (6, 0), None); }
                    every(self.period(cx, (6, 1))) { self.see(cx, &[t6.serial, t1.serial]); match self.act(cx, (6, 1), None) { 0 => transitionTo(S4), _ => {} } }
                    onMessage(Note(0, serial) if self.mind.mood == 1) { self.see(cx, &[t6.serial, t1.serial]); match self.act(cx, (6, 2), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S4)), _ => {} } }
                    onTimeout(self.delay(cx, (6, 3))) { self.see(cx, &[t6.serial, t1.serial]); self.act(cx, (6, 3), None); }
                    onMessage(Note(1, serial)) { self.see(cx, &[t6.serial, t1.serial]); match self.act(cx, (6, 4), Some(serial)) { 0 => transitionTo(S7), _ => {} } }
                    onRate(if cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == 2) { 2.0 } else { 0.0 }) { self.see(cx, &[t6.serial, t1.serial]); match self.act(cx, (6, 5), None) { 0 => transitionTo(S8(self.token()).S9), 1 => transitionTo(S8(self.token()).S9), _ => {} } }
                    onSignal(BELL.at(1)) => reenter(S8(self.token()).S10(self.token()));
                    onAwait({ let it = (self.delay(cx, (6, 7)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t6.serial, t1.serial]); self.act(cx, (6, 7), None); }
                    initial S7;
                    state S7 {
                        let t7: Token = self.token();
                        #[resume] onTimeout(self.delay(cx, (7, 0))) => reenter(S7);
                        onRate(if cx.count(Chart40::S10) % 2 == 1 { 2.0 } else { 0.0 }) { self.see(cx, &[t7.serial, t6.serial, t1.serial]); match self.act(cx, (7, 1), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
                        onExit { self.see(cx, &[t7.serial, t6.serial, t1.serial]); self.act(cx, (7, 2), None); }
                        onAwait({ let it = (self.delay(cx, (7, 3)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t7.serial, t6.serial, t1.serial]); match self.act(cx, (7, 3), None) { 0 => transitionTo(history(S2)), 1 => transitionTo(S8(self.token()).S9), _ => {} } }
                    }
                }
            }
        }
        parallel S8(t8: Token) {
            onEntry { self.see(cx, &[t8.serial]); self.act(cx, (8, 0), None); }
            onMessage(Note(2, _)) => history(S4);
            every(0.625) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 2), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S13), _ => {} } }
            #[resume] onTimeout(self.delay(cx, (8, 3))) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 3), None) { 0 => transitionTo(history(S1)), _ => {} } }
            onRate(if self.mind.mood == 2 { 2.0 } else { 0.0 }) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 4), None) { 0 => transitionTo(S3), _ => {} } }
            onRate(if isIn(S8) { 0.5 } else { 0.0 }) { self.see(cx, &[t8.serial]); match self.act(cx, (8, 5), None) { 0 => transitionTo(S6), 1 => transitionTo(S11), _ => {} } }
            seize(self.claim(cx, (8, 6))) { self.see(cx, &[t8.serial]); self.act(cx, (8, 6), None); }
            state S9 {
                let t9: Token = self.token();
                onSignal(BELL.at(0)) { self.see(cx, &[t9.serial, t8.serial]); self.act(cx, (9, 0), None); }
                onSignal(BELL.at(0)) { self.see(cx, &[t9.serial, t8.serial]); match self.act(cx, (9, 1), None) { 0 => transitionTo(S13), _ => {} } }
                defer(_);
                every(0.625) { self.see(cx, &[t9.serial, t8.serial]); match self.act(cx, (9, 3), None) { 0 => transitionTo(S14(self.token()).S15), _ => {} } }
                onEntry { self.see(cx, &[t9.serial, t8.serial]); self.act(cx, (9, 4), None); }
                initial S10(self.token());
                state S10(t10: Token) {
                    onTimeout(self.delay(cx, (10, 0))) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 0), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
                    onMessage(Note(1, serial)) { self.see(cx, &[t10.serial, t9.serial, t8.serial]); match self.act(cx, (10, 1), Some(serial)) { 0 => transitionTo(reenter(S10(self.token()))), 1 => transitionTo(reenter(S3)), _ => {} } }
                    onEntry { self.see(cx, &[t10.serial, t9.serial, t8.serial]); self.act(cx, (10, 2), None); }
                }
            }
            state S11 {
                let t11: Token = self.token();
                onEntry { self.see(cx, &[t11.serial, t8.serial]); self.act(cx, (11, 0), None); }
                onExit { self.see(cx, &[t11.serial, t8.serial]); self.act(cx, (11, 1), None); }
            }
        }
        state S12(t12: Token) {
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.see(cx, &[t12.serial]); self.act(cx, (12, 0), Some(serial)); }
            onEntry { self.see(cx, &[t12.serial]); self.act(cx, (12, 1), None); }
            onTimeout(0.75) => S14(move t12).S15;
            onExit { self.see(cx, &[t12.serial]); self.act(cx, (12, 3), None); }
        }
        state S13 {
            onExit { self.act(cx, (13, 0), None); }
            onRate(if cx.world().level == 0 { 0.5 } else { 0.0 }) { match self.act(cx, (13, 1), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            seize(self.claim(cx, (13, 2))) { self.act(cx, (13, 2), None); }
            onSignal(BELL.at(self.bell(cx, (13, 3)))) { self.act(cx, (13, 3), None); }
            onTimeout(0.75) { match self.act(cx, (13, 4), None) { 0 => transitionTo(deepHistory(S8(self.token()).S9)), _ => {} } }
        }
        state S14(t14: Token) {
            onMessage(Note(0, serial)) { self.see(cx, &[t14.serial]); match self.act(cx, (14, 0), Some(serial)) { 0 => transitionTo(history(S8(move t14).S9)), 1 => transitionTo(S5), _ => {} } }
            seize(self.claim(cx, (14, 1))) { self.see(cx, &[t14.serial]); self.act(cx, (14, 1), None); }
            onTimeout(0.25) { self.see(cx, &[t14.serial]); match self.act(cx, (14, 2), None) { 0 => transitionTo(reenter(S8(self.token()).S10(move t14))), 1 => transitionTo(reenter(S5)), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (14, 3)))) => S5;
            onExit { self.see(cx, &[t14.serial]); self.act(cx, (14, 4), None); }
            onMessage(Note(0, serial)) { self.see(cx, &[t14.serial]); match self.act(cx, (14, 5), Some(serial)) { 0 => transitionTo(S8(move t14).S9), _ => {} } }
            onDone { self.see(cx, &[t14.serial]); match self.act(cx, (14, 6), None) { 0 => transitionTo(S15), _ => {} } }
            onAwait({ let it = (self.delay(cx, (14, 7)), self.token()); async move |p| hold(p, it).await }) => reenter(S1);
            initial S15;
            done S15 {
                let t15: Token = self.token();
                onMessage(Note(2, serial)) { self.see(cx, &[t15.serial, t14.serial]); match self.act(cx, (15, 0), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(deepHistory(S4)), _ => {} } }
                onTimeout(self.delay(cx, (15, 1))) { self.see(cx, &[t15.serial, t14.serial]); match self.act(cx, (15, 1), None) { 0 => transitionTo(S12(move t15)), _ => {} } }
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart41 for Puppet {
        onMessage(Note(0, serial)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        initial S15;
        parallel S1 {
            defer(Note(2, _) if isIn(S3));
            every(self.period(cx, (1, 1))) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S15), 1 => transitionTo(S5), _ => {} } }
            parallel S2 {
                onMessage(Note(_, serial) if serial.is_multiple_of(2)) => S1;
                onTimeout(self.delay(cx, (2, 1))) { match self.act(cx, (2, 1), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                state S3 {
                    onTimeout(self.delay(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(reenter(S14)), _ => {} } }
                    onEntry { self.act(cx, (3, 1), None); }
                    every(0.5) { match self.act(cx, (3, 2), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                    ignore(Note(2, _));
                }
                state S4 {
                    onCondition(isIn(S3)) { match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S14)), 1 => transitionTo(reenter(S14)), _ => {} } }
                    initial S5;
                    state S5 {
                        onTimeout(self.delay(cx, (5, 0))) { self.act(cx, (5, 0), None); }
                        onEntry { match self.act(cx, (5, 1), None) { 0 => transitionTo(S15), _ => {} } }
                    }
                }
                state S6 {
                    onTimeout(0.5) { self.act(cx, (6, 0), None); }
                    onCondition(cx.world().level == 1) { match self.act(cx, (6, 1), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S1), _ => {} } }
                    onEntry { self.act(cx, (6, 2), None); }
                    defer(Note(2, _));
                    initial S7;
                    state S7 {
                        onEntry { match self.act(cx, (7, 0), None) { 0 => transitionTo(reenter(S6)), _ => {} } }
                        onTimeout(self.delay(cx, (7, 1))) { match self.act(cx, (7, 1), None) { 0 => transitionTo(S14), 1 => transitionTo(reenter(S1)), _ => {} } }
                    }
                }
            }
            state S8 {
                onTimeout(self.delay(cx, (8, 0))) { match self.act(cx, (8, 0), None) { 0 => transitionTo(S1), 1 => transitionTo(reenter(S8)), _ => {} } }
                every(self.period(cx, (8, 1))) { self.act(cx, (8, 1), None); }
                onEntry { self.act(cx, (8, 2), None); }
                onCondition(isIn(S15)) { self.act(cx, (8, 3), None); }
                initial S9;
                state S9 {
                    onMessage(Note(2, serial) if self.mind.mood == 0) { self.act(cx, (9, 0), Some(serial)); }
                    onMessage(Note(1, serial)) { self.act(cx, (9, 1), Some(serial)); }
                    onEntry { match self.act(cx, (9, 2), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
                }
            }
            parallel S10 {
                onTimeout(1.0) { match self.act(cx, (10, 0), None) { 0 => transitionTo(reenter(S12)), _ => {} } }
                onCondition(self.mind.mood == 1) { match self.act(cx, (10, 1), None) { 0 => transitionTo(reenter(S15)), 1 => transitionTo(S14), _ => {} } }
                state S11 {
                    onTimeout(1.0) { match self.act(cx, (11, 0), None) { 0 => transitionTo(reenter(S11)), 1 => transitionTo(reenter(S14)), _ => {} } }
                    onMessage(Note(0, serial) if self.mind.mood == 2) { match self.act(cx, (11, 1), Some(serial)) { 0 => transitionTo(reenter(S11)), _ => {} } }
                    onEntry { match self.act(cx, (11, 2), None) { 0 => transitionTo(reenter(S10)), _ => {} } }
                }
                state S12 {
                    onEntry { self.act(cx, (12, 0), None); }
                    defer(Note(2, _) if self.mind.mood == 1);
                    onCondition(cx.world().level == 1) => reenter(S10);
                    onTimeout(0.25) => S15;
                }
            }
            state S13 {
                onTimeout(0.625) { match self.act(cx, (13, 0), None) { 0 => transitionTo(S15), _ => {} } }
                defer(Note(2, serial) if serial.is_multiple_of(2));
                onCondition(isIn(S1)) { match self.act(cx, (13, 2), None) { 0 => transitionTo(reenter(S13)), 1 => transitionTo(S15), _ => {} } }
            }
        }
        state S14 {
            onMessage(Note(_, serial)) { match self.act(cx, (14, 0), Some(serial)) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S4), _ => {} } }
            every(0.625) { match self.act(cx, (14, 1), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S11), _ => {} } }
            onEntry { self.act(cx, (14, 2), None); }
        }
        state S15 {
            onEntry { self.act(cx, (15, 0), None); }
            onTimeout(1.0) { match self.act(cx, (15, 1), None) { 0 => transitionTo(S10), _ => {} } }
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) { match self.act(cx, (15, 2), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
            onCondition(isIn(S10)) { match self.act(cx, (15, 3), None) { 0 => transitionTo(S8), _ => {} } }
            onMessage(Note(0, serial)) { match self.act(cx, (15, 4), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(S6), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart42 for Puppet {
        onMessage(Note(2, _)) => S3;
        onMessage(Note(2, serial) if isIn(S3)) { match self.act(cx, (0, 1), Some(serial)) { 0 => transitionTo(S5), 1 => transitionTo(reenter(S1)), _ => {} } }
        onCompletion { self.act(cx, (0, 2), None); }
        defer(_);
        initial S5;
        state S1 {
            let t1: Token = self.token();
            onMessage(Note(2, serial) if isIn(S4)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 0), Some(serial)); }
            ignore(Note(1, _));
            onTimeout(self.delay(cx, (1, 2))) => reenter(S1);
            onRate(if cx.world().level == self.mind.mood { 0.5 } else { 0.0 }) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 3), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S2), _ => {} } }
            initial S2;
            state S2 {
                onSignal(BELL.at(0)) { self.see(cx, &[t1.serial]); match self.act(cx, (2, 0), None) { 0 => transitionTo(S3), _ => {} } }
                onTimeout(0.125) { self.see(cx, &[t1.serial]); self.act(cx, (2, 1), None); }
                onRate(if self.mind.mood == 1 { 4.0 } else { 0.0 }) { self.see(cx, &[t1.serial]); self.act(cx, (2, 2), None); }
                every(0.75) => reenter(S2);
            }
        }
        state S3 {
            onTimeout(self.delay(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            onSignal(BELL.at(0)) => S5;
            onExit { match self.act(cx, (3, 2), None) { 0 => transitionTo(S1), _ => {} } }
            onEntry { self.act(cx, (3, 3), None); }
        }
        final S4(t4: Token) {
            onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 0), None); }
            onEntry { self.see(cx, &[t4.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(S2), _ => {} } }
        }
        state S5 {
            onTimeout(0.375) { match self.act(cx, (5, 0), None) { 0 => transitionTo(S2), 1 => transitionTo(S2), _ => {} } }
            ignore(Note(2, _));
            onExit { match self.act(cx, (5, 2), None) { 0 => transitionTo(S3), _ => {} } }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart43 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(2, serial)) { match self.act(cx, (0, 1), Some(serial)) { 0 => transitionTo(S3), _ => {} } }
        defer(_);
        initial S1;
        state S1 {
            onMessage(Note(1, serial)) { self.act(cx, (1, 0), Some(serial)); }
            seize(self.claim(cx, (1, 1))) { self.act(cx, (1, 1), None); }
            onTimeout(self.delay(cx, (1, 2))) { match self.act(cx, (1, 2), None) { 0 => transitionTo(S4), _ => {} } }
            onEntry { self.act(cx, (1, 3), None); }
            initial S2;
            state S2 {
                onMessage(_) => reenter(S2);
            }
        }
        state S3 {
            onTimeout(0.5) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
        }
        state S4 {
            onTimeout(1.0) => S1;
            onMessage(Note(2, _) if self.mind.mood == 2) => reenter(S2);
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart44 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(_) => S3;
        ignore(_);
        initial S1;
        state S1 {
            let t1: Token = self.token();
            onSignal(BELL.at(self.bell(cx, (1, 0)))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 0), None) { 0 => transitionTo(S3), _ => {} } }
            onExit { self.see(cx, &[t1.serial]); self.act(cx, (1, 1), None); }
            onSignal(BELL.at(1)) => reenter(S3);
            seize(self.claim(cx, (1, 3))) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 3), None) { 0 => transitionTo(S2), _ => {} } }
            onTimeout(1.0) { self.see(cx, &[t1.serial]); match self.act(cx, (1, 4), None) { 0 => transitionTo(S4(move t1)), 1 => transitionTo(reenter(S3)), _ => {} } }
            onRate(if cx.count(Chart44::S4) % 2 == 1 { 0.5 } else { 0.0 }) { self.see(cx, &[t1.serial]); self.act(cx, (1, 5), None); }
            onMessage(Note(1, serial)) { self.see(cx, &[t1.serial]); self.act(cx, (1, 6), Some(serial)); }
            onEntry { self.see(cx, &[t1.serial]); match self.act(cx, (1, 7), None) { 0 => transitionTo(S4(move t1)), _ => {} } }
            onDone { self.see(cx, &[t1.serial]); match self.act(cx, (1, 8), None) { 0 => transitionTo(S3), 1 => transitionTo(S3), _ => {} } }
            initial S3;
            state S2 {
                let t2: Token = self.token();
                onMessage(Note(_, serial)) { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 0), Some(serial)); }
                onTimeout(self.delay(cx, (2, 1))) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 1), None) { 0 => transitionTo(S1), _ => {} } }
                onEntry { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 2), None); }
                onExit { self.see(cx, &[t2.serial, t1.serial]); self.act(cx, (2, 3), None); }
                onAwait({ let it = (self.delay(cx, (2, 4)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t2.serial, t1.serial]); match self.act(cx, (2, 4), None) { 0 => transitionTo(S1), _ => {} } }
            }
            done S3 {
                let t3: Token = self.token();
                onTimeout(0.125) { self.see(cx, &[t3.serial, t1.serial]); match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S4(move t3)), _ => {} } }
                onMessage(Note(2, _)) => reenter(S1);
                onEntry { self.see(cx, &[t3.serial, t1.serial]); self.act(cx, (3, 2), None); }
                onExit { self.see(cx, &[t3.serial, t1.serial]); self.act(cx, (3, 3), None); }
                onRate(if cx.world().level == 1 { 0.5 } else { 0.0 }) { self.see(cx, &[t3.serial, t1.serial]); match self.act(cx, (3, 4), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (3, 5)))) { self.see(cx, &[t3.serial, t1.serial]); match self.act(cx, (3, 5), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(S4(move t3)), _ => {} } }
                onAwait({ let it = (self.delay(cx, (3, 6)), self.token()); async move |p| hold(p, it).await }) { self.see(cx, &[t3.serial, t1.serial]); self.act(cx, (3, 6), None); }
            }
        }
        state S4(t4: Token) {
            onRate(if self.mind.mood == 0 { 0.5 } else { 0.0 }) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S4(self.token()))), 1 => transitionTo(reenter(S3)), _ => {} } }
            onSignal(BELL.at(0)) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 1), None) { 0 => transitionTo(S3), _ => {} } }
            onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 2), None); }
            defer(Note(2, _));
            onExit { self.see(cx, &[t4.serial]); match self.act(cx, (4, 4), None) { 0 => transitionTo(S1), _ => {} } }
            onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 5), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart45 for Puppet {
        onSignal(BELL.at(1)) { self.act(cx, (0, 0), None); }
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(0, _)) => deepHistory(S2);
        defer(_);
        initial S5;
        state S1 {
            defer(Note(1, _));
            onEntry { self.act(cx, (1, 1), None); }
            initial S2;
            state S2 {
                ignore(Note(2, serial) if serial.is_multiple_of(2));
                onExit { self.act(cx, (2, 1), None); }
                onCondition(cx.is_in(self.peer(cx), Chart45::S2)) { self.act(cx, (2, 2), None); }
                initial S3;
                state S3 {
                    onEntry { self.act(cx, (3, 0), None); }
                    onMessage(Note(1, serial) if self.mind.mood == 1) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
                    onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { self.act(cx, (3, 2), None); }
                }
            }
            state S4 {
                onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.act(cx, (4, 0), Some(serial)); }
                onEntry { match self.act(cx, (4, 1), None) { 0 => transitionTo(S5), _ => {} } }
            }
        }
        state S5 {
            onExit { self.act(cx, (5, 0), None); }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    part Inside {
            initial S2;
            state S2 {
                onSignal(BELL.at(0)) { self.act(cx, (2, 0), None); }
                onTimeout(self.delay(cx, (2, 1))) { self.act(cx, (2, 1), None); }
                onCondition(cx.world().level == 2) { self.act(cx, (2, 2), None); }
                onEntry { self.act(cx, (2, 3), None); }
                onDone { self.act(cx, (2, 4), None); }
                initial S3(self.token());
                done S3(t3: Token) {
                    ignore(Note(1, _));
                    onMessage(Note(0, serial) if self.mind.mood == 0) { self.see(cx, &[t3.serial]); self.act(cx, (3, 1), Some(serial)); }
                }
            }
            state S4 {
                let t4: Token = self.token();
                ignore(Note(0, _));
                onMessage(Note(2, serial)) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 1), Some(serial)) { 0 => transitionTo(reenter(S4)), _ => {} } }
                onCondition(cx.is_in(self.peer(cx), Chart46::S1S4)) { self.see(cx, &[t4.serial]); self.act(cx, (4, 2), None); }
                onEntry { self.see(cx, &[t4.serial]); self.act(cx, (4, 3), None); }
                onTimeout(0.75) { self.see(cx, &[t4.serial]); match self.act(cx, (4, 4), None) { 0 => transitionTo(reenter(S3(move t4))), _ => {} } }
                onSignal(BELL.at(1)) { self.see(cx, &[t4.serial]); self.act(cx, (4, 5), None); }
            }
    }
    #[allow(warnings)]
    chart Chart46 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        ignore(_);
        initial S1;
        state S1 = Inside {
            onTimeout(self.delay(cx, (1, 0))) => S1.S4;
            onMessage(Note(0, serial) if self.mind.mood == 1) { match self.act(cx, (1, 1), Some(serial)) { 0 => transitionTo(S1.S4), _ => {} } }
            onExit { self.act(cx, (1, 2), None); }
            every(0.5) { match self.act(cx, (1, 3), None) { 0 => transitionTo(deepHistory(S5(self.token()))), _ => {} } }
            defer(Note(2, _));
        }
        state S5(t5: Token) {
            onEntry { self.see(cx, &[t5.serial]); self.act(cx, (5, 0), None); }
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { self.see(cx, &[t5.serial]); self.act(cx, (5, 1), None); }
            onMessage(Note(0, serial)) { self.see(cx, &[t5.serial]); self.act(cx, (5, 2), Some(serial)); }
            onDone { self.see(cx, &[t5.serial]); match self.act(cx, (5, 3), None) { 0 => transitionTo(reenter(S1.S2)), 1 => transitionTo(S1.S2), _ => {} } }
            initial S6;
            done S6 {
                onExit { self.see(cx, &[t5.serial]); self.act(cx, (6, 0), None); }
                onExit { self.see(cx, &[t5.serial]); self.act(cx, (6, 1), None); }
                onEntry { self.see(cx, &[t5.serial]); self.act(cx, (6, 2), None); }
                onMessage(Note(1, _)) => reenter(S1.S4);
            }
        }
    }
}

#[cfg(debug_assertions)] statechart! {
    #[allow(warnings)]
    chart Chart47 for Puppet {
        onCompletion { self.act(cx, (0, 0), None); }
        ignore(_);
        initial S1;
        state S1 {
            onCondition(isIn(S1)) { self.act(cx, (1, 0), None); }
            onEntry { self.act(cx, (1, 1), None); }
        }
        state S2 {
            onEntry { self.act(cx, (2, 0), None); }
            onTimeout(0.5) => reenter(S4);
            initial S3;
            state S3 {
            }
        }
        state S4 {
            onEntry { self.act(cx, (4, 0), None); }
            onEntry { self.act(cx, (4, 1), None); }
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { match self.act(cx, (4, 2), None) { 0 => transitionTo(S2), 1 => transitionTo(S2), _ => {} } }
            onTimeout(0.625) { match self.act(cx, (4, 3), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S2), _ => {} } }
        }
    }
}

pub const NUMBERS: std::ops::Range<u64> = 0..48;

const COMPILED: &[Compiled] = &[
    Compiled::for_both_hosts::<Chart0>(0),
    Compiled::for_both_hosts::<Chart1>(1),
    Compiled::for_models::<Chart2>(2),
    Compiled::for_models::<Chart3>(3),
    Compiled::for_both_hosts::<Chart4>(4),
    Compiled::for_models::<Chart5>(5),
    Compiled::for_models::<Chart6>(6),
    Compiled::for_models::<Chart7>(7),
    Compiled::for_models::<Chart8>(8),
    Compiled::for_models::<Chart9>(9),
    Compiled::for_models::<Chart10>(10),
    Compiled::for_both_hosts::<Chart11>(11),
    Compiled::for_models::<Chart12>(12),
    Compiled::for_models::<Chart13>(13),
    Compiled::for_both_hosts::<Chart14>(14),
    Compiled::for_both_hosts::<Chart15>(15),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart16>(16),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart17>(17),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart18>(18),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart19>(19),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart20>(20),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart21>(21),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart22>(22),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart23>(23),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart24>(24),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart25>(25),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart26>(26),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart27>(27),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart28>(28),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart29>(29),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart30>(30),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart31>(31),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart32>(32),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart33>(33),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart34>(34),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart35>(35),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart36>(36),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart37>(37),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart38>(38),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart39>(39),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart40>(40),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart41>(41),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart42>(42),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart43>(43),
    #[cfg(debug_assertions)] Compiled::for_models::<Chart44>(44),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart45>(45),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart46>(46),
    #[cfg(debug_assertions)] Compiled::for_both_hosts::<Chart47>(47),
];
