//! The Rust types that a tensor's elements, and lists of numbers, are written in.

use std::slice;

use crate::DType;

mod sealed {
    /// The library reads and writes elements as bytes, so no other type may claim to be one.
    pub trait Sealed: Sized {
        /// A type of the same size for which any bytes are a value.
        type Bits: Copy + Default;

        fn from_bits(bits: Vec<Self::Bits>) -> Vec<Self>;
    }
}

/// A type that is one of the dtypes. For a half type, go through `f32` and `to_dtype`.
pub trait Element: sealed::Sealed + Copy + Send + Sync + 'static {
    /// The dtype that it is.
    const DTYPE: DType;
}

macro_rules! numbers {
    ($($type:ty => $dtype:ident),*) => {$(
        impl sealed::Sealed for $type {
            type Bits = Self;

            fn from_bits(bits: Vec<Self>) -> Vec<Self> {
                bits
            }
        }

        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

numbers!(f32 => Float32, f64 => Float64, i64 => Int64, i32 => Int32);
numbers!(i16 => Int16, i8 => Int8, u8 => UInt8);

impl sealed::Sealed for bool {
    type Bits = u8;

    fn from_bits(bits: Vec<u8>) -> Vec<bool> {
        bits.into_iter().map(|byte| byte != 0).collect()
    }
}

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

/// A number or a bool, or arrays of them to any depth, for [`tensor`](crate::tensor()).
pub trait Literal {
    /// `f32` for floats, `i64` for integers, and `bool`.
    type Element: Element;

    /// Appends the extent of each dimension.
    fn extend_shape(shape: &mut Vec<i64>);

    /// Appends the elements, in row-major order.
    fn extend_elements(&self, elements: &mut Vec<Self::Element>);
}

macro_rules! literals {
    ($($type:ty => $element:ty),*) => {$(
        impl Literal for $type {
            type Element = $element;

            fn extend_shape(_: &mut Vec<i64>) {}

            fn extend_elements(&self, elements: &mut Vec<$element>) {
                elements.push(*self as $element);
            }
        }
    )*};
}

literals!(f32 => f32, f64 => f32, i32 => i64, i64 => i64, bool => bool);

impl<T: Literal, const N: usize> Literal for [T; N] {
    type Element = T::Element;

    fn extend_shape(shape: &mut Vec<i64>) {
        shape.push(N as i64);
        T::extend_shape(shape);
    }

    fn extend_elements(&self, elements: &mut Vec<T::Element>) {
        self.iter().for_each(|item| item.extend_elements(elements));
    }
}

/// A list of numbers, such as a shape: an array, a slice, a `Vec`, or one number alone.
pub trait Numbers<T> {
    /// The list.
    fn numbers(&self) -> &[T];
}

impl Numbers<i64> for i64 {
    fn numbers(&self) -> &[i64] {
        slice::from_ref(self)
    }
}

impl Numbers<f64> for f64 {
    fn numbers(&self) -> &[f64] {
        slice::from_ref(self)
    }
}

impl<T, const N: usize> Numbers<T> for [T; N] {
    fn numbers(&self) -> &[T] {
        self
    }
}

impl<T> Numbers<T> for [T] {
    fn numbers(&self) -> &[T] {
        self
    }
}

impl<T> Numbers<T> for Vec<T> {
    fn numbers(&self) -> &[T] {
        self
    }
}

impl<T, L: Numbers<T> + ?Sized> Numbers<T> for &L {
    fn numbers(&self) -> &[T] {
        L::numbers(self)
    }
}
