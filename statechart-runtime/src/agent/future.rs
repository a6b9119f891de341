//! What an `onAwait` waits for, and how its result comes back to its block.
//!
//! The result's type has no name. So one generated function holds both the expression and the block,
//! and a [`Phase`] tells it which to run.

#[cfg(feature = "alloc")]
pub use boxed::{Awaited, LocalFuture, Phase, SendFuture, Task};

/// How a machine keeps a chart's futures.
pub trait StoredFuture: Sized + 'static {
    /// `None` for a process, which a machine cannot run.
    #[cfg(feature = "alloc")]
    fn store(awaited: Awaited) -> Option<Self>;
    /// The future.
    #[cfg(feature = "alloc")]
    fn task(&mut self) -> &mut dyn Task;
}

/// Stands for the futures of a chart that has none. It has no values.
#[derive(Clone)]
pub enum NoFuture {}

impl StoredFuture for NoFuture {
    #[cfg(feature = "alloc")]
    fn store(_: Awaited) -> Option<Self> {
        None
    }

    #[cfg(feature = "alloc")]
    fn task(&mut self) -> &mut dyn Task {
        match *self {}
    }
}

#[cfg(feature = "alloc")]
mod boxed {
    use alloc::boxed::Box;
    use core::any::Any;
    use core::marker::PhantomData;
    use core::pin::Pin;
    use core::task::{Context, Poll};

    use super::StoredFuture;

    /// A future that keeps its result until the chart takes it.
    pub trait Task {
        /// Says whether the result is there.
        fn poll(&mut self, context: &mut Context<'_>) -> bool;
        /// The same, without polling.
        fn has_ended(&self) -> bool;
        /// The result, if it is there.
        fn take_result(&mut self) -> Option<Box<dyn Any>>;
    }

    enum Stage<F: Future> {
        Running(Pin<Box<F>>),
        Ended(Option<F::Output>),
    }

    impl<F: Future<Output: 'static>> Task for Stage<F> {
        fn poll(&mut self, context: &mut Context<'_>) -> bool {
            if let Self::Running(future) = self
                && let Poll::Ready(result) = future.as_mut().poll(context)
            {
                *self = Self::Ended(Some(result));
            }
            self.has_ended()
        }

        fn has_ended(&self) -> bool {
            matches!(self, Self::Ended(_))
        }

        fn take_result(&mut self) -> Option<Box<dyn Any>> {
            let Self::Ended(result) = self else { return None };
            Some(Box::new(result.take()?))
        }
    }

    /// A future that may move to another thread.
    pub struct SendFuture(Box<dyn Task + Send>);

    /// A future of a chart in which some `onAwait` is `#[local]`.
    pub struct LocalFuture(Box<dyn Task>);

    impl StoredFuture for SendFuture {
        fn store(awaited: Awaited) -> Option<Self> {
            if let Awaited::Send(future) = awaited { Some(future) } else { None }
        }

        fn task(&mut self) -> &mut dyn Task {
            &mut *self.0
        }
    }

    impl StoredFuture for LocalFuture {
        fn store(awaited: Awaited) -> Option<Self> {
            match awaited {
                Awaited::Send(future) => Some(Self(future.0)),
                Awaited::Local(future) => Some(future),
                Awaited::Process(_) => None,
            }
        }

        fn task(&mut self) -> &mut dyn Task {
            &mut *self.0
        }
    }

    /// The value of an `onAwait`'s expression.
    pub enum Awaited {
        /// Only a machine can poll it.
        Send(SendFuture),
        /// Likewise.
        Local(LocalFuture),
        /// By its key among the processes that a model's charts await.
        Process(u32),
    }

    /// What the function of an `onAwait` is called for.
    pub enum Phase {
        /// To evaluate the expression, and leave its value here.
        Arming(Option<Awaited>),
        /// To run the block with this result.
        Firing(Box<dyn Any>),
    }

    /// Each `PhantomData` ties the type of the future's result to that of the block's pattern.
    impl Phase {
        /// Whether the expression is wanted.
        pub fn is_arming(&self) -> bool {
            matches!(self, Self::Arming(_))
        }

        /// Awaits a future that is `Send`.
        pub fn await_send<F>(&mut self, _: PhantomData<F::Output>, future: F)
        where
            F: IntoFuture<IntoFuture: Send + 'static, Output: Send + 'static>,
        {
            let task = Box::new(Stage::Running(Box::pin(future.into_future())));
            *self = Self::Arming(Some(Awaited::Send(SendFuture(task))));
        }

        /// Awaits a future that is marked `#[local]`.
        pub fn await_local<F>(&mut self, _: PhantomData<F::Output>, future: F)
        where
            F: IntoFuture<IntoFuture: 'static, Output: 'static>,
        {
            let task = Box::new(Stage::Running(Box::pin(future.into_future())));
            *self = Self::Arming(Some(Awaited::Local(LocalFuture(task))));
        }

        /// The result that the block is to run with.
        pub fn result<T: 'static>(&mut self, _: PhantomData<T>) -> T {
            if let Self::Firing(result) = core::mem::replace(self, Self::Arming(None))
                && let Ok(result) = result.downcast()
            {
                return *result;
            }
            unreachable!("a trigger is given the result of its own future")
        }
    }
}
