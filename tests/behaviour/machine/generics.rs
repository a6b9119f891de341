//! Charts with parameters, and agents that borrow. These tests also run without `alloc`.

use std::fmt::Write;
use std::marker::PhantomData;
use std::ops::AddAssign;
use std::sync::Mutex;
use std::time::Duration;

use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn an_agent_borrows_an_unsized_device_and_gives_it_back() {
    #[derive(Agent)]
    #[agent(message = char)]
    struct Printer<'a, 'b: 'a, W: Write + ?Sized> {
        paper: &'a mut W,
        prompt: &'b str,
    }

    statechart! {
        chart Typing<'a, 'b: 'a, W: Write + ?Sized> for Printer<'a, 'b, W> {
            initial Line;
            onCompletion(_) { self.paper.write_char('.').unwrap(); }
            state Line {
                onEntry { self.paper.write_str(self.prompt).unwrap(); }
                onMessage('\n') => reenter(Line);
                onMessage(letter if !self.prompt.contains(letter)) { W::write_char(self.paper, letter).unwrap(); }
                ignore(_);
                onTimeout(self.prompt.len()) => Off;
            }
            final Off;
        }
    }
    let (mut paper, prompt) = (String::new(), String::from("> "));
    let device: &mut dyn Write = &mut paper;
    let mut machine = Typing::machine(Printer { paper: device, prompt: &prompt });
    machine.start().unwrap();
    "a>b\nc".chars().for_each(|letter| machine.send(letter).unwrap());
    machine.advance(SECOND * 2).unwrap();
    let state: Option<Typing> = machine.state();
    machine.into_agent().paper.write_char('!').unwrap();
    assert_eq!((state, &*paper), (Some(Typing::Off), "> ab> c.!"));
}

#[derive(Agent, Clone, Debug, Default)]
#[agent(message = T, output = [T; 2], mailbox = N, outputs = N)]
struct Adder<T, const N: usize = 2>
where
    T: AddAssign,
{
    sum: T,
    count: usize,
}

statechart! {
    chart Batch<T, const N: usize> for Adder<T, N> where T: AddAssign + Copy + Default + 'static {
        initial Both;
        parallel Both {
            state Sum {
                onMessage(term) {
                    self.sum += term;
                    if self.count + 1 == N { cx.emit([self.sum, T::default()]); }
                }
            }
            state Count {
                onMessage(_) { self.count += 1; }
                onCondition(self.count == N) => Full;
            }
        }
        state Full {
            defer(_);
            onExit { self.count = 0; }
            onTimeout(N) => Both;
        }
    }
}

#[test]
fn one_chart_with_a_where_clause_and_a_const_parameter_serves_several_types() {
    let mut bytes = Batch::machine(Adder::<u8>::default());
    let mut floats = Machine::<Batch, Adder<f32, 3>>::new(Adder::default());
    assert!(bytes.start().is_ok() && floats.start().is_ok());
    for term in 1..=4 {
        bytes.send(term).unwrap();
        floats.send(f32::from(term) / 2.0).unwrap();
    }
    assert_eq!(bytes.send(5).unwrap_err().into_message(), Some(5));
    assert!(bytes.outputs().eq([[3, 0]]) && floats.outputs().eq([[3.0, 0.0]]));
    assert_eq!((bytes.mailbox_len(), floats.next_deadline()), (2, Some(SECOND * 3)));
}

#[test]
fn a_clone_goes_its_own_way_and_a_machine_prints_its_states() {
    let mut machine = Batch::machine(Adder::<u8>::default());
    machine.start().unwrap();
    (1..=3).for_each(|term| machine.send(term).unwrap());
    let mut clone = machine.clone();
    clone.advance(SECOND * 2).unwrap();
    assert_eq!((machine.agent().sum, clone.agent().sum), (3, 6));
    assert!(machine.outputs().eq(clone.outputs()));
    assert_eq!(
        format!("{clone:?}"),
        "Machine { chart: \"Batch\", states: [\"Both\", \"Sum\", \"Count\"], is_running: true, \
         now: 2s, agent: Adder { sum: 6, count: 1 }, world: NoWorld, .. }"
    );
}

#[test]
fn a_chart_may_be_for_one_instance_of_a_generic_agent() {
    statechart! {
        chart Once for Adder<i64, 1> {
            initial Only;
            state Only { onMessage(term) { self.sum -= term; } }
        }
    }
    let mut machine = Machine::<Once>::default();
    machine.start().unwrap();
    machine.send(4).unwrap();
    assert_eq!(machine.agent().sum, -4);
}

#[test]
fn messages_world_and_outputs_may_be_associated_types() {
    trait Codec: 'static {
        type Word;
        type Table;
        fn decode(table: &Self::Table, word: Self::Word) -> char;
    }

    struct Indexed;

    impl Codec for Indexed {
        type Word = usize;
        type Table = [char; 2];
        fn decode(table: &[char; 2], word: usize) -> char {
            table[word]
        }
    }

    enum Input<C: Codec> {
        Word(C::Word),
        Again(C::Word),
    }

    #[derive(Agent)]
    #[agent(message = Input<C>, world = C::Table, output = char, outputs = 2)]
    struct Decoder<C: Codec>(PhantomData<C>);

    statechart! {
        chart Decoding<C: Codec> for Decoder<C> {
            initial Ready;
            state Ready {
                onMessage(Input::Word(word)) { cx.emit(C::decode(cx.world(), word)); }
                onMessage(Input::Again(word)) { cx.send(cx.me(), Input::Word(word)); }
            }
        }
    }
    let mut machine = Decoding::machine(Decoder::<Indexed>(PhantomData)).owning(['n', 'o']);
    machine.start().unwrap();
    machine.send(Input::Word(1)).unwrap();
    machine.send(Input::Again(0)).unwrap();
    assert!(machine.outputs().eq(['o', 'n']));
}

#[test]
fn an_output_may_borrow_what_the_agent_borrows() {
    #[derive(Agent)]
    #[agent(output = &'a str, outputs = 3)]
    struct Reader<'a>(std::str::Split<'a, char>);

    statechart! {
        chart Reading<'a> for Reader<'a> {
            initial Aloud;
            state Aloud { every(1) { if let Some(word) = self.0.next() { cx.emit(word); } } }
        }
    }
    let text = String::from("one two three");
    let mut machine = Reading::machine(Reader(text.split(' ')));
    machine.start().unwrap();
    machine.advance(SECOND * 2).unwrap();
    assert!(machine.outputs().eq(["one", "two"]));
}

#[test]
fn a_machine_is_made_in_a_const_and_in_a_static() {
    const FRESH: Machine<Batch, Adder<u8>> = Batch::machine(Adder { sum: 10, count: 0 });
    static SHARED: Mutex<Machine<Batch, Adder<u8>>> = Mutex::new(FRESH);
    SHARED.lock().unwrap().start().unwrap();
    std::thread::spawn(|| SHARED.lock().unwrap().send(5).unwrap()).join().unwrap();
    assert_eq!((SHARED.lock().unwrap().agent().sum, FRESH.state()), (15, None));
}
