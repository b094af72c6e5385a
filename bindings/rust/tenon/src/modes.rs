//! Guards that set a mode of the current context, and restore it when they are dropped.

use crate::ffi::c_text;
use crate::{DType, Result, Stream, context, sys};

type SetFlag = unsafe fn(*mut sys::tn_context, bool) -> bool;

/// Holds a mode until it is dropped. Drop guards in the reverse of their order, as scopes do.
///
/// A guard is not `Send`, so a future that holds one across an `.await` cannot change threads. To
/// keep a mode for a whole task, set it inside [`Context::run`](crate::Context::run).
#[derive(Debug)]
#[must_use = "the mode ends when the guard is dropped: bind it, as in `let _guard = ...`"]
pub struct ModeGuard {
    /// Only ever compared, since a guard may outlive the context that it was made on.
    context: *mut sys::tn_context,
    undo: Undo,
}

#[derive(Debug)]
enum Undo {
    Nothing,
    Flag(SetFlag, bool),
    Autocast(sys::tn_dtype),
    Device(String),
    Stream(Stream),
    Range,
}

impl ModeGuard {
    /// With no library there is no mode to set, and the first op will say so.
    fn new(change: impl FnOnce(*mut sys::tn_context) -> Undo) -> Self {
        let (context, undo) = match context::current() {
            Ok(context) => (context, change(context)),
            Err(_) => (std::ptr::null_mut(), Undo::Nothing),
        };
        Self { context, undo }
    }

    fn flag(set: SetFlag, value: bool) -> Self {
        Self::new(|cx| Undo::Flag(set, unsafe { set(cx, value) }))
    }
}

impl Drop for ModeGuard {
    fn drop(&mut self) {
        if !context::is_current(self.context) {
            return;
        }
        // None of these fails with a value that the context has had before.
        let _ = match &self.undo {
            Undo::Nothing => Ok(()),
            Undo::Flag(set, old) => {
                unsafe { set(self.context, *old) };
                Ok(())
            }
            Undo::Autocast(old) => unsafe { call!(tn_set_autocast(*old)) }.map(drop),
            Undo::Device(old) => crate::set_default_device(old),
            Undo::Stream(old) => crate::set_stream(old),
            Undo::Range => unsafe { call!(tn_profiler_range_pop()) },
        };
    }
}

/// Stops recording ops for backward.
///
/// ```
/// let x = tenon::tensor([1.0, 2.0])?.requiring_grad()?;
/// let guard = tenon::no_grad();
/// assert!(!x.exp()?.requires_grad()?);
/// drop(guard);
/// assert!(x.exp()?.requires_grad()?);
/// # tenon::Result::<()>::Ok(())
/// ```
pub fn no_grad() -> ModeGuard {
    ModeGuard::flag(sys::tn_set_grad_enabled, false)
}

/// Records ops for backward, even inside [`no_grad`].
pub fn enable_grad() -> ModeGuard {
    ModeGuard::flag(sys::tn_set_grad_enabled, true)
}

/// As [`no_grad`], but new tensors can never be saved for backward, nor changed outside the mode.
pub fn inference_mode() -> ModeGuard {
    ModeGuard::flag(sys::tn_set_inference_mode, true)
}

/// Makes backward fail at the first gradient that holds a NaN, naming the op behind it.
pub fn detect_anomaly() -> ModeGuard {
    ModeGuard::flag(sys::tn_set_detect_anomaly, true)
}

/// Makes kernels give the same bits for the same inputs, even if that is slower.
pub fn deterministic() -> ModeGuard {
    ModeGuard::flag(sys::tn_use_deterministic_algorithms, true)
}

/// Runs ops in mixed precision, with `DType::BFloat16` or `DType::Float16`; `None` suspends that.
pub fn autocast(dtype: impl Into<Option<DType>>) -> Result<ModeGuard> {
    let old = set_autocast(dtype)?;
    Ok(ModeGuard::new(|_| Undo::Autocast(raw_dtype(old))))
}

/// As [`autocast`], until further notice. It returns the setting that it replaces.
pub fn set_autocast(dtype: impl Into<Option<DType>>) -> Result<Option<DType>> {
    let dtype = raw_dtype(dtype.into());
    optional_dtype(unsafe { call!(tn_set_autocast(dtype)) }?)
}

/// The half type that autocast is on with.
pub fn autocast_dtype() -> Result<Option<DType>> {
    optional_dtype(unsafe { call!(tn_get_autocast()) }?)
}

fn raw_dtype(dtype: Option<DType>) -> sys::tn_dtype {
    dtype.map_or(sys::TN_DTYPE_DEFAULT, |dtype| dtype as i32)
}

fn optional_dtype(raw: sys::tn_dtype) -> Result<Option<DType>> {
    let is_set = raw != sys::TN_DTYPE_DEFAULT;
    is_set.then(|| DType::from_raw(raw)).transpose()
}

/// Puts new tensors and modules on a device, unless they name another.
pub fn on_device(device: &str) -> Result<ModeGuard> {
    let old = crate::device_name()?;
    crate::set_default_device(device)?;
    Ok(ModeGuard::new(|_| Undo::Device(old)))
}

/// Makes a stream the current one of its device.
pub fn on_stream(stream: &Stream) -> Result<ModeGuard> {
    let device = stream.device()?;
    let old = crate::current_stream_with(|o| o.device(&device))?;
    crate::set_stream(stream)?;
    Ok(ModeGuard::new(|_| Undo::Stream(old)))
}

/// Opens a named range in the profile, if one is being taken.
pub fn profiler_range(name: &str) -> Result<ModeGuard> {
    unsafe { call!(tn_profiler_range_push(c_text(name)?.as_ptr())) }?;
    Ok(ModeGuard::new(|_| Undo::Range))
}
