//! Operators. Each gives a `Result`, and takes one on either side of a tensor.

use std::ops;

use crate::{Operand, Result, Tensor};

macro_rules! binary {
    ($($trait:ident::$method:ident => $op:ident),* $(,)?) => {$(
        binary!(@tensor_first $trait $method $op: Tensor, &Tensor);
        binary!(@tensor_last $trait $method $op: Result<Tensor>, f64, i64);
    )*};
    (@tensor_first $trait:ident $method:ident $op:ident: $($left:ty),*) => {$(
        impl<R: Operand> ops::$trait<R> for $left {
            type Output = Result<Tensor>;

            fn $method(self, right: R) -> Result<Tensor> {
                Tensor::$op(&self, right)
            }
        }
    )*};
    (@tensor_last $trait:ident $method:ident $op:ident: $($left:ty),*) => {$(
        impl ops::$trait<&Tensor> for $left {
            type Output = Result<Tensor>;

            #[inline]
            fn $method(self, right: &Tensor) -> Result<Tensor> {
                Tensor::$op(&*self.operand()?, right)
            }
        }

        impl ops::$trait<Tensor> for $left {
            type Output = Result<Tensor>;

            #[inline]
            fn $method(self, right: Tensor) -> Result<Tensor> {
                ops::$trait::$method(self, &right)
            }
        }
    )*};
}

binary! {
    Add::add => add,
    Sub::sub => sub,
    Mul::mul => mul,
    Div::div => div,
    Rem::rem => remainder,
    BitAnd::bitand => bitwise_and,
    BitOr::bitor => bitwise_or,
    BitXor::bitxor => bitwise_xor,
    Shl::shl => bitwise_left_shift,
    Shr::shr => bitwise_right_shift,
}

macro_rules! unary {
    ($trait:ident::$method:ident => $op:ident: $($type:ty),*) => {$(
        impl ops::$trait for $type {
            type Output = Result<Tensor>;

            #[inline]
            fn $method(self) -> Result<Tensor> {
                Tensor::$op(&self)
            }
        }
    )*};
}

unary!(Neg::neg => neg: Tensor, &Tensor);
unary!(Not::not => bitwise_not: Tensor, &Tensor);
