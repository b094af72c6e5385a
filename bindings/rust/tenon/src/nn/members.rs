//! Keeps the fields of a Rust module the same as its layer's members.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, ErrorKind, Layer, Object, Result, Tensor};

static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Lives through a call that may replace any layer's members or change its mode. Each Rust module
/// then checks its fields before it next runs, and otherwise never has to look one up.
pub(crate) struct MembersChange;

impl Drop for MembersChange {
    fn drop(&mut self) {
        CHANGES.fetch_add(1, Ordering::Release);
    }
}

pub(super) fn changes_so_far() -> u64 {
    CHANGES.load(Ordering::Acquire)
}

/// What [`Module::members`](super::Module::members) names a module's fields to.
///
/// The first time, that registers each. Later, it points each at whatever now has that name: in a
/// deep copy, or after `set_submodule` or a state that was loaded with `assign`.
#[derive(Debug)]
pub struct Members<'a> {
    layer: &'a Layer,
    is_registering: bool,
    /// Whether a field was changed, or the first error.
    outcome: Result<bool>,
}

impl<'a> Members<'a> {
    pub(super) fn register(layer: &'a Layer, name: impl FnOnce(&mut Self)) -> Result<()> {
        Self::visit(layer, true, name).map(drop)
    }

    /// Returns whether any field was out of date.
    pub(super) fn update(layer: &'a Layer, name: impl FnOnce(&mut Self)) -> Result<bool> {
        Self::visit(layer, false, name)
    }

    fn visit(layer: &'a Layer, is_registering: bool, name: impl FnOnce(&mut Self)) -> Result<bool> {
        let mut members = Self {
            layer,
            is_registering,
            outcome: Ok(false),
        };
        name(&mut members);
        members.outcome
    }

    /// A layer inside this one.
    pub fn child(&mut self, name: &str, child: &mut Layer) -> &mut Self {
        if self.is_registering {
            return self.step(|layer| layer.add_module(name, Some(child)).map(|()| false));
        }
        self.step(|layer| replace(name, &mut child.0, layer.submodule(name)?.map(|it| it.0)))
    }

    /// A leaf that is trained. Naming one tensor in two places ties them.
    pub fn parameter(&mut self, name: &str, tensor: &mut Tensor) -> &mut Self {
        if self.is_registering {
            return self.step(|layer| layer.register_parameter(name, Some(tensor)).map(|()| false));
        }
        self.step(|layer| replace(name, &mut tensor.0, layer.parameter(name)?.map(|it| it.0)))
    }

    /// A tensor that moves with the module and is in its state_dict, but is not trained.
    pub fn buffer(&mut self, name: &str, tensor: &mut Tensor) -> &mut Self {
        self.any_buffer(name, tensor, true)
    }

    /// As [`buffer`](Self::buffer), but left out of the state_dict.
    pub fn transient_buffer(&mut self, name: &str, tensor: &mut Tensor) -> &mut Self {
        self.any_buffer(name, tensor, false)
    }

    /// A field that says whether the module is in training mode.
    pub fn training(&mut self, training: &mut bool) -> &mut Self {
        self.step(|layer| Ok(mem::replace(training, layer.is_training()?) != *training))
    }

    fn any_buffer(&mut self, name: &str, tensor: &mut Tensor, persistent: bool) -> &mut Self {
        if self.is_registering {
            return self.step(|layer| {
                layer.register_buffer_with(name, Some(tensor), |o| o.persistent(persistent))?;
                Ok(false)
            });
        }
        self.step(|layer| replace(name, &mut tensor.0, layer.buffer(name)?.map(|it| it.0)))
    }

    fn step(&mut self, change: impl FnOnce(&Layer) -> Result<bool>) -> &mut Self {
        if let Ok(has_changed) = self.outcome {
            self.outcome = change(self.layer).map(|changes| has_changed | changes);
        }
        self
    }
}

/// Points a field at a member, and returns whether it was at another.
fn replace(name: &str, field: &mut Object, member: Option<Object>) -> Result<bool> {
    let member = member.ok_or_else(|| {
        let message = format!("'{name}' is None, but the module has a field that needs it");
        Error::new(ErrorKind::State, message)
    })?;
    Ok(mem::replace(field, member) != *field)
}
