//! Everything that abi/generator writes from the manifest.
#![allow(missing_docs, reason = "a constant's name may say it all")]
#![allow(
    clippy::doc_lazy_continuation,
    clippy::len_without_is_empty,
    clippy::too_many_arguments,
    clippy::wrong_self_convention,
    reason = "names, arguments and descriptions are the C interface's"
)]

#[rustfmt::skip]
pub mod autograd;
#[rustfmt::skip]
pub mod enums;
#[rustfmt::skip]
pub mod handles;
#[rustfmt::skip]
pub mod init;
#[rustfmt::skip]
mod methods;
#[rustfmt::skip]
pub mod nn;
#[rustfmt::skip]
pub mod optim;
/// The builders of optional arguments, which the closure of a `_with` function receives.
#[rustfmt::skip]
pub mod options;
#[rustfmt::skip]
pub mod root;

/// The names that generated code may use.
mod support {
    pub(super) use std::borrow::Cow;
    pub(super) use std::path::Path;

    pub(super) use super::enums::*;
    pub(super) use super::handles::*;
    pub(super) use super::options::*;
    pub(super) use crate::ffi::*;
    pub(super) use crate::handle::handles;
    pub(super) use crate::nn::MembersChange;
    pub(super) use crate::tensors::slots;
    pub(super) use crate::{AsSlot, Dict, Numbers, Operand, Result, Scalar, Tensor, Value, sys};
}
