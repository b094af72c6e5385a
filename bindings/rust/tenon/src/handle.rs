//! Counted references to the library's objects.

use std::fmt;
use std::ptr::NonNull;

use crate::ffi::{Raw, Returned};
use crate::{Kind, Result, callback, context, sys};

/// Declares the Rust type of a handle. It and its `Option` are laid out as the C pointer is.
macro_rules! handle {
    ($(#[$attribute:meta])* $visibility:vis $name:ident($raw:ident)) => {
        $(#[$attribute])*
        #[derive(Clone)]
        #[repr(transparent)]
        $visibility struct $name(pub(crate) $crate::Object);

        #[allow(dead_code, reason = "a private handle needs only some of these")]
        impl $name {
            /// The C handle, for as long as `self` lives.
            #[inline]
            $visibility fn as_raw(&self) -> *mut $crate::sys::$raw {
                self.0.as_raw().cast()
            }

            /// Takes over a reference from C. NULL gives `None`.
            ///
            /// # Safety
            ///
            /// The caller must own the reference, and so no scope may.
            #[inline]
            $visibility unsafe fn from_raw(raw: *mut $crate::sys::$raw) -> Option<Self> {
                unsafe { $crate::Object::from_raw(raw.cast()) }.map(Self)
            }
        }

        impl $crate::ffi::Raw for $name {
            type Pointee = $crate::sys::$raw;

            #[inline]
            fn raw(&self) -> *mut Self::Pointee {
                self.as_raw()
            }
        }

        impl $crate::ffi::Returned for *mut $crate::sys::$raw {
            type Owned = Option<$name>;

            #[inline]
            unsafe fn own(self) -> Option<$name> {
                unsafe { $name::from_raw(self) }
            }
        }

        impl AsRef<Self> for $name {
            #[inline]
            fn as_ref(&self) -> &Self {
                self
            }
        }
    };
}

/// A counted reference to any of the library's objects. A clone refers to the same object.
#[repr(transparent)]
pub struct Object(NonNull<sys::tn_handle>);

// SAFETY: counts are atomic, and each call claims the objects that it uses, so that a write that
// would race is an error instead.
unsafe impl Send for Object {}
unsafe impl Sync for Object {}

impl Object {
    /// What the object is.
    pub fn kind(&self) -> Result<Kind> {
        Kind::from_raw(self.raw_kind())
    }

    /// The C handle, for as long as `self` lives.
    #[inline]
    pub fn as_raw(&self) -> *mut sys::tn_handle {
        self.0.as_ptr()
    }

    /// Takes over a reference from C. NULL gives `None`.
    ///
    /// # Safety
    ///
    /// The caller must own the reference, and so no scope may.
    #[inline]
    pub unsafe fn from_raw(raw: *mut sys::tn_handle) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }

    pub(crate) fn raw_kind(&self) -> sys::tn_kind {
        unsafe { sys::tn_kind_of(self.as_raw()) }
    }
}

impl Clone for Object {
    #[inline]
    fn clone(&self) -> Self {
        unsafe { sys::tn_retain(self.as_raw()) };
        Self(self.0)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        unsafe { sys::tn_release(self.as_raw()) };
        callback::resume_destructor_panic();
    }
}

/// Whether the two are the very same object.
impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Pointer::fmt(&self.0, f)
    }
}

impl Raw for Object {
    type Pointee = sys::tn_handle;

    fn raw(&self) -> *mut sys::tn_handle {
        self.as_raw()
    }
}

impl Returned for *mut sys::tn_handle {
    type Owned = Option<Object>;

    unsafe fn own(self) -> Option<Object> {
        unsafe { Object::from_raw(self) }
    }
}

/// How many objects of a kind are alive in the process; with `Kind::None`, of all kinds.
pub fn live_objects(kind: Kind) -> Result<i64> {
    context::current()?;
    Ok(unsafe { sys::tn_live_objects(kind as i32) })
}

/// Some handles, as the array that C takes.
pub(crate) fn handles<H: Clone>(items: impl IntoIterator<Item: AsRef<H>>) -> Vec<H> {
    let items = items.into_iter();
    items.map(|item| item.as_ref().clone()).collect()
}
