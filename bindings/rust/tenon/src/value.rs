//! The trees that checkpoints, states, examples and batches are made of.

use std::slice;

use crate::ffi::{Raw, c_text, count, read_text};
use crate::{Dict, Error, ErrorKind, Object, Result, Scalar, Tensor, sys};

/// Invokes a macro for each size of tuple, with the type and the position of each item.
macro_rules! for_tuples {
    ($macro:ident) => {
        $macro!(A 0);
        $macro!(A 0, B 1);
        $macro!(A 0, B 1, C 2);
        $macro!(A 0, B 1, C 2, D 3);
        $macro!(A 0, B 1, C 2, D 3, E 4);
        $macro!(A 0, B 1, C 2, D 3, E 4, F 5);
    };
}

/// Lets a handle be a [`Value::Object`].
macro_rules! object_value {
    ($name:ident, $kind:ident) => {
        impl From<$name> for $crate::Value {
            #[inline]
            fn from(handle: $name) -> Self {
                Self::Object(handle.0)
            }
        }

        impl $crate::FromValue for $name {
            #[inline]
            fn from_value(value: $crate::Value) -> $crate::Result<Self> {
                value
                    .into_object($crate::sys::$kind, stringify!($name))
                    .map(Self)
            }
        }
    };
}

handle!(pub(crate) List(tn_list));
handle!(pub(crate) Text(tn_string));
handle!(pub(crate) Bytes(tn_bytes));

/// Anything that a list or a [`Dict`] can hold. `From` makes one, and [`cast`](Self::cast) takes
/// it apart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// Python's `None`.
    None,
    /// A bool.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A real number.
    Float(f64),
    /// Text.
    String(String),
    /// Bytes.
    Bytes(Vec<u8>),
    /// A tensor.
    Tensor(Tensor),
    /// A list, or a tuple.
    List(Vec<Value>),
    /// A dict.
    Dict(Dict),
    /// A module, an optimizer, a loader or any other object.
    Object(Object),
}

impl Value {
    /// The value as a type of Rust's, or an error that says what it is instead.
    pub fn cast<T: FromValue>(self) -> Result<T> {
        T::from_value(self)
    }

    pub(crate) fn from_object(object: Option<Object>) -> Result<Self> {
        let Some(object) = object else {
            return Ok(Self::None);
        };
        Ok(match object.raw_kind() {
            sys::TN_KIND_TENSOR => Self::Tensor(Tensor(object)),
            sys::TN_KIND_SCALAR => Self::from_scalar(&Tensor(object))?,
            sys::TN_KIND_STRING => Self::String(Text(object).read()?),
            sys::TN_KIND_BYTES => Self::Bytes(Bytes(object).to_vec()?),
            sys::TN_KIND_LIST => Self::List(List(object).items()?),
            sys::TN_KIND_DICT => Self::Dict(Dict(object)),
            _ => Self::Object(object),
        })
    }

    fn from_scalar(scalar: &Tensor) -> Result<Self> {
        Ok(match scalar.dtype()? {
            crate::DType::Bool => Self::Bool(scalar.item_i64()? != 0),
            crate::DType::Int64 => Self::Int(scalar.item_i64()?),
            _ => Self::Float(scalar.item_f64()?),
        })
    }

    pub(crate) fn to_object(&self) -> Result<Option<Object>> {
        Ok(Some(match self {
            Self::None => return Ok(None),
            Self::Bool(value) => Scalar::Bool(*value).to_tensor()?.0,
            Self::Int(value) => Scalar::Int(*value).to_tensor()?.0,
            Self::Float(value) => Scalar::Float(*value).to_tensor()?.0,
            Self::String(text) => unsafe { make!(tn_string_new(c_text(text)?.as_ptr())) }?.0,
            Self::Bytes(bytes) => unsafe { make!(tn_bytes_new(bytes.as_ptr(), count(bytes))) }?.0,
            Self::List(items) => List::of(items)?.0,
            Self::Tensor(Tensor(object)) | Self::Dict(Dict(object)) | Self::Object(object) => {
                object.clone()
            }
        }))
    }

    pub(crate) fn into_object(self, kind: sys::tn_kind, name: &str) -> Result<Object> {
        match self {
            Self::Object(object) if object.raw_kind() == kind => Ok(object),
            other => Err(other.is_not(name)),
        }
    }

