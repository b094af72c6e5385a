//! Closures around a layer's forward and backward.

use std::ffi::c_void;
use std::ptr;

use crate::callback::{DESTROY, lent, lent_tensors, run_for_handle, user};
use crate::ffi::Raw;
use crate::value::List;
use crate::{Hook, Layer, Result, Tensor, Tensors, sys};

type Slots<'a> = &'a [Option<Tensor>];
type Closure = Box<dyn Fn(&Layer, Slots, Slots) -> Result<Option<List>> + Send + Sync>;

/// Where a hook goes among a layer's others, and when it runs.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is registered until one of its methods is given a closure"]
pub struct Hooks<'a> {
    layer: &'a Layer,
    prepend: bool,
    always_call: bool,
}

impl Layer {
    /// Adds a hook, which runs after those added earlier and stays until [`Hook::remove`].
    ///
    /// A hook names the types that it takes: a `Tensor`, a tuple, or `Vec<Option<Tensor>>` for any.
    /// It returns `None` to change nothing.
    ///
    /// ```
    /// use tenon::{Tensor, nn};
    ///
    /// let layer = nn::relu()?;
    /// let doubling = layer.hook().after_forward(|_, _: &Tensor, y: &Tensor| (y * 2).map(Some))?;
    /// assert_eq!(layer.call(&tenon::tensor(3)?)?.item::<i64>()?, 6);
    /// doubling.remove()?;
    /// # tenon::Result::<()>::Ok(())
    /// ```
    pub fn hook(&self) -> Hooks<'_> {
        Hooks {
            layer: self,
            prepend: false,
            always_call: false,
        }
    }
}

impl Hooks<'_> {
    /// Makes the hook run before the others.
    pub fn prepend(mut self) -> Self {
        self.prepend = true;
        self
    }

    /// Makes an [`after_forward`](Self::after_forward) hook run after a failed call too, with no
    /// outputs, which it must therefore take as a `Vec`.
    pub fn always_call(mut self) -> Self {
        self.always_call = true;
        self
    }

    /// Sees the inputs of each call, and may replace them: PyTorch's forward pre-hook.
    pub fn before_forward<Input: Tensors>(
        self,
        hook: impl Fn(&Layer, &Input) -> Result<Option<Input>> + Send + Sync + 'static,
    ) -> Result<Hook> {
        let (layer, hook) = (self.layer.raw(), of_one(hook));
        unsafe {
            make!(tn_module_register_forward_pre_hook(
                layer,
                Some(see_one),
                self.prepend,
                user(hook),
                DESTROY,
            ))
        }
    }

    /// Sees the inputs and the outputs, and may replace the outputs: PyTorch's forward hook.
    pub fn after_forward<Input: Tensors, Output: Tensors>(
        self,
        hook: impl Fn(&Layer, &Input, &Output) -> Result<Option<Output>> + Send + Sync + 'static,
    ) -> Result<Hook> {
        let (layer, hook) = (self.layer.raw(), of_two(hook));
        unsafe {
            make!(tn_module_register_forward_hook(
                layer,
                Some(see_two),
                self.prepend,
                self.always_call,
                user(hook),
                DESTROY,
            ))
        }
    }

    /// Sees the outputs' gradients, and may replace them: PyTorch's full backward pre-hook.
    pub fn before_backward<Output: Tensors>(
        self,
        hook: impl Fn(&Layer, &Output) -> Result<Option<Output>> + Send + Sync + 'static,
    ) -> Result<Hook> {
        let (layer, hook) = (self.layer.raw(), of_one(hook));
        unsafe {
            make!(tn_module_register_full_backward_pre_hook(
                layer,
                Some(see_one),
                self.prepend,
                user(hook),
                DESTROY,
            ))
        }
    }

    /// Sees the gradients of the inputs and of the outputs, and may replace the first: PyTorch's
    /// full backward hook. An input that requires no gradient has `None`.
    pub fn after_backward<Input: Tensors, Output: Tensors>(
        self,
        hook: impl Fn(&Layer, &Input, &Output) -> Result<Option<Input>> + Send + Sync + 'static,
    ) -> Result<Hook> {
        let (layer, hook) = (self.layer.raw(), of_two(hook));
        unsafe {
            make!(tn_module_register_full_backward_hook(
                layer,
                Some(see_two),
                self.prepend,
                user(hook),
                DESTROY,
            ))
        }
    }
}

fn of_one<T: Tensors>(
    hook: impl Fn(&Layer, &T) -> Result<Option<T>> + Send + Sync + 'static,
) -> Closure {
    Box::new(move |layer, tensors, _| {
        let replacement = hook(layer, &T::from_slots(tensors)?)?;
        replacement.map(List::of_tensors).transpose()
    })
}

fn of_two<A: Tensors, B: Tensors, R: Tensors>(
    hook: impl Fn(&Layer, &A, &B) -> Result<Option<R>> + Send + Sync + 'static,
) -> Closure {
    Box::new(move |layer, first, second| {
        let replacement = hook(layer, &A::from_slots(first)?, &B::from_slots(second)?)?;
        replacement.map(List::of_tensors).transpose()
    })
}

unsafe extern "C" fn see_one(
    cx: *mut sys::tn_context,
    layer: *mut sys::tn_module,
    tensors: *const *mut sys::tn_tensor,
    count: i64,
    user: *mut c_void,
) -> *mut sys::tn_list {
    unsafe { see_two(cx, layer, tensors, count, ptr::null(), 0, user) }
}

unsafe extern "C" fn see_two(
    cx: *mut sys::tn_context,
    layer: *mut sys::tn_module,
    first: *const *mut sys::tn_tensor,
    first_count: i64,
    second: *const *mut sys::tn_tensor,
    second_count: i64,
    user: *mut c_void,
) -> *mut sys::tn_list {
    unsafe {
        run_for_handle(cx, user, |hook: &Closure| {
            let first = lent_tensors(first, first_count);
            hook(&lent(layer), first, lent_tensors(second, second_count))
        })
    }
}
