//! Arrays whose length is a type, so that a chart or an agent can name it in a trait.

use core::ops::{Deref, DerefMut};

use statechart_macros::inlined;

/// A type with an empty value that is a constant, so that a machine can be made in a `const`.
pub trait Blank {
    /// The empty value.
    const BLANK: Self;
}

impl<T> Blank for Option<T> {
    const BLANK: Self = None;
}

impl Blank for u64 {
    const BLANK: Self = 0;
}

impl<T: Blank, const N: usize> Blank for [T; N] {
    const BLANK: Self = [const { T::BLANK }; N];
}

/// A length.
pub trait Len: 'static {
    /// As a number.
    const LEN: usize;
    /// One if this is not zero.
    type AtMostOne: Len;
    /// So many items.
    type Array<T: Blank>: Blank;

    /// The items.
    fn items<T: Blank>(array: &Self::Array<T>) -> &[T];
    /// The items, to change.
    fn items_mut<T: Blank>(array: &mut Self::Array<T>) -> &mut [T];
}

/// No items. Unlike `[T; 0]`, it adds no padding to the struct that it is in.
pub struct Zero;

/// `N` items.
pub struct Count<const N: usize>;

impl Blank for Zero {
    const BLANK: Self = Self;
}

#[inlined]
impl Len for Zero {
    const LEN: usize = 0;
    type AtMostOne = Self;
    type Array<T: Blank> = Self;

    fn items<T: Blank>(_: &Self) -> &[T] {
        &[]
    }

    fn items_mut<T: Blank>(_: &mut Self) -> &mut [T] {
        &mut []
    }
}

#[inlined]
impl<const N: usize> Len for Count<N> {
    const LEN: usize = N;
    type AtMostOne = Count<1>;
    type Array<T: Blank> = [T; N];

    fn items<T: Blank>(array: &[T; N]) -> &[T] {
        array
    }

    fn items_mut<T: Blank>(array: &mut [T; N]) -> &mut [T] {
        array
    }
}

/// `N` values. With a length of zero or one, it is a field that only some charts have.
pub(crate) struct Slots<T: Blank, N: Len>(N::Array<T>);

impl<T: Blank, N: Len> Blank for Slots<T, N> {
    const BLANK: Self = Self(Blank::BLANK);
}

#[inlined]
impl<T: Blank, N: Len> Deref for Slots<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        N::items(&self.0)
    }
}

#[inlined]
impl<T: Blank, N: Len> DerefMut for Slots<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        N::items_mut(&mut self.0)
    }
}

#[inlined]
impl<T: Blank + Clone, N: Len> Clone for Slots<T, N> {
    fn clone(&self) -> Self {
        let mut copy = Self::BLANK;
        copy.clone_from_slice(self);
        copy
    }
}