    fn is_not(&self, expected: &str) -> Error {
        let found = match self {
            Self::None => "None".into(),
            Self::Bool(value) => format!("the bool {value}"),
            Self::Int(value) => format!("the integer {value}"),
            Self::Float(value) => format!("the float {value}"),
            Self::String(_) => "a string".into(),
            Self::Bytes(_) => "bytes".into(),
            Self::Tensor(_) => "a tensor".into(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Dict(_) => "a dict".into(),
            Self::Object(object) => match object.kind() {
                Ok(kind) => format!("an object of kind {kind:?}"),
                Err(error) => return error,
            },
        };
        let message = format!("expected {expected}, but found {found}");
        Error::new(ErrorKind::Argument, message)
    }
}

impl List {
    pub(crate) fn of(items: &[Value]) -> Result<Self> {
        let objects: Vec<_> = items.iter().map(Value::to_object).collect::<Result<_>>()?;
        unsafe { make!(tn_list_new(objects.as_ptr().cast(), count(&objects))) }
    }

    pub(crate) fn len(&self) -> Result<i64> {
        unsafe { call!(tn_list_size(self.raw())) }
    }

    pub(crate) fn items<T: FromValue>(&self) -> Result<Vec<T>> {
        let item = |index| Value::from_object(unsafe { call!(tn_list_get(self.raw(), index)) }?);
        (0..self.len()?).map(|at| item(at)?.cast()).collect()
    }
}

impl Text {
    fn read(&self) -> Result<String> {
        read_text(|buffer, capacity| unsafe { call!(tn_string_text(self.raw(), buffer, capacity)) })
    }
}

impl Bytes {
    pub(crate) fn as_slice(&self) -> Result<&[u8]> {
        // SAFETY: the bytes never change, and last as long as the handle.
        unsafe {
            Ok(match call!(tn_bytes_size(self.raw()))? {
                0 => &[],
                size => slice::from_raw_parts(call!(tn_bytes_data(self.raw()))?, size as usize),
            })
        }
    }

    pub(crate) fn to_vec(&self) -> Result<Vec<u8>> {
        self.as_slice().map(<[u8]>::to_vec)
    }
}

macro_rules! into_value {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

into_value!(bool => Bool, i32 => Int, i64 => Int, u32 => Int, f32 => Float, f64 => Float);
into_value!(&str => String, String => String, &[u8] => Bytes, Vec<u8> => Bytes);
into_value!(Tensor => Tensor, Dict => Dict, Object => Object);

impl<T: Clone + Into<Value>> From<&T> for Value {
    fn from(value: &T) -> Self {
        value.clone().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}

/// A type that a [`Value`] can be read as. A list is read as a `Vec` or as a tuple.
pub trait FromValue: Sized {
    /// Fails if the value is something else.
    fn from_value(value: Value) -> Result<Self>;
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

macro_rules! from_value {
    ($type:ty, $name:literal, $($pattern:pat => $result:expr),*) => {
        impl FromValue for $type {
            fn from_value(value: Value) -> Result<Self> {
                match value {
                    $($pattern => Ok($result),)*
                    other => Err(other.is_not($name)),
                }
            }
        }
    };
}

from_value!(bool, "a bool", Value::Bool(value) => value);
from_value!(i64, "an integer", Value::Int(value) => value);
from_value!(f64, "a number", Value::Float(value) => value, Value::Int(value) => value as f64);
from_value!(String, "a string", Value::String(text) => text);
from_value!(Vec<u8>, "bytes", Value::Bytes(bytes) => bytes);
from_value!(Tensor, "a tensor", Value::Tensor(tensor) => tensor);
from_value!(Dict, "a dict", Value::Dict(dict) => dict);

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::None => Ok(None),
            other => other.cast().map(Some),
        }
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::List(items) => items.into_iter().map(T::from_value).collect(),
            other => Err(other.is_not("a list")),
        }
    }
}

macro_rules! value_tuple {
    ($($item:ident $position:tt),*) => {
        impl<$($item: Into<Value>),*> From<($($item,)*)> for Value {
            fn from(items: ($($item,)*)) -> Self {
                Self::List(vec![$(items.$position.into()),*])
            }
        }

        impl<$($item: FromValue),*> FromValue for ($($item,)*) {
            fn from_value(value: Value) -> Result<Self> {
                let length = [$($position),*].len();
                match value {
                    Value::List(mut items) if items.len() == length => {
                        Ok(($(std::mem::replace(&mut items[$position], Value::None).cast()?,)*))
                    }
                    other => Err(other.is_not(&format!("a list of {length}"))),
                }
            }
        }
    };
}

for_tuples!(value_tuple);
