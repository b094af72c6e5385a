//! Which context a call uses: the thread's own, one that was entered, or a callback's.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::ptr::{self, NonNull};

use crate::{Error, ErrorKind, Result, sys};

thread_local! {
    /// NULL until a call needs a context.
    static CURRENT: Cell<*mut sys::tn_context> = const { Cell::new(ptr::null_mut()) };
    static AT_EXIT: FreeCurrent = const { FreeCurrent };
}

/// The modes, the default device and the random generator that calls use.
///
/// Each thread has one of its own, so most programs never name this type. Make one for work that
/// moves between threads or shares a thread with other work, as a future does.
///
/// ```
/// let mut serving = tenon::Context::new()?;
/// serving.enter(|| tenon::set_grad_enabled(false))?;
/// assert!(tenon::is_grad_enabled()?);
///
/// let elsewhere = std::thread::spawn(move || serving.enter(tenon::is_grad_enabled));
/// assert!(!elsewhere.join().unwrap()?);
/// # tenon::Result::<()>::Ok(())
/// ```
#[derive(Debug)]
pub struct Context(NonNull<sys::tn_context>);

// SAFETY: a context may move between threads, and `enter` borrows it exclusively.
unsafe impl Send for Context {}

impl Context {
    /// A context with gradients on, `cpu` as its device and a randomly seeded generator.
    pub fn new() -> Result<Self> {
        new_context().map(Self)
    }

    /// Runs `work` on this context, in place of the thread's.
    pub fn enter<T>(&mut self, work: impl FnOnce() -> T) -> T {
        // SAFETY: the context is borrowed for as long as it is current.
        let _entered = unsafe { Entered::new(self.0.as_ptr()) };
        work()
    }

    /// Runs a future on this context, whichever thread polls it. Its modes and its random stream
    /// last across every `.await`, and no other task sees them.
    pub async fn run<T>(mut self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        poll_fn(|task| self.enter(|| future.as_mut().poll(task))).await
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { sys::tn_context_free(self.0.as_ptr()) }
    }
}

fn new_context() -> Result<NonNull<sys::tn_context>> {
    sys::load()?;
    let context = NonNull::new(unsafe { sys::tn_context_new() });
    context.ok_or_else(|| Error::new(ErrorKind::Memory, "out of memory for a context"))
}

/// The context for the next call. It holds no error and has no scope open.
pub(crate) fn current() -> Result<*mut sys::tn_context> {
    let context = CURRENT.get();
    if context.is_null() {
        return make_current();
    }
    Ok(context)
}

pub(crate) fn is_current(context: *mut sys::tn_context) -> bool {
    CURRENT.get() == context
}

#[cold]
fn make_current() -> Result<*mut sys::tn_context> {
    CURRENT.set(new_context()?.as_ptr());
    // This fails only while the thread is already exiting.
    let _ = AT_EXIT.try_with(|_| ());
    Ok(CURRENT.get())
}

/// Makes a context current until it is dropped.
pub(crate) struct Entered {
    outer: *mut sys::tn_context,
}

impl Entered {
    /// # Safety
    ///
    /// The context must be this thread's to use until the result is dropped.
    pub(crate) unsafe fn new(context: *mut sys::tn_context) -> Self {
        let outer = CURRENT.replace(context);
        Self { outer }
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

struct FreeCurrent;

impl Drop for FreeCurrent {
    fn drop(&mut self) {
        drop(NonNull::new(CURRENT.replace(ptr::null_mut())).map(Context));
    }
}

/// Runs code that the library reaches in the middle of a call, with no context to give it. Should
/// the code need one, it gets a new one, since the current one is not fit to be reentered.
pub(crate) fn apart<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: NULL is no context.
    let _entered = unsafe { Entered::new(ptr::null_mut()) };
    let _free = FreeCurrent;
    work()
}
