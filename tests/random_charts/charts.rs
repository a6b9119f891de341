// Generated; see main.rs for how.

statechart! {
    #[allow(warnings)]
    chart Chart0 for Puppet {
        initial S13;
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(1, _)) => S9;
        defer(_);
        state S1 {
            onTimeout(self.delay(cx, (1, 0))) { self.act(cx, (1, 0), None); }
            onExit { self.act(cx, (1, 1), None); }
            onCondition(cx.world().level == self.mind.mood) { self.act(cx, (1, 2), None); }
            onSignal(BELL.at(1)) { match self.act(cx, (1, 3), None) { 0 => transitionTo(S10), 1 => transitionTo(S3), _ => {} } }
            defer(Note(0, serial) if serial.is_multiple_of(2));
            every(self.period(cx, (1, 5))) { match self.act(cx, (1, 5), None) { 0 => transitionTo(S2), _ => {} } }
            onEntry { self.act(cx, (1, 6), None); }
        }
        parallel S2 {
            onSignal(BELL.at(0)) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S8), 1 => transitionTo(S4), _ => {} } }
            onTimeout(self.delay(cx, (2, 1))) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S9), _ => {} } }
            onEntry { self.act(cx, (2, 2), None); }
            onEntry { self.act(cx, (2, 3), None); }
            defer(Note(0, _));
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 0)) { match self.act(cx, (2, 5), None) { 0 => transitionTo(history(S3)), _ => {} } }
            parallel S3 {
                onSignal(BELL.at(self.bell(cx, (3, 0)))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S5)), _ => {} } }
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 0)) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S2), _ => {} } }
                ignore(Note(0, _) if self.mind.mood == 1);
                defer(Note(1, _));
                onExit { self.act(cx, (3, 4), None); }
                #[resume] onTimeout(0.625) { match self.act(cx, (3, 5), None) { 0 => transitionTo(S12), 1 => transitionTo(S4), _ => {} } }
                state S4 {
                    #[resume] onTimeout(self.delay(cx, (4, 0))) { match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                    onEntry { self.act(cx, (4, 1), None); }
                    onSignal(BELL.at(self.bell(cx, (4, 2)))) { match self.act(cx, (4, 2), None) { 0 => transitionTo(S13), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (4, 3)))) { match self.act(cx, (4, 3), None) { 0 => transitionTo(S13), 1 => transitionTo(S1), _ => {} } }
                }
                state S5 {
                    #[resume] onTimeout(0.5) { match self.act(cx, (5, 0), None) { 0 => transitionTo(S12), _ => {} } }
                    onMessage(Note(2, _)) => S12;
                    ignore(Note(2, _) if isIn(S7));
                    onExit { self.act(cx, (5, 3), None); }
                }
            }
            state S6 {
                initial S9;
                onEntry { self.act(cx, (6, 0), None); }
                onTimeout(0.5) { match self.act(cx, (6, 1), None) { 0 => transitionTo(S7), _ => {} } }
                onSignal(BELL.at(1)) { match self.act(cx, (6, 2), None) { 0 => transitionTo(S7), _ => {} } }
                state S7 {
                    initial S8;
                    onMessage(Note(0, _)) => S6;
                    onMessage(Note(2, serial)) { match self.act(cx, (7, 1), Some(serial)) { 0 => transitionTo(S10), 1 => transitionTo(S8), _ => {} } }
                    every(self.period(cx, (7, 2))) { match self.act(cx, (7, 2), None) { 0 => transitionTo(S8), 1 => transitionTo(S10), _ => {} } }
                    onExit { self.act(cx, (7, 3), None); }
                    onTimeout(self.delay(cx, (7, 4))) { match self.act(cx, (7, 4), None) { 0 => transitionTo(S2), _ => {} } }
                    state S8 {
                        onSignal(BELL.at(self.bell(cx, (8, 0)))) { match self.act(cx, (8, 0), None) { 0 => transitionTo(reenter(S7)), 1 => transitionTo(S1), _ => {} } }
                        onTimeout(self.delay(cx, (8, 1))) { self.act(cx, (8, 1), None); }
                        every(0.375) { match self.act(cx, (8, 2), None) { 0 => transitionTo(S12), 1 => transitionTo(S12), _ => {} } }
                        onEntry { self.act(cx, (8, 3), None); }
                        defer(Note(2, _));
                    }
                }
                state S9 {
                    initial S10;
                    every(self.period(cx, (9, 0))) { match self.act(cx, (9, 0), None) { 0 => transitionTo(reenter(S7)), 1 => transitionTo(reenter(S7)), _ => {} } }
                    onEntry { self.act(cx, (9, 1), None); }
                    onMessage(Note(2, serial) if serial.is_multiple_of(2)) => history(S7);
                    onCondition(cx.is_in(self.peer(cx), Chart0::S6)) { match self.act(cx, (9, 3), None) { 0 => transitionTo(S7), 1 => transitionTo(S10), _ => {} } }
                    state S10 {
                        onEntry { self.act(cx, (10, 0), None); }
                        onTimeout(self.delay(cx, (10, 1))) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S12), 1 => transitionTo(reenter(S10)), _ => {} } }
                        every(self.period(cx, (10, 2))) { match self.act(cx, (10, 2), None) { 0 => transitionTo(reenter(S10)), 1 => transitionTo(reenter(S6)), _ => {} } }
                        onExit { self.act(cx, (10, 3), None); }
                    }
                }
            }
            state S11 {
                onSignal(BELL.at(1)) { self.act(cx, (11, 0), None); }
                onMessage(Note(2, _)) => S1;
                onTimeout(self.delay(cx, (11, 2))) { match self.act(cx, (11, 2), None) { 0 => transitionTo(S12), _ => {} } }
                onEntry { self.act(cx, (11, 3), None); }
                onCondition(isIn(S11)) { match self.act(cx, (11, 4), None) { 0 => transitionTo(S1), _ => {} } }
                onExit { self.act(cx, (11, 5), None); }
            }
        }
        state S12 {
            onEntry { self.act(cx, (12, 0), None); }
            onExit { self.act(cx, (12, 1), None); }
            onCondition(self.mind.mood == 2) { match self.act(cx, (12, 2), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
        }
        state S13 {
            onTimeout(1.0) => S10;
            onEntry { self.act(cx, (13, 1), None); }
            onSignal(BELL.at(0)) => S9;
            every(self.period(cx, (13, 3))) { self.act(cx, (13, 3), None); }
            onEntry { self.act(cx, (13, 4), None); }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart1 for Puppet {
        initial S1;
        ignore(Note(2, _));
        defer(_);
        state S1 {
            initial S2;
            onMessage(Note(_, serial)) { match self.act(cx, (1, 0), Some(serial)) { 0 => transitionTo(deepHistory(S6)), _ => {} } }
            onCondition(cx.is_in(self.peer(cx), Chart1::S7)) { match self.act(cx, (1, 1), None) { 0 => transitionTo(deepHistory(S6)), _ => {} } }
            onEntry { self.act(cx, (1, 2), None); }
            state S2 {
                initial S3;
                every(self.period(cx, (2, 0))) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S5), _ => {} } }
                onMessage(Note(2, serial)) { match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(deepHistory(S4)), 1 => transitionTo(S7), _ => {} } }
                onEntry { self.act(cx, (2, 2), None); }
                state S3 {
                    onMessage(Note(0, _)) => reenter(S3);
                    defer(Note(2, _));
                    onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 1) { match self.act(cx, (3, 2), None) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(reenter(S7)), _ => {} } }
                }
            }
            state S4 {
                initial S6;
                onMessage(Note(2, serial) if serial.is_multiple_of(2)) => S6;
                every(0.5) { self.act(cx, (4, 1), None); }
                onMessage(Note(_, serial)) { match self.act(cx, (4, 2), Some(serial)) { 0 => transitionTo(S8), 1 => transitionTo(S10), _ => {} } }
                state S5 {
                    onMessage(Note(0, _)) => S6;
                    onMessage(Note(0, serial) if serial.is_multiple_of(2)) { match self.act(cx, (5, 1), Some(serial)) { 0 => transitionTo(S6), _ => {} } }
                    onCondition(cx.world().level == self.mind.mood) => deepHistory(S6);
                    onEntry { self.act(cx, (5, 3), None); }
                    onSignal(BELL.at(1)) { match self.act(cx, (5, 4), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S10)), _ => {} } }
                }
                state S6 {
                    initial S7;
                    onEntry { match self.act(cx, (6, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
                    onMessage(Note(0, serial)) { match self.act(cx, (6, 1), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
                    state S7 {
                        onMessage(Note(1, serial)) { self.act(cx, (7, 0), Some(serial)); }
                        onEntry { self.act(cx, (7, 1), None); }
                        onMessage(Note(1, serial) if self.mind.mood == 1) { self.act(cx, (7, 2), Some(serial)); }
                    }
                }
            }
        }
        state S8 {
            initial S9;
            every(1.0) => S7;
            ignore(Note(0, _));
            onMessage(Note(2, serial)) { match self.act(cx, (8, 2), Some(serial)) { 0 => transitionTo(S7), 1 => transitionTo(history(S4)), _ => {} } }
            onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) { self.act(cx, (8, 3), None); }
            onEntry { match self.act(cx, (8, 4), None) { 0 => transitionTo(history(S2)), _ => {} } }
            state S9 {
                onSignal(BELL.at(self.bell(cx, (9, 0)))) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S7), 1 => transitionTo(reenter(S9)), _ => {} } }
                onCondition(isIn(S9)) { match self.act(cx, (9, 1), None) { 0 => transitionTo(deepHistory(S6)), 1 => transitionTo(reenter(S8)), _ => {} } }
                onMessage(Note(_, serial)) { self.act(cx, (9, 2), Some(serial)); }
            }
            state S10 {
                onMessage(Note(0, _)) => history(S1);
                onSignal(BELL.at(1)) { self.act(cx, (10, 1), None); }
                onEntry { self.act(cx, (10, 2), None); }
                onEntry { self.act(cx, (10, 3), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart2 for Puppet {
        initial S6;
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        state S1 {
            every(0.875) { self.act(cx, (1, 0), None); }
            onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S4), 1 => transitionTo(history(S2)), _ => {} } }
            onExit { self.act(cx, (1, 2), None); }
        }
        state S2 {
            initial S3;
            onTimeout(self.delay(cx, (2, 0))) => S7;
            onExit { self.act(cx, (2, 1), None); }
            state S3 {
                initial S4;
                every(self.period(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
                #[resume] onTimeout(self.delay(cx, (3, 1))) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S7), _ => {} } }
                onCondition(cx.count(Chart2::S6) % 2 == 1) { self.act(cx, (3, 2), None); }
                onEntry { self.act(cx, (3, 3), None); }
                onExit { self.act(cx, (3, 4), None); }
                state S4 {
                    every(1.0) { match self.act(cx, (4, 0), None) { 0 => transitionTo(S5), _ => {} } }
                    onEntry { self.act(cx, (4, 1), None); }
                    onExit { match self.act(cx, (4, 2), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                    onCondition(cx.world().level == 2) { match self.act(cx, (4, 3), None) { 0 => transitionTo(S1), _ => {} } }
                }
            }
            state S5 {
                #[resume] onTimeout(self.delay(cx, (5, 0))) { match self.act(cx, (5, 0), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
                onExit { match self.act(cx, (5, 1), None) { 0 => transitionTo(S2), _ => {} } }
                every(0.375) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S4), _ => {} } }
            }
        }
        state S6 {
            initial S7;
            onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) { match self.act(cx, (6, 0), None) { 0 => transitionTo(S7), _ => {} } }
            onEntry { self.act(cx, (6, 1), None); }
            onEntry { match self.act(cx, (6, 2), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
            onTimeout(self.delay(cx, (6, 3))) => S5;
            state S7 {
                every(self.period(cx, (7, 0))) { match self.act(cx, (7, 0), None) { 0 => transitionTo(S2), _ => {} } }
                onEntry { self.act(cx, (7, 1), None); }
                onTimeout(0.625) { self.act(cx, (7, 2), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart3 for Puppet {
        initial S1;
        onMessage(Note(0, serial) if isIn(S1)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(S1), _ => {} } }
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        state S1 {
            defer(Note(0, _) if self.mind.mood == 0);
            onEntry { self.act(cx, (1, 1), None); }
            onMessage(Note(0, serial) if isIn(S3)) { match self.act(cx, (1, 2), Some(serial)) { 0 => transitionTo(reenter(S3)), _ => {} } }
        }
        state S2 {
            initial S3;
            onEntry { self.act(cx, (2, 0), None); }
            state S3 {
                onEntry { self.act(cx, (3, 0), None); }
                onMessage(Note(1, serial) if isIn(S3)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(reenter(S1)), _ => {} } }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart4 for Puppet {
        initial S7;
        onSignal(BELL.at(self.bell(cx, (0, 0)))) => S7;
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(0, serial) if serial.is_multiple_of(2)) { self.act(cx, (0, 2), Some(serial)); }
        onMessage(Note(1, _)) => S9;
        defer(_);
        parallel S1 {
            onTimeout(self.delay(cx, (1, 0))) => reenter(S5);
            onExit { match self.act(cx, (1, 1), None) { 0 => transitionTo(S4), _ => {} } }
            onMessage(Note(0, _)) => S2;
            parallel S2 {
                onEntry { self.act(cx, (2, 0), None); }
                onMessage(Note(1, serial) if isIn(S5)) { match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
                onEntry { match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                onTimeout(0.5) => reenter(S9);
                every(self.period(cx, (2, 4))) { match self.act(cx, (2, 4), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                ignore(Note(2, _) if isIn(S3));
                onSignal(BELL.at(1)) => S3;
                state S3 {
                    onSignal(BELL.at(1)) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S8)), 1 => transitionTo(S8), _ => {} } }
                    every(self.period(cx, (3, 1))) { self.act(cx, (3, 1), None); }
                    onMessage(Note(1, serial) if serial.is_multiple_of(2)) => reenter(S10);
                    onEntry { self.act(cx, (3, 3), None); }
                    onEntry { self.act(cx, (3, 4), None); }
                }
                state S4 {
                    onTimeout(self.delay(cx, (4, 0))) { match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S8), _ => {} } }
                    onEntry { self.act(cx, (4, 1), None); }
                }
                state S5 {
                    onMessage(Note(1, serial) if serial.is_multiple_of(2)) { match self.act(cx, (5, 0), Some(serial)) { 0 => transitionTo(S8), 1 => transitionTo(S10), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (5, 1)))) { match self.act(cx, (5, 1), None) { 0 => transitionTo(reenter(S9)), 1 => transitionTo(reenter(S5)), _ => {} } }
                    onExit { match self.act(cx, (5, 2), None) { 0 => transitionTo(S8), _ => {} } }
                    every(0.875) { self.act(cx, (5, 3), None); }
                }
            }
            state S6 {
                onMessage(Note(0, serial)) { match self.act(cx, (6, 0), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
                onExit { self.act(cx, (6, 1), None); }
                onEntry { self.act(cx, (6, 2), None); }
                onTimeout(0.125) { match self.act(cx, (6, 3), None) { 0 => transitionTo(S8), 1 => transitionTo(S9), _ => {} } }
                onCondition(cx.count(Chart4::S3) % 2 == 1) { match self.act(cx, (6, 4), None) { 0 => transitionTo(S10), 1 => transitionTo(S9), _ => {} } }
                every(self.period(cx, (6, 5))) { match self.act(cx, (6, 5), None) { 0 => transitionTo(S8), _ => {} } }
            }
            state S7 {
                onEntry { match self.act(cx, (7, 0), None) { 0 => transitionTo(reenter(S8)), _ => {} } }
            }
        }
        state S8 {
            initial S9;
            onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (8, 0), None) { 0 => transitionTo(reenter(S8)), _ => {} } }
            onMessage(Note(0, serial)) { match self.act(cx, (8, 1), Some(serial)) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(S10), _ => {} } }
            onExit { self.act(cx, (8, 2), None); }
            onMessage(Note(2, serial) if isIn(S4)) { match self.act(cx, (8, 3), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
            onTimeout(self.delay(cx, (8, 4))) => S1;
            state S9 {
                onMessage(Note(0, _)) => reenter(S1);
                every(1.0) { match self.act(cx, (9, 1), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
                onEntry { self.act(cx, (9, 2), None); }
                onMessage(_) => reenter(S1);
            }
        }
        final S10 {
            onEntry { match self.act(cx, (10, 0), None) { 0 => transitionTo(S6), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart5 for Puppet {
        initial S3;
        onMessage(Note(_, serial)) { self.act(cx, (0, 0), Some(serial)); }
        onCompletion { self.act(cx, (0, 1), None); }
        onSignal(BELL.at(self.bell(cx, (0, 2)))) => reenter(S2);
        ignore(_);
        state S1 {
            initial S2;
            defer(Note(1, _));
            onCondition(cx.count(Chart5::S4) % 2 == 1) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S2), 1 => transitionTo(deepHistory(S3)), _ => {} } }
            onEntry { self.act(cx, (1, 2), None); }
            onMessage(Note(1, serial)) { match self.act(cx, (1, 3), Some(serial)) { 0 => transitionTo(S4), _ => {} } }
            state S2 {
                onMessage(_) => S4;
                onEntry { match self.act(cx, (2, 1), None) { 0 => transitionTo(S3), _ => {} } }
                onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
            }
        }
        state S3 {
            initial S4;
            onMessage(_) => S1;
            onMessage(Note(2, serial)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(S2), _ => {} } }
            onEntry { self.act(cx, (3, 2), None); }
            state S4 {
                onEntry { match self.act(cx, (4, 0), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                onMessage(Note(_, serial) if serial.is_multiple_of(2)) => S2;
            }
            state S5 {
                onEntry { self.act(cx, (5, 0), None); }
                onEntry { self.act(cx, (5, 1), None); }
                onSignal(BELL.at(0)) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S4), 1 => transitionTo(S4), _ => {} } }
                defer(Note(2, serial) if serial.is_multiple_of(2));
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart6 for Puppet {
        initial S2;
        onMessage(Note(1, _) if isIn(S2)) => S1;
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        state S1 {
            initial S2;
            #[resume] onTimeout(0.25) => reenter(S4);
            onEntry { self.act(cx, (1, 1), None); }
            defer(Note(0, _));
            state S2 {
                onTimeout(0.5) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(reenter(S3)), _ => {} } }
                onEntry { self.act(cx, (2, 1), None); }
                ignore(Note(1, _));
                onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (2, 3), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (2, 4)))) { self.act(cx, (2, 4), None); }
                onMessage(Note(0, _) if isIn(S4)) => reenter(S3);
            }
        }
        state S3 {
            onEntry { self.act(cx, (3, 0), None); }
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(history(S1)), _ => {} } }
            onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (3, 2), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            onTimeout(self.delay(cx, (3, 3))) { match self.act(cx, (3, 3), None) { 0 => transitionTo(S1), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (3, 4)))) { self.act(cx, (3, 4), None); }
        }
        state S4 {
            defer(Note(0, serial) if serial.is_multiple_of(2));
            onMessage(Note(2, serial)) { self.act(cx, (4, 1), Some(serial)); }
        }
        state S5 {
            onMessage(Note(_, serial) if serial.is_multiple_of(2)) { match self.act(cx, (5, 0), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(S3), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
            onEntry { self.act(cx, (5, 2), None); }
            onMessage(Note(2, _)) => reenter(S1);
            every(self.period(cx, (5, 4))) { match self.act(cx, (5, 4), None) { 0 => transitionTo(S4), 1 => transitionTo(S1), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (5, 5), None) { 0 => transitionTo(S3), 1 => transitionTo(reenter(S3)), _ => {} } }
            every(self.period(cx, (5, 6))) => S2;
            onTimeout(self.delay(cx, (5, 7))) => deepHistory(S1);
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart7 for Puppet {
        initial S2;
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(1, serial) if serial.is_multiple_of(2)) { self.act(cx, (0, 1), Some(serial)); }
        onSignal(BELL.at(1)) { self.act(cx, (0, 2), None); }
        defer(_);
        state S1 {
            initial S2;
            onMessage(Note(1, _)) => S8;
            onSignal(BELL.at(1)) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S10), _ => {} } }
            onSignal(BELL.at(1)) { match self.act(cx, (1, 2), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S9), _ => {} } }
            onExit { self.act(cx, (1, 3), None); }
            defer(Note(0, _));
            onExit { self.act(cx, (1, 5), None); }
            onTimeout(self.delay(cx, (1, 6))) { self.act(cx, (1, 6), None); }
            state S2 {
                onExit { self.act(cx, (2, 0), None); }
                onTimeout(0.25) { match self.act(cx, (2, 1), None) { 0 => transitionTo(S7), _ => {} } }
                onEntry { self.act(cx, (2, 2), None); }
                onMessage(Note(2, serial)) { match self.act(cx, (2, 3), Some(serial)) { 0 => transitionTo(deepHistory(S8)), 1 => transitionTo(deepHistory(S6)), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (2, 4)))) { match self.act(cx, (2, 4), None) { 0 => transitionTo(S8), 1 => transitionTo(deepHistory(S3)), _ => {} } }
                onEntry { self.act(cx, (2, 5), None); }
            }
        }
        state S3 {
            initial S6;
            onMessage(Note(2, serial) if serial.is_multiple_of(2)) { match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(S10), 1 => transitionTo(reenter(S7)), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S7), 1 => transitionTo(reenter(S3)), _ => {} } }
            onEntry { self.act(cx, (3, 2), None); }
            onCondition(cx.is_in(self.peer(cx), Chart7::S9)) { match self.act(cx, (3, 3), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) { self.act(cx, (3, 4), Some(serial)); }
            onTimeout(0.5) { self.act(cx, (3, 5), None); }
            state S4 {
                initial S5;
                defer(Note(2, _));
                #[resume] onTimeout(self.delay(cx, (4, 1))) { self.act(cx, (4, 1), None); }
                onEntry { self.act(cx, (4, 2), None); }
                state S5 {
                    onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 0)) { match self.act(cx, (5, 0), None) { 0 => transitionTo(S7), _ => {} } }
                    onMessage(Note(2, serial) if self.mind.mood == 0) { match self.act(cx, (5, 1), Some(serial)) { 0 => transitionTo(history(S8)), 1 => transitionTo(S10), _ => {} } }
                    onExit { self.act(cx, (5, 2), None); }
                    onSignal(BELL.at(self.bell(cx, (5, 3)))) { self.act(cx, (5, 3), None); }
                }
            }
            state S6 {
                initial S7;
                onMessage(Note(1, _)) => deepHistory(S4);
                onSignal(BELL.at(self.bell(cx, (6, 1)))) { match self.act(cx, (6, 1), None) { 0 => transitionTo(S3), _ => {} } }
                every(self.period(cx, (6, 2))) => reenter(S3);
                state S7 {
                    onMessage(Note(0, serial)) { match self.act(cx, (7, 0), Some(serial)) { 0 => transitionTo(deepHistory(S4)), 1 => transitionTo(S9), _ => {} } }
                    #[resume] onTimeout(0.125) { match self.act(cx, (7, 1), None) { 0 => transitionTo(reenter(S8)), _ => {} } }
                    onEntry { self.act(cx, (7, 2), None); }
                    onMessage(Note(2, _) if self.mind.mood == 1) => reenter(S7);
                }
            }
            state S8 {
                initial S9;
                defer(Note(1, _));
                onTimeout(0.375) { match self.act(cx, (8, 1), None) { 0 => transitionTo(S6), 1 => transitionTo(S9), _ => {} } }
                onEntry { self.act(cx, (8, 2), None); }
                state S9 {
                    onMessage(Note(1, serial) if serial.is_multiple_of(2)) => reenter(S8);
                    onEntry { self.act(cx, (9, 1), None); }
                    every(0.125) { match self.act(cx, (9, 2), None) { 0 => transitionTo(S4), _ => {} } }
                    onEntry { self.act(cx, (9, 3), None); }
                    #[resume] onTimeout(0.375) { match self.act(cx, (9, 4), None) { 0 => transitionTo(S4), _ => {} } }
                }
            }
            state S10 {
                defer(Note(0, _));
                #[resume] onTimeout(0.25) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S5), 1 => transitionTo(S5), _ => {} } }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart8 for Puppet {
        initial S5;
        onSignal(BELL.at(self.bell(cx, (0, 0)))) { self.act(cx, (0, 0), None); }
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(1, serial) if self.mind.mood == 2) { match self.act(cx, (0, 2), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(S10), _ => {} } }
        ignore(_);
        state S1 {
            initial S2;
            onTimeout(0.125) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(S7), _ => {} } }
            onMessage(Note(0, _)) => S4;
            state S2 {
                onEntry { self.act(cx, (2, 0), None); }
                onMessage(Note(0, serial)) { match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S5), _ => {} } }
                onExit { self.act(cx, (2, 2), None); }
                onTimeout(0.5) => S4;
            }
            state S3 {
                onTimeout(0.625) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S4), 1 => transitionTo(S6), _ => {} } }
                onSignal(BELL.at(0)) => S10;
                defer(Note(0, _));
                defer(_ if self.mind.mood == 2);
            }
            final S4 {
                onEntry { self.act(cx, (4, 0), None); }
            }
        }
        parallel S5 {
            defer(Note(0, _) if self.mind.mood == 2);
            onTimeout(self.delay(cx, (5, 1))) => reenter(S8);
            ignore(Note(2, _));
            onSignal(BELL.at(self.bell(cx, (5, 3)))) { match self.act(cx, (5, 3), None) { 0 => transitionTo(S7), _ => {} } }
            onEntry { self.act(cx, (5, 4), None); }
            state S6 {
                initial S7;
                onEntry { self.act(cx, (6, 0), None); }
                onMessage(Note(_, serial) if self.mind.mood == 1) { match self.act(cx, (6, 1), Some(serial)) { 0 => transitionTo(S13), 1 => transitionTo(S8), _ => {} } }
                onTimeout(0.625) { match self.act(cx, (6, 2), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                onMessage(Note(1, serial) if isIn(S6)) { match self.act(cx, (6, 3), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
                state S7 {
                    onSignal(BELL.at(1)) { self.act(cx, (7, 0), None); }
                    onMessage(Note(0, serial) if isIn(S2)) { self.act(cx, (7, 1), Some(serial)); }
                    onExit { self.act(cx, (7, 2), None); }
                    onTimeout(0.25) { match self.act(cx, (7, 3), None) { 0 => transitionTo(S8), 1 => transitionTo(S2), _ => {} } }
                    onEntry { self.act(cx, (7, 4), None); }
                }
                state S8 {
                    defer(Note(0, _) if isIn(S2));
                    onExit { self.act(cx, (8, 1), None); }
                }
            }
            state S9 {
                initial S10;
                onTimeout(self.delay(cx, (9, 0))) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S10), 1 => transitionTo(S1), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (9, 1)))) { match self.act(cx, (9, 1), None) { 0 => transitionTo(S2), 1 => transitionTo(S5), _ => {} } }
                onMessage(Note(0, _)) => S3;
                state S10 {
                    onExit { self.act(cx, (10, 0), None); }
                    onEntry { self.act(cx, (10, 1), None); }
                    onMessage(Note(0, serial) if self.mind.mood == 0) { self.act(cx, (10, 2), Some(serial)); }
                    ignore(_);
                    onEntry { self.act(cx, (10, 4), None); }
                }
                state S11 {
                    onTimeout(self.delay(cx, (11, 0))) { match self.act(cx, (11, 0), None) { 0 => transitionTo(S9), _ => {} } }
                    onSignal(BELL.at(1)) { match self.act(cx, (11, 1), None) { 0 => transitionTo(S3), _ => {} } }
                    onEntry { self.act(cx, (11, 2), None); }
                }
            }
            state S12 {
                onEntry { self.act(cx, (12, 0), None); }
                onTimeout(self.delay(cx, (12, 1))) { match self.act(cx, (12, 1), None) { 0 => transitionTo(reenter(S12)), 1 => transitionTo(S13), _ => {} } }
            }
        }
        state S13 {
            onTimeout(self.delay(cx, (13, 0))) { match self.act(cx, (13, 0), None) { 0 => transitionTo(S1), _ => {} } }
            onMessage(Note(2, _)) => reenter(S12);
            onEntry { self.act(cx, (13, 2), None); }
            onMessage(Note(1, serial) if isIn(S12)) { self.act(cx, (13, 3), Some(serial)); }
            onExit { self.act(cx, (13, 4), None); }
            onSignal(BELL.at(self.bell(cx, (13, 5)))) { match self.act(cx, (13, 5), None) { 0 => transitionTo(S3), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart9 for Puppet {
        initial S10;
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(2, serial)) { match self.act(cx, (0, 1), Some(serial)) { 0 => transitionTo(history(S12)), 1 => transitionTo(S7), _ => {} } }
        ignore(_);
        state S1 {
            initial S5;
            defer(Note(0, serial) if serial.is_multiple_of(2));
            onCondition(isIn(S12)) { self.act(cx, (1, 1), None); }
            onTimeout(self.delay(cx, (1, 2))) => reenter(S11);
            ignore(Note(_, serial) if serial.is_multiple_of(2));
            state S2 {
                initial S3;
                every(0.5) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S4), _ => {} } }
                onEntry { match self.act(cx, (2, 1), None) { 0 => transitionTo(S1), _ => {} } }
                onMessage(Note(0, _)) => reenter(S3);
                onTimeout(0.375) { match self.act(cx, (2, 3), None) { 0 => transitionTo(S4), 1 => transitionTo(reenter(S2)), _ => {} } }
                onMessage(Note(_, serial)) { match self.act(cx, (2, 4), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(S10), _ => {} } }
                onSignal(BELL.at(0)) { match self.act(cx, (2, 5), None) { 0 => transitionTo(S4), _ => {} } }
                state S3 {
                    onEntry { self.act(cx, (3, 0), None); }
                    onTimeout(0.875) { self.act(cx, (3, 1), None); }
                    onSignal(BELL.at(self.bell(cx, (3, 2)))) { match self.act(cx, (3, 2), None) { 0 => transitionTo(S4), _ => {} } }
                }
                final S4 {
                }
            }
            state S5 {
                onMessage(Note(0, _)) => S3;
                onEntry { self.act(cx, (5, 1), None); }
                onSignal(BELL.at(self.bell(cx, (5, 2)))) { match self.act(cx, (5, 2), None) { 0 => transitionTo(deepHistory(S6)), _ => {} } }
            }
        }
        state S6 {
            initial S9;
            onSignal(BELL.at(self.bell(cx, (6, 0)))) { match self.act(cx, (6, 0), None) { 0 => transitionTo(deepHistory(S10)), _ => {} } }
            onEntry { self.act(cx, (6, 1), None); }
            onTimeout(self.delay(cx, (6, 2))) { match self.act(cx, (6, 2), None) { 0 => transitionTo(deepHistory(S10)), 1 => transitionTo(reenter(S3)), _ => {} } }
            onMessage(Note(1, _)) => reenter(S13);
            state S7 {
                initial S8;
                onEntry { match self.act(cx, (7, 0), None) { 0 => transitionTo(S6), _ => {} } }
                onMessage(_) => reenter(S9);
                onCondition(cx.world().level == self.mind.mood) { self.act(cx, (7, 2), None); }
                #[resume] onTimeout(0.625) { self.act(cx, (7, 3), None); }
                onSignal(BELL.at(self.bell(cx, (7, 4)))) { match self.act(cx, (7, 4), None) { 0 => transitionTo(S6), 1 => transitionTo(S6), _ => {} } }
                state S8 {
                    onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 1) => reenter(S5);
                    onMessage(Note(_, serial)) { match self.act(cx, (8, 1), Some(serial)) { 0 => transitionTo(S6), _ => {} } }
                    #[resume] onTimeout(0.125) { self.act(cx, (8, 2), None); }
                }
            }
            state S9 {
                onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S11), 1 => transitionTo(S7), _ => {} } }
            }
        }
        state S10 {
            initial S11;
            onSignal(BELL.at(0)) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S6), 1 => transitionTo(S7), _ => {} } }
            onCondition(self.mind.mood == 0) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S7), _ => {} } }
            onMessage(Note(0, serial) if self.mind.mood == 0) { match self.act(cx, (10, 2), Some(serial)) { 0 => transitionTo(S13), 1 => transitionTo(deepHistory(S12)), _ => {} } }
            onEntry { self.act(cx, (10, 3), None); }
            state S11 {
                onMessage(Note(1, serial)) { match self.act(cx, (11, 0), Some(serial)) { 0 => transitionTo(S12), 1 => transitionTo(S5), _ => {} } }
                onMessage(Note(0, serial) if self.mind.mood == 0) { self.act(cx, (11, 1), Some(serial)); }
                onEntry { match self.act(cx, (11, 2), None) { 0 => transitionTo(reenter(S10)), _ => {} } }
                #[resume] onTimeout(0.625) { match self.act(cx, (11, 3), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
                onEntry { self.act(cx, (11, 4), None); }
            }
        }
        state S12 {
            initial S13;
            #[resume] onTimeout(self.delay(cx, (12, 0))) { match self.act(cx, (12, 0), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
            onEntry { self.act(cx, (12, 1), None); }
            onMessage(Note(_, serial)) { self.act(cx, (12, 2), Some(serial)); }
            state S13 {
                onSignal(BELL.at(self.bell(cx, (13, 0)))) { match self.act(cx, (13, 0), None) { 0 => transitionTo(S2), 1 => transitionTo(history(S6)), _ => {} } }
                onMessage(Note(0, serial)) { match self.act(cx, (13, 1), Some(serial)) { 0 => transitionTo(S9), _ => {} } }
                onTimeout(self.delay(cx, (13, 2))) => S8;
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart10 for Puppet {
        initial S1;
        onMessage(Note(1, _)) => history(S6);
        onSignal(BELL.at(0)) => S3;
        defer(_);
        state S1 {
            initial S6;
            onEntry { self.act(cx, (1, 0), None); }
            #[resume] onTimeout(0.25) { match self.act(cx, (1, 1), None) { 0 => transitionTo(history(S2)), 1 => transitionTo(S6), _ => {} } }
            onSignal(BELL.at(0)) { match self.act(cx, (1, 2), None) { 0 => transitionTo(S3), 1 => transitionTo(deepHistory(S2)), _ => {} } }
            state S2 {
                initial S3;
                onExit { self.act(cx, (2, 0), None); }
                onMessage(Note(0, serial)) { match self.act(cx, (2, 1), Some(serial)) { 0 => transitionTo(S8), 1 => transitionTo(S4), _ => {} } }
                onEntry { self.act(cx, (2, 2), None); }
                state S3 {
                    onCondition(cx.world().level == 2) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S13), _ => {} } }
                    #[resume] onTimeout(self.delay(cx, (3, 1))) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S1), 1 => transitionTo(S4), _ => {} } }
                }
                state S4 {
                    initial S5;
                    #[resume] onTimeout(self.delay(cx, (4, 0))) { self.act(cx, (4, 0), None); }
                    onEntry { self.act(cx, (4, 1), None); }
                    onExit { self.act(cx, (4, 2), None); }
                    onSignal(BELL.at(1)) { match self.act(cx, (4, 3), None) { 0 => transitionTo(deepHistory(S6)), 1 => transitionTo(S1), _ => {} } }
                    state S5 {
                        onMessage(Note(_, serial) if serial.is_multiple_of(2)) { self.act(cx, (5, 0), Some(serial)); }
                        onSignal(BELL.at(1)) { match self.act(cx, (5, 1), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
                        onCondition(self.mind.mood == 2) { self.act(cx, (5, 2), None); }
                        onExit { self.act(cx, (5, 3), None); }
                        onEntry { self.act(cx, (5, 4), None); }
                    }
                }
            }
            state S6 {
                initial S9;
                ignore(Note(2, _));
                onMessage(Note(_, serial) if isIn(S12)) { match self.act(cx, (6, 1), Some(serial)) { 0 => transitionTo(S10), 1 => transitionTo(S7), _ => {} } }
                onSignal(BELL.at(0)) => S3;
                every(0.5) => reenter(S10);
                state S7 {
                    initial S8;
                    #[resume] onTimeout(self.delay(cx, (7, 0))) { match self.act(cx, (7, 0), None) { 0 => transitionTo(S11), 1 => transitionTo(S6), _ => {} } }
                    onEntry { self.act(cx, (7, 1), None); }
                    onMessage(Note(0, serial) if isIn(S13)) { match self.act(cx, (7, 2), Some(serial)) { 0 => transitionTo(S8), _ => {} } }
                    state S8 {
                        #[resume] onTimeout(0.625) { match self.act(cx, (8, 0), None) { 0 => transitionTo(history(S2)), 1 => transitionTo(S11), _ => {} } }
                        onCondition(cx.count(Chart10::S5) % 2 == 1) { match self.act(cx, (8, 1), None) { 0 => transitionTo(deepHistory(S12)), 1 => transitionTo(reenter(S8)), _ => {} } }
                        defer(Note(1, _));
                        onEntry { self.act(cx, (8, 3), None); }
                        onMessage(Note(2, serial) if serial.is_multiple_of(2)) { self.act(cx, (8, 4), Some(serial)); }
                    }
                }
                state S9 {
                    #[resume] onTimeout(0.375) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S3), 1 => transitionTo(deepHistory(S2)), _ => {} } }
                    onMessage(Note(1, _)) => S12;
                    onSignal(BELL.at(0)) { match self.act(cx, (9, 2), None) { 0 => transitionTo(S7), 1 => transitionTo(S2), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (9, 3)))) { match self.act(cx, (9, 3), None) { 0 => transitionTo(S4), _ => {} } }
                    onEntry { self.act(cx, (9, 4), None); }
                    every(0.375) { match self.act(cx, (9, 5), None) { 0 => transitionTo(deepHistory(S7)), _ => {} } }
                    onExit { self.act(cx, (9, 6), None); }
                    defer(Note(2, _));
                }
            }
            state S10 {
                #[resume] onTimeout(self.delay(cx, (10, 0))) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S6), _ => {} } }
                onEntry { self.act(cx, (10, 1), None); }
                onExit { self.act(cx, (10, 2), None); }
                onSignal(BELL.at(self.bell(cx, (10, 3)))) { match self.act(cx, (10, 3), None) { 0 => transitionTo(S8), 1 => transitionTo(reenter(S6)), _ => {} } }
            }
        }
        final S11 {
        }
        state S12 {
            initial S13;
            defer(Note(1, _));
            onExit { self.act(cx, (12, 1), None); }
            onExit { self.act(cx, (12, 2), None); }
            onMessage(Note(2, _) if self.mind.mood == 0) => history(S6);
            onSignal(BELL.at(0)) { match self.act(cx, (12, 4), None) { 0 => transitionTo(deepHistory(S1)), _ => {} } }
            state S13 {
                onSignal(BELL.at(1)) { match self.act(cx, (13, 0), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                #[resume] onTimeout(0.75) => reenter(S9);
                onMessage(Note(2, serial) if self.mind.mood == 0) { match self.act(cx, (13, 2), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(S5), _ => {} } }
                onEntry { self.act(cx, (13, 3), None); }
                onMessage(Note(0, serial) if serial.is_multiple_of(2)) { self.act(cx, (13, 4), Some(serial)); }
                every(self.period(cx, (13, 5))) => reenter(S2);
                onSignal(BELL.at(self.bell(cx, (13, 6)))) { match self.act(cx, (13, 6), None) { 0 => transitionTo(deepHistory(S2)), _ => {} } }
                onExit { self.act(cx, (13, 7), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart11 for Puppet {
        initial S3;
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        state S1 {
            initial S2;
            every(self.period(cx, (1, 0))) { self.act(cx, (1, 0), None); }
            onMessage(Note(2, serial)) { match self.act(cx, (1, 1), Some(serial)) { 0 => transitionTo(reenter(S1)), _ => {} } }
            onTimeout(0.25) { match self.act(cx, (1, 2), None) { 0 => transitionTo(S3), _ => {} } }
            state S2 {
                onTimeout(self.delay(cx, (2, 0))) => S3;
                onMessage(Note(1, serial)) { self.act(cx, (2, 1), Some(serial)); }
                onSignal(BELL.at(0)) { match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(reenter(S2)), _ => {} } }
                every(0.25) { self.act(cx, (2, 3), None); }
            }
        }
        state S3 {
            onSignal(BELL.at(self.bell(cx, (3, 0)))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
            defer(Note(2, _));
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart12 for Puppet {
        initial S1;
        ignore(Note(2, _));
        onMessage(_) => reenter(S2);
        onCompletion { self.act(cx, (0, 2), None); }
        ignore(_);
        state S1 {
            initial S2;
            defer(Note(1, _) if isIn(S1));
            state S2 {
                every(self.period(cx, (2, 0))) { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(reenter(S2)), _ => {} } }
                ignore(Note(0, _));
                onCondition(cx.world().level == 1) => S3;
                onEntry { self.act(cx, (2, 3), None); }
                onExit { self.act(cx, (2, 4), None); }
            }
        }
        final S3 {
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart13 for Puppet {
        initial S13;
        onCompletion { self.act(cx, (0, 0), None); }
        ignore(_);
        state S1 {
            initial S8;
            every(self.period(cx, (1, 0))) => reenter(S5);
            state S2 {
                initial S7;
                onTimeout(0.125) => reenter(S10);
                state S3 {
                    initial S6;
                    onTimeout(self.delay(cx, (3, 0))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                    every(0.5) { match self.act(cx, (3, 1), None) { 0 => transitionTo(S2), _ => {} } }
                    state S4 {
                        initial S5;
                        onExit { self.act(cx, (4, 0), None); }
                        onSignal(BELL.at(1)) { match self.act(cx, (4, 1), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
                        state S5 {
                            onTimeout(self.delay(cx, (5, 0))) { match self.act(cx, (5, 0), None) { 0 => transitionTo(S2), 1 => transitionTo(S3), _ => {} } }
                        }
                    }
                    state S6 {
                        onExit { self.act(cx, (6, 0), None); }
                        every(self.period(cx, (6, 1))) { match self.act(cx, (6, 1), None) { 0 => transitionTo(S4), _ => {} } }
                        onSignal(BELL.at(0)) { match self.act(cx, (6, 2), None) { 0 => transitionTo(S10), 1 => transitionTo(S10), _ => {} } }
                        onTimeout(self.delay(cx, (6, 3))) { match self.act(cx, (6, 3), None) { 0 => transitionTo(reenter(S10)), _ => {} } }
                    }
                }
                state S7 {
                    onSignal(BELL.at(self.bell(cx, (7, 0)))) { match self.act(cx, (7, 0), None) { 0 => transitionTo(S3), _ => {} } }
                    onTimeout(self.delay(cx, (7, 1))) { match self.act(cx, (7, 1), None) { 0 => transitionTo(S12), _ => {} } }
                }
            }
            state S8 {
                onTimeout(0.375) { self.act(cx, (8, 0), None); }
            }
        }
        state S9 {
            initial S12;
            onTimeout(self.delay(cx, (9, 0))) { match self.act(cx, (9, 0), None) { 0 => transitionTo(reenter(S8)), _ => {} } }
            onExit { match self.act(cx, (9, 1), None) { 0 => transitionTo(S1), _ => {} } }
            state S10 {
                initial S11;
                onTimeout(self.delay(cx, (10, 0))) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S9), 1 => transitionTo(S12), _ => {} } }
                state S11 {
                    onTimeout(0.75) { match self.act(cx, (11, 0), None) { 0 => transitionTo(reenter(S10)), 1 => transitionTo(reenter(S10)), _ => {} } }
                    onSignal(BELL.at(self.bell(cx, (11, 1)))) { self.act(cx, (11, 1), None); }
                }
            }
            state S12 {
                onExit { self.act(cx, (12, 0), None); }
                onTimeout(0.25) => S7;
                onExit { match self.act(cx, (12, 2), None) { 0 => transitionTo(S7), _ => {} } }
            }
        }
        state S13 {
            onTimeout(self.delay(cx, (13, 0))) { match self.act(cx, (13, 0), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart14 for Puppet {
        initial S13;
        onCompletion { self.act(cx, (0, 0), None); }
        defer(_);
        parallel S1 {
            onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S11), _ => {} } }
            onExit { self.act(cx, (1, 1), None); }
            onEntry { self.act(cx, (1, 2), None); }
            state S2 {
                initial S3;
                onCondition(isIn(S5)) { self.act(cx, (2, 0), None); }
                onTimeout(0.25) { self.act(cx, (2, 1), None); }
                onEntry { match self.act(cx, (2, 2), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
                state S3 {
                    onSignal(BELL.at(self.bell(cx, (3, 0)))) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S2)), 1 => transitionTo(S4), _ => {} } }
                    onCondition(cx.world().level == self.mind.mood) { self.act(cx, (3, 1), None); }
                    onExit { self.act(cx, (3, 2), None); }
                }
                state S4 {
                    initial S5;
                    onCondition(cx.world().level == self.mind.mood) => S2;
                    onTimeout(0.375) { self.act(cx, (4, 1), None); }
                    state S5 {
                        onExit { self.act(cx, (5, 0), None); }
                        onSignal(BELL.at(self.bell(cx, (5, 1)))) { self.act(cx, (5, 1), None); }
                        onTimeout(0.125) { match self.act(cx, (5, 2), None) { 0 => transitionTo(S11), 1 => transitionTo(reenter(S5)), _ => {} } }
                    }
                }
            }
            state S6 {
                initial S7;
                onExit { match self.act(cx, (6, 0), None) { 0 => transitionTo(S9), _ => {} } }
                state S7 {
                    onEntry { self.act(cx, (7, 0), None); }
                    onExit { self.act(cx, (7, 1), None); }
                    #[resume] onTimeout(self.delay(cx, (7, 2))) { match self.act(cx, (7, 2), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                }
            }
        }
        state S8 {
            initial S10;
            onSignal(BELL.at(1)) { match self.act(cx, (8, 0), None) { 0 => transitionTo(S4), _ => {} } }
            onEntry { match self.act(cx, (8, 1), None) { 0 => transitionTo(S12), _ => {} } }
            state S9 {
                onSignal(BELL.at(0)) { match self.act(cx, (9, 0), None) { 0 => transitionTo(S12), 1 => transitionTo(S10), _ => {} } }
                onTimeout(0.875) { self.act(cx, (9, 1), None); }
                onEntry { self.act(cx, (9, 2), None); }
            }
            state S10 {
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) => S2;
                onExit { self.act(cx, (10, 1), None); }
            }
        }
        state S11 {
            initial S12;
            onTimeout(self.delay(cx, (11, 0))) { match self.act(cx, (11, 0), None) { 0 => transitionTo(history(S6)), _ => {} } }
            state S12 {
            }
        }
        state S13 {
            onSignal(BELL.at(0)) { match self.act(cx, (13, 0), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
            onExit { self.act(cx, (13, 1), None); }
            onTimeout(self.delay(cx, (13, 2))) { match self.act(cx, (13, 2), None) { 0 => transitionTo(S12), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart15 for Puppet {
        initial S1;
        ignore(_ if self.mind.mood == 0);
        onCompletion { self.act(cx, (0, 1), None); }
        onMessage(Note(0, serial) if serial.is_multiple_of(2)) => reenter(S7);
        defer(_);
        parallel S1 {
            onMessage(Note(1, _)) => S8;
            onExit { self.act(cx, (1, 1), None); }
            onMessage(Note(1, serial)) { match self.act(cx, (1, 2), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(reenter(S9)), _ => {} } }
            state S2 {
                initial S3;
                onTimeout(self.delay(cx, (2, 0))) => S3;
                onEntry { self.act(cx, (2, 1), None); }
                onEntry { self.act(cx, (2, 2), None); }
                state S3 {
                    onSignal(BELL.at(0)) { match self.act(cx, (3, 0), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(reenter(S3)), _ => {} } }
                    onMessage(Note(0, serial)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S10), _ => {} } }
                    onEntry { self.act(cx, (3, 2), None); }
                    onTimeout(1.0) { self.act(cx, (3, 3), None); }
                    onMessage(Note(0, serial)) { self.act(cx, (3, 4), Some(serial)); }
                }
            }
            state S4 {
                initial S8;
                onEntry { self.act(cx, (4, 0), None); }
                onTimeout(0.375) { match self.act(cx, (4, 1), None) { 0 => transitionTo(S7), 1 => transitionTo(S1), _ => {} } }
                defer(Note(1, _));
                onMessage(Note(1, serial)) { match self.act(cx, (4, 3), Some(serial)) { 0 => transitionTo(S1), 1 => transitionTo(S1), _ => {} } }
                state S5 {
                    initial S7;
                    onTimeout(self.delay(cx, (5, 0))) { match self.act(cx, (5, 0), None) { 0 => transitionTo(reenter(S5)), 1 => transitionTo(S4), _ => {} } }
                    onMessage(Note(0, _)) => reenter(S4);
                    onEntry { self.act(cx, (5, 2), None); }
                    state S6 {
                        onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2)) { match self.act(cx, (6, 0), None) { 0 => transitionTo(reenter(S7)), _ => {} } }
                        onEntry { self.act(cx, (6, 1), None); }
                        onExit { self.act(cx, (6, 2), None); }
                        onTimeout(self.delay(cx, (6, 3))) { match self.act(cx, (6, 3), None) { 0 => transitionTo(S7), _ => {} } }
                        onMessage(Note(_, serial)) { match self.act(cx, (6, 4), Some(serial)) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(reenter(S4)), _ => {} } }
                        onExit { self.act(cx, (6, 5), None); }
                    }
                    state S7 {
                        onExit { self.act(cx, (7, 0), None); }
                        onEntry { self.act(cx, (7, 1), None); }
                        onTimeout(self.delay(cx, (7, 2))) { self.act(cx, (7, 2), None); }
                        onMessage(Note(1, serial)) { self.act(cx, (7, 3), Some(serial)); }
                    }
                }
                state S8 {
                    onSignal(BELL.at(1)) { self.act(cx, (8, 0), None); }
                    onCondition(cx.is_in(self.peer(cx), Chart15::S9)) { match self.act(cx, (8, 1), None) { 0 => transitionTo(S5), _ => {} } }
                    onMessage(Note(0, serial)) { self.act(cx, (8, 2), Some(serial)); }
                }
            }
            state S9 {
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 2)) => S10;
                defer(Note(0, _));
            }
        }
        state S10 {
            onCondition(cx.is_in(self.peer(cx), Chart15::S6)) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S8), 1 => transitionTo(S8), _ => {} } }
            onEntry { self.act(cx, (10, 1), None); }
            onMessage(Note(2, _)) => S5;
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart16 for Puppet {
        initial S3;
        onMessage(Note(1, _) if isIn(S3)) => S1;
        defer(_);
        state S1 {
            initial S2;
            every(0.25) { match self.act(cx, (1, 0), None) { 0 => transitionTo(reenter(S3)), _ => {} } }
            onTimeout(self.delay(cx, (1, 1))) => reenter(S1);
            onEntry { self.act(cx, (1, 2), None); }
            onExit { self.act(cx, (1, 3), None); }
            onMessage(Note(1, serial) if isIn(S1)) { match self.act(cx, (1, 4), Some(serial)) { 0 => transitionTo(reenter(S1)), _ => {} } }
            state S2 {
                defer(Note(0, _));
                onExit { match self.act(cx, (2, 1), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                onEntry { self.act(cx, (2, 2), None); }
                onExit { self.act(cx, (2, 3), None); }
                onMessage(Note(2, serial)) { match self.act(cx, (2, 4), Some(serial)) { 0 => transitionTo(reenter(S1)), _ => {} } }
            }
        }
        state S3 {
            onMessage(Note(0, serial) if serial.is_multiple_of(2)) { match self.act(cx, (3, 0), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(S1), _ => {} } }
            onExit { self.act(cx, (3, 1), None); }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart17 for Puppet {
        initial S2;
        onMessage(Note(1, serial)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(reenter(S6)), 1 => transitionTo(S11), _ => {} } }
        defer(Note(2, _));
        onCompletion { self.act(cx, (0, 2), None); }
        onSignal(BELL.at(1)) { match self.act(cx, (0, 3), None) { 0 => transitionTo(S1), 1 => transitionTo(S4), _ => {} } }
        ignore(_);
        state S1 {
            initial S4;
            onMessage(Note(1, serial)) { self.act(cx, (1, 0), Some(serial)); }
            onEntry { self.act(cx, (1, 1), None); }
            onSignal(BELL.at(self.bell(cx, (1, 2)))) { self.act(cx, (1, 2), None); }
            onCondition(cx.world().level == 2) => S11;
            onEntry { self.act(cx, (1, 4), None); }
            state S2 {
                initial S3;
                onEntry { self.act(cx, (2, 0), None); }
                every(self.period(cx, (2, 1))) => S4;
                state S3 {
                    onTimeout(0.75) => reenter(S8);
                    onEntry { self.act(cx, (3, 1), None); }
                    onMessage(Note(_, serial)) { match self.act(cx, (3, 2), Some(serial)) { 0 => transitionTo(S4), 1 => transitionTo(S12), _ => {} } }
                    onCondition(cx.count(Chart17::S12) % 2 == 1) { match self.act(cx, (3, 3), None) { 0 => transitionTo(reenter(S4)), 1 => transitionTo(reenter(S4)), _ => {} } }
                    every(0.375) { match self.act(cx, (3, 4), None) { 0 => transitionTo(S1), _ => {} } }
                }
            }
            state S4 {
                initial S5;
                onExit { self.act(cx, (4, 0), None); }
                onMessage(Note(2, _)) => reenter(S3);
                onMessage(Note(2, serial)) { match self.act(cx, (4, 2), Some(serial)) { 0 => transitionTo(S5), _ => {} } }
                onTimeout(self.delay(cx, (4, 3))) { self.act(cx, (4, 3), None); }
                state S5 {
                    initial S6;
                    onEntry { self.act(cx, (5, 0), None); }
                    onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S6), _ => {} } }
                    onTimeout(self.delay(cx, (5, 2))) => S8;
                    state S6 {
                        onTimeout(self.delay(cx, (6, 0))) { self.act(cx, (6, 0), None); }
                        onEntry { self.act(cx, (6, 1), None); }
                        onMessage(Note(2, serial)) { match self.act(cx, (6, 2), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(S10), _ => {} } }
                        onSignal(BELL.at(0)) => reenter(S10);
                    }
                }
                final S7 {
                    onEntry { self.act(cx, (7, 0), None); }
                }
            }
            state S8 {
                onSignal(BELL.at(1)) { self.act(cx, (8, 0), None); }
                onExit { self.act(cx, (8, 1), None); }
                onEntry { self.act(cx, (8, 2), None); }
                onMessage(Note(1, serial) if isIn(S6)) { self.act(cx, (8, 3), Some(serial)); }
                onCondition(cx.count(Chart17::S10) % 2 == 1) => history(S9);
            }
            state S9 {
                initial S10;
                every(self.period(cx, (9, 0))) { self.act(cx, (9, 0), None); }
                onMessage(Note(1, serial)) { self.act(cx, (9, 1), Some(serial)); }
                state S10 {
                    every(self.period(cx, (10, 0))) => S7;
                    onSignal(BELL.at(1)) { self.act(cx, (10, 1), None); }
                    onExit { self.act(cx, (10, 2), None); }
                    ignore(Note(0, _) if self.mind.mood == 1);
                }
            }
        }
        state S11 {
            initial S12;
            onEntry { self.act(cx, (11, 0), None); }
            onSignal(BELL.at(self.bell(cx, (11, 1)))) => S3;
            every(0.875) { self.act(cx, (11, 2), None); }
            onExit { self.act(cx, (11, 3), None); }
            state S12 {
                onEntry { self.act(cx, (12, 0), None); }
                onExit { self.act(cx, (12, 1), None); }
                onSignal(BELL.at(1)) { match self.act(cx, (12, 2), None) { 0 => transitionTo(reenter(S10)), 1 => transitionTo(S7), _ => {} } }
                onExit { self.act(cx, (12, 3), None); }
                onMessage(Note(0, serial)) { self.act(cx, (12, 4), Some(serial)); }
                defer(Note(2, _) if self.mind.mood == 2);
                onTimeout(0.25) { self.act(cx, (12, 6), None); }
            }
        }
        state S13 {
            onEntry { self.act(cx, (13, 0), None); }
            onMessage(Note(1, _)) => S7;
            onExit { self.act(cx, (13, 2), None); }
            onTimeout(0.5) { match self.act(cx, (13, 3), None) { 0 => transitionTo(S11), 1 => transitionTo(S8), _ => {} } }
            every(0.5) { match self.act(cx, (13, 4), None) { 0 => transitionTo(S1), 1 => transitionTo(S6), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart18 for Puppet {
        initial S4;
        onMessage(Note(2, serial) if serial.is_multiple_of(2)) => S7;
        onCompletion { self.act(cx, (0, 1), None); }
        defer(_);
        state S1 {
            initial S2;
            #[resume] onTimeout(0.125) => S5;
            onMessage(Note(0, serial)) { self.act(cx, (1, 1), Some(serial)); }
            onCondition(self.mind.mood == 0) { self.act(cx, (1, 2), None); }
            onExit { self.act(cx, (1, 3), None); }
            state S2 {
                onCondition(cx.count(Chart18::S4) % 2 == 1) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S3), _ => {} } }
                onEntry { self.act(cx, (2, 1), None); }
                onExit { self.act(cx, (2, 2), None); }
                onSignal(BELL.at(0)) { match self.act(cx, (2, 3), None) { 0 => transitionTo(S3), 1 => transitionTo(S7), _ => {} } }
                onMessage(Note(1, serial) if serial.is_multiple_of(2)) { match self.act(cx, (2, 4), Some(serial)) { 0 => transitionTo(reenter(S7)), 1 => transitionTo(S6), _ => {} } }
                onEntry { match self.act(cx, (2, 5), None) { 0 => transitionTo(reenter(S2)), _ => {} } }
            }
            state S3 {
                onEntry { match self.act(cx, (3, 0), None) { 0 => transitionTo(S1), _ => {} } }
                defer(Note(2, _) if isIn(S1));
            }
        }
        state S4 {
            initial S5;
            onSignal(BELL.at(self.bell(cx, (4, 0)))) { match self.act(cx, (4, 0), None) { 0 => transitionTo(S5), 1 => transitionTo(history(S1)), _ => {} } }
            onCondition(cx.count(Chart18::S6) % 2 == 1) { match self.act(cx, (4, 1), None) { 0 => transitionTo(S6), _ => {} } }
            state S5 {
                onEntry { self.act(cx, (5, 0), None); }
                onCondition(isIn(S6)) => reenter(S6);
                onExit { self.act(cx, (5, 2), None); }
                every(1.0) => S1;
            }
        }
        state S6 {
            initial S7;
            onEntry { match self.act(cx, (6, 0), None) { 0 => transitionTo(deepHistory(S1)), _ => {} } }
            onMessage(Note(2, _) if isIn(S4)) => deepHistory(S1);
            onCondition(cx.world().level == self.mind.mood) { match self.act(cx, (6, 2), None) { 0 => transitionTo(deepHistory(S1)), _ => {} } }
            onExit { self.act(cx, (6, 3), None); }
            onTimeout(0.5) { match self.act(cx, (6, 4), None) { 0 => transitionTo(reenter(S4)), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (6, 5)))) { match self.act(cx, (6, 5), None) { 0 => transitionTo(S2), 1 => transitionTo(deepHistory(S4)), _ => {} } }
            state S7 {
                onExit { match self.act(cx, (7, 0), None) { 0 => transitionTo(S4), _ => {} } }
                onSignal(BELL.at(1)) { self.act(cx, (7, 1), None); }
                every(self.period(cx, (7, 2))) => S1;
                onMessage(Note(0, serial) if serial.is_multiple_of(2)) => history(S1);
                onCondition(cx.others::<Puppet>().any(|(_, other)| other.mind.mood == 1)) { match self.act(cx, (7, 4), None) { 0 => transitionTo(deepHistory(S1)), 1 => transitionTo(reenter(S2)), _ => {} } }
                onTimeout(self.delay(cx, (7, 5))) { self.act(cx, (7, 5), None); }
                onEntry { self.act(cx, (7, 6), None); }
            }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart19 for Puppet {
        initial S2;
        onMessage(Note(_, serial) if isIn(S1)) { match self.act(cx, (0, 0), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(S1), _ => {} } }
        defer(_);
        state S1 {
            onMessage(Note(2, serial) if self.mind.mood == 0) { match self.act(cx, (1, 0), Some(serial)) { 0 => transitionTo(reenter(S3)), 1 => transitionTo(S2), _ => {} } }
            onTimeout(self.delay(cx, (1, 1))) => reenter(S2);
        }
        state S2 {
            ignore(Note(2, serial) if serial.is_multiple_of(2));
            onExit { self.act(cx, (2, 1), None); }
            onTimeout(self.delay(cx, (2, 2))) => S3;
        }
        state S3 {
            onTimeout(0.625) { match self.act(cx, (3, 0), None) { 0 => transitionTo(S1), _ => {} } }
            onMessage(Note(2, serial)) { match self.act(cx, (3, 1), Some(serial)) { 0 => transitionTo(reenter(S2)), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart20 for Puppet {
        initial S3;
        onCompletion { self.act(cx, (0, 0), None); }
        onMessage(Note(2, serial) if self.mind.mood == 2) { match self.act(cx, (0, 1), Some(serial)) { 0 => transitionTo(history(S10)), 1 => transitionTo(S10), _ => {} } }
        defer(_);
        state S1 {
            initial S4;
            onCondition(cx.count(Chart20::S5) % 2 == 1) { match self.act(cx, (1, 0), None) { 0 => transitionTo(reenter(S5)), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (1, 1)))) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S12), _ => {} } }
            state S2 {
                initial S3;
                onMessage(Note(1, _)) => S3;
                onTimeout(0.75) => S8;
                ignore(Note(0, _));
                onCondition(cx.world().level == self.mind.mood) { self.act(cx, (2, 3), None); }
                state S3 {
                    onCondition(cx.is_in(self.peer(cx), Chart20::S2)) { self.act(cx, (3, 0), None); }
                    onTimeout(1.0) { self.act(cx, (3, 1), None); }
                }
            }
            state S4 {
                initial S5;
                defer(_ if isIn(S11));
                onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) => S9;
                defer(_);
                onTimeout(self.delay(cx, (4, 3))) => S10;
                onSignal(BELL.at(1)) { match self.act(cx, (4, 4), None) { 0 => transitionTo(S6), _ => {} } }
                state S5 {
                    onTimeout(0.875) { self.act(cx, (5, 0), None); }
                    onMessage(Note(2, serial) if isIn(S10)) { self.act(cx, (5, 1), Some(serial)); }
                    every(0.375) => S6;
                    onCondition(self.mind.mood == 0) { match self.act(cx, (5, 3), None) { 0 => transitionTo(reenter(S9)), _ => {} } }
                    defer(Note(0, _));
                }
            }
            state S6 {
                initial S7;
                onSignal(BELL.at(self.bell(cx, (6, 0)))) { self.act(cx, (6, 0), None); }
                onMessage(Note(1, serial) if self.mind.mood == 0) { self.act(cx, (6, 1), Some(serial)); }
                #[resume] onTimeout(self.delay(cx, (6, 2))) { self.act(cx, (6, 2), None); }
                state S7 {
                    initial S8;
                    every(0.375) { match self.act(cx, (7, 0), None) { 0 => transitionTo(S12), 1 => transitionTo(reenter(S3)), _ => {} } }
                    ignore(Note(0, _));
                    defer(Note(2, _));
                    state S8 {
                        every(0.75) => S5;
                        #[resume] onTimeout(self.delay(cx, (8, 1))) { match self.act(cx, (8, 1), None) { 0 => transitionTo(S1), _ => {} } }
                        onCondition(cx.world().level == 0) { self.act(cx, (8, 2), None); }
                    }
                }
                state S9 {
                    onCondition(self.mind.mood == 2) => reenter(S8);
                    every(self.period(cx, (9, 1))) { match self.act(cx, (9, 1), None) { 0 => transitionTo(S6), _ => {} } }
                    onTimeout(0.5) { match self.act(cx, (9, 2), None) { 0 => transitionTo(S8), _ => {} } }
                    defer(Note(1, serial) if serial.is_multiple_of(2));
                }
            }
            parallel S10 {
                onCondition(self.mind.mood == 2) { match self.act(cx, (10, 0), None) { 0 => transitionTo(S6), _ => {} } }
                onSignal(BELL.at(self.bell(cx, (10, 1)))) { match self.act(cx, (10, 1), None) { 0 => transitionTo(S1), _ => {} } }
                #[resume] onTimeout(self.delay(cx, (10, 2))) { self.act(cx, (10, 2), None); }
                state S11 {
                    defer(Note(1, _));
                    #[resume] onTimeout(0.25) { self.act(cx, (11, 1), None); }
                }
                state S12 {
                    onSignal(BELL.at(1)) { match self.act(cx, (12, 0), None) { 0 => transitionTo(deepHistory(S6)), 1 => transitionTo(S6), _ => {} } }
                    every(0.75) { match self.act(cx, (12, 1), None) { 0 => transitionTo(S8), _ => {} } }
                    onTimeout(self.delay(cx, (12, 2))) { match self.act(cx, (12, 2), None) { 0 => transitionTo(S7), 1 => transitionTo(S9), _ => {} } }
                    defer(Note(0, _) if isIn(S5));
                }
            }
        }
        state S13 {
            onCondition(self.mind.mood == 0) { match self.act(cx, (13, 0), None) { 0 => transitionTo(S2), _ => {} } }
            onTimeout(self.delay(cx, (13, 1))) { match self.act(cx, (13, 1), None) { 0 => transitionTo(reenter(S10)), _ => {} } }
            onMessage(Note(1, serial)) { match self.act(cx, (13, 2), Some(serial)) { 0 => transitionTo(S9), 1 => transitionTo(reenter(S11)), _ => {} } }
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart21 for Puppet {
        initial S2;
        onCompletion { self.act(cx, (0, 0), None); }
        ignore(_);
        state S1 {
            onExit { self.act(cx, (1, 0), None); }
            onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S10), _ => {} } }
        }
        state S2 {
            initial S5;
            onEntry { self.act(cx, (2, 0), None); }
            onCondition(cx.world().level == self.mind.mood) { self.act(cx, (2, 1), None); }
            onEntry { match self.act(cx, (2, 2), None) { 0 => transitionTo(S4), _ => {} } }
            state S3 {
                initial S4;
                onExit { self.act(cx, (3, 0), None); }
                state S4 {
                    onEntry { self.act(cx, (4, 0), None); }
                    onCondition(cx.world().level == 2) { match self.act(cx, (4, 1), None) { 0 => transitionTo(S10), _ => {} } }
                    every(0.125) { self.act(cx, (4, 2), None); }
                }
            }
            state S5 {
                every(0.375) { self.act(cx, (5, 0), None); }
                onEntry { match self.act(cx, (5, 1), None) { 0 => transitionTo(S6), _ => {} } }
            }
            state S6 {
            }
        }
        state S7 {
            initial S8;
            onExit { self.act(cx, (7, 0), None); }
            onEntry { match self.act(cx, (7, 1), None) { 0 => transitionTo(S8), _ => {} } }
            onExit { self.act(cx, (7, 2), None); }
            state S8 {
                every(self.period(cx, (8, 0))) { self.act(cx, (8, 0), None); }
                onExit { match self.act(cx, (8, 1), None) { 0 => transitionTo(S1), _ => {} } }
                onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 1) { match self.act(cx, (8, 2), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
            }
        }
        final S9 {
        }
        final S10 {
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart22 for Puppet {
        initial S2;
        defer(Note(0, _));
        defer(_);
        state S1 {
            initial S2;
            every(self.period(cx, (1, 0))) { match self.act(cx, (1, 0), None) { 0 => transitionTo(reenter(S1)), 1 => transitionTo(S2), _ => {} } }
            onCondition(cx.agent(self.peer(cx)).unwrap().mind.mood == 0) { match self.act(cx, (1, 1), None) { 0 => transitionTo(S2), _ => {} } }
            #[resume] onTimeout(0.25) { self.act(cx, (1, 2), None); }
            onExit { self.act(cx, (1, 3), None); }
            onMessage(Note(2, serial)) { match self.act(cx, (1, 4), Some(serial)) { 0 => transitionTo(S3), 1 => transitionTo(reenter(S1)), _ => {} } }
            onSignal(BELL.at(self.bell(cx, (1, 5)))) { self.act(cx, (1, 5), None); }
            state S2 {
                onExit { match self.act(cx, (2, 0), None) { 0 => transitionTo(reenter(S1)), _ => {} } }
                onEntry { match self.act(cx, (2, 1), None) { 0 => transitionTo(S3), _ => {} } }
            }
        }
        state S3 {
            onMessage(Note(0, _)) => history(S1);
            onExit { self.act(cx, (3, 1), None); }
            onMessage(Note(1, _) if self.mind.mood == 0) => S1;
            onEntry { self.act(cx, (3, 3), None); }
            onTimeout(0.375) => reenter(S1);
        }
    }
}

statechart! {
    #[allow(warnings)]
    chart Chart23 for Puppet {
        initial S1;
        onSignal(BELL.at(self.bell(cx, (0, 0)))) { match self.act(cx, (0, 0), None) { 0 => transitionTo(S5), _ => {} } }
        onMessage(Note(2, _) if isIn(S6)) => history(S1);
        onCompletion { self.act(cx, (0, 2), None); }
        defer(_);
        state S1 {
            initial S2;
            every(self.period(cx, (1, 0))) { match self.act(cx, (1, 0), None) { 0 => transitionTo(S7), _ => {} } }
            defer(Note(1, _));
            onSignal(BELL.at(self.bell(cx, (1, 2)))) { self.act(cx, (1, 2), None); }
            onMessage(Note(0, _)) => S7;
            state S2 {
                #[resume] onTimeout(self.delay(cx, (2, 0))) { match self.act(cx, (2, 0), None) { 0 => transitionTo(S4), _ => {} } }
                onMessage(Note(2, serial)) { self.act(cx, (2, 1), Some(serial)); }
            }
            final S3 {
            }
        }
        state S4 {
            initial S5;
            onMessage(Note(2, _) if self.mind.mood == 0) => reenter(S2);
            onTimeout(self.delay(cx, (4, 1))) => S1;
            state S5 {
                onSignal(BELL.at(self.bell(cx, (5, 0)))) => reenter(S7);
                onTimeout(self.delay(cx, (5, 1))) { match self.act(cx, (5, 1), None) { 0 => transitionTo(S6), 1 => transitionTo(S6), _ => {} } }
            }
            state S6 {
                onTimeout(self.delay(cx, (6, 0))) { self.act(cx, (6, 0), None); }
            }
        }
        state S7 {
            onTimeout(0.875) => S6;
            onMessage(Note(1, serial)) { match self.act(cx, (7, 1), Some(serial)) { 0 => transitionTo(S2), 1 => transitionTo(S3), _ => {} } }
            onMessage(Note(0, serial) if isIn(S7)) { self.act(cx, (7, 2), Some(serial)); }
            onExit { self.act(cx, (7, 3), None); }
        }
    }
}

const COMPILED: &[Compiled] = &[
    Compiled::of::<Chart0>(0),
    Compiled::of::<Chart1>(1),
    Compiled::of::<Chart2>(2),
    Compiled::of::<Chart3>(3),
    Compiled::of::<Chart4>(4),
    Compiled::of::<Chart5>(5),
    Compiled::of::<Chart6>(6),
    Compiled::of::<Chart7>(7),
    Compiled::of::<Chart8>(8),
    Compiled::of::<Chart9>(9),
    Compiled::of::<Chart10>(10),
    Compiled::of::<Chart11>(11),
    Compiled::of::<Chart12>(12),
    Compiled::of::<Chart13>(13),
    Compiled::of::<Chart14>(14),
    Compiled::of::<Chart15>(15),
    Compiled::of::<Chart16>(16),
    Compiled::of::<Chart17>(17),
    Compiled::of::<Chart18>(18),
    Compiled::of::<Chart19>(19),
    Compiled::of::<Chart20>(20),
    Compiled::of::<Chart21>(21),
    Compiled::of::<Chart22>(22),
    Compiled::of::<Chart23>(23),
];
