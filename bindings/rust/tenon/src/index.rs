//! Subscripts: `x.get((0, .., 1..3))` is PyTorch's `x[0, :, 1:3]`.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive};
use std::ops::{RangeTo, RangeToInclusive};

use crate::ffi::{Raw, count};
use crate::{Operand, Result, Tensor, sys};

/// In a subscript, all the dimensions that the other items leave: Python's `...`.
#[derive(Clone, Copy, Debug)]
pub struct Ellipsis;

/// In a subscript, a new dimension of extent 1: Python's `None`.
#[derive(Clone, Copy, Debug)]
pub struct NewDim;

/// In a subscript, a range with a positive step: `Step(1.., 2)` is Python's `1::2`.
#[derive(Clone, Copy, Debug)]
pub struct Step<R>(pub R, pub i64);

/// A subscript as the library takes it, which each [`Index`] adds itself to.
#[derive(Debug, Default)]
pub struct Subscript {
    items: Vec<i64>,
    tensors: Vec<Tensor>,
}

impl Subscript {
    fn of(index: &dyn Index) -> Self {
        let mut subscript = Self::default();
        index.add_to(&mut subscript);
        subscript
    }

    fn push(&mut self, kind: sys::tn_subscript, numbers: [i64; 3]) {
        self.items.push(kind.into());
        self.items.extend(numbers);
    }
}

/// An integer, a range, a [`Step`], [`NewDim`], [`Ellipsis`], a tensor of indices or a mask, or a
/// tuple of those. Negative numbers count from the end.
pub trait Index {
    /// Appends this item, or these.
    fn add_to(&self, subscript: &mut Subscript);
}

impl Index for i64 {
    fn add_to(&self, subscript: &mut Subscript) {
        subscript.push(sys::TN_SUBSCRIPT_INDEX, [*self, 0, 0]);
    }
}

impl Index for Ellipsis {
    fn add_to(&self, subscript: &mut Subscript) {
        subscript.push(sys::TN_SUBSCRIPT_ELLIPSIS, [0; 3]);
    }
}

impl Index for NewDim {
    fn add_to(&self, subscript: &mut Subscript) {
        subscript.push(sys::TN_SUBSCRIPT_NEW_DIM, [0; 3]);
    }
}

impl Index for Tensor {
    fn add_to(&self, subscript: &mut Subscript) {
        subscript.push(sys::TN_SUBSCRIPT_TENSOR, [count(&subscript.tensors), 0, 0]);
        subscript.tensors.push(self.clone());
    }
}

impl<I: Index + ?Sized> Index for &I {
    fn add_to(&self, subscript: &mut Subscript) {
        I::add_to(self, subscript);
    }
}

/// The position after another. After the last, -1, comes the end and not 0.
fn after(position: i64) -> i64 {
    match position {
        -1 => i64::MAX,
        _ => position.saturating_add(1),
    }
}

impl<R: RangeBounds<i64>> Index for Step<R> {
    fn add_to(&self, subscript: &mut Subscript) {
        let start = match self.0.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => after(before),
            Bound::Unbounded => 0,
        };
        let stop = match self.0.end_bound() {
            Bound::Included(&last) => after(last),
            Bound::Excluded(&stop) => stop,
            Bound::Unbounded => i64::MAX,
        };
        subscript.push(sys::TN_SUBSCRIPT_SLICE, [start, stop, self.1]);
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl Index for $range {
            fn add_to(&self, subscript: &mut Subscript) {
                Step(self.clone(), 1).add_to(subscript);
            }
        }
    )*};
}

ranges!(Range<i64>, RangeFrom<i64>, RangeTo<i64>, RangeFull);
ranges!(RangeInclusive<i64>, RangeToInclusive<i64>);

macro_rules! index_tuple {
    ($($item:ident $position:tt),*) => {
        impl<$($item: Index),*> Index for ($($item,)*) {
            fn add_to(&self, subscript: &mut Subscript) {
                $(self.$position.add_to(subscript);)*
            }
        }
    };
}

for_tuples!(index_tuple);

impl Tensor {
    /// The elements at a subscript: a view, unless the subscript holds a tensor.
    ///
    /// ```
    /// let x = tenon::arange(12)?.view([3, 4])?;
    /// assert_eq!(x.get((-1, 1..3))?.to_vec::<i64>()?, [9, 10]);
    /// assert_eq!(x.get(x.gt(9)?)?.to_vec::<i64>()?, [10, 11]);
    /// # tenon::Result::<()>::Ok(())
    /// ```
    pub fn get(&self, index: impl Index) -> Result<Tensor> {
        let Subscript { items, tensors } = &Subscript::of(&index);
        unsafe {
            make!(tn_getitem(
                self.raw(),
                items.as_ptr(),
                count(items),
                tensors.as_ptr().cast(),
                count(tensors),
            ))
        }
    }

    /// Writes a tensor or a number to the elements at a subscript.
    pub fn set(&self, index: impl Index, value: impl Operand) -> Result<()> {
        let Subscript { items, tensors } = &Subscript::of(&index);
        unsafe {
            call!(tn_setitem_(
                self.raw(),
                items.as_ptr(),
                count(items),
                tensors.as_ptr().cast(),
                count(tensors),
                value.operand()?.raw(),
            ))
        }
    }
}
