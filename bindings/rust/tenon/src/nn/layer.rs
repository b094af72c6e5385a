//! What any layer can do, beyond its generated methods.

use std::ffi::c_void;
use std::fmt;

use crate::callback::{DESTROY, lent, run, user};
use crate::ffi::{Raw, count};
use crate::tensor::write_text;
use crate::{DType, Layer, Result, Tensors, sys};

impl Layer {
    /// As [`call`](Self::call), with any number of inputs and outputs.
    pub fn call_many<Output: Tensors>(&self, input: impl Tensors) -> Result<Output> {
        let inputs = input.into_slots();
        let (inputs, count) = (inputs.as_ptr().cast(), count(&inputs));
        unsafe { make!(tn_module_call(self.raw(), inputs, count)) }?.tensors()
    }

    /// As [`call_many`](Self::call_many), but without the layer's own hooks.
    pub fn call_without_hooks<Output: Tensors>(&self, input: impl Tensors) -> Result<Output> {
        let inputs = input.into_slots();
        let (inputs, count) = (inputs.as_ptr().cast(), count(&inputs));
        unsafe { make!(tn_module_forward(self.raw(), inputs, count)) }?.tensors()
    }

    /// Moves every parameter, gradient and buffer to a device. An optimizer made earlier follows.
    pub fn to_device(&self, device: &str) -> Result<()> {
        self.to_with(|o| o.device(device))
    }

    /// Converts every floating-point parameter, gradient and buffer.
    pub fn to_dtype(&self, dtype: DType) -> Result<()> {
        self.to_with(|o| o.dtype(dtype))
    }

    /// Runs `visit` on each child's tree in turn, and then on the layer, up to the first error.
    pub fn apply(
        &self,
        visit: impl Fn(&Layer) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        type Visit = Box<dyn Fn(&Layer) -> Result<()> + Send + Sync>;

        unsafe extern "C" fn reach(
            cx: *mut sys::tn_context,
            layer: *mut sys::tn_module,
            user: *mut c_void,
        ) {
            unsafe { run(cx, user, |visit: &Visit| visit(&lent(layer))) };
        }
        let visit: Visit = Box::new(visit);
        unsafe {
            call!(tn_module_apply(
                self.raw(),
                Some(reach),
                user(visit),
                DESTROY
            ))
        }
    }
}

/// The layer and its descendants, as PyTorch prints them.
impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_text(f, self.format())
    }
}
