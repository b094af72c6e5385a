//! Built-in layers, and modules of your own.
//!
//! Each is a [`Layer`], with PyTorch's defaults, initialisation, state_dict keys and printed form.

mod hooks;
mod layer;
mod members;
mod module;

pub use crate::Layer;
pub use crate::generated::nn::*;
pub use hooks::Hooks;
pub use members::Members;
pub(crate) use members::MembersChange;
pub use module::Module;
pub(crate) use module::short_type_name;

/// Initialisers. Each fills a tensor in place, unrecorded, so it may be a parameter.
pub mod init {
    pub use crate::generated::init::*;
}
