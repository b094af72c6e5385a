//! The library's dicts, which states and checkpoints are made of.

use std::fmt;

use crate::ffi::{Raw, c_text, read_text};
use crate::{Error, FromValue, Result, Value};

handle! {
    /// A map to [`Value`]s that keeps its order of insertion. A clone is the same dict.
    pub Dict(tn_dict)
}

/// A [`Dict`] of these entries, as a `Result`.
///
/// ```
/// let run = tenon::dict! { "epoch" => 3, "losses" => vec![0.9, 0.4] }?;
/// assert_eq!(run.get::<Vec<f64>>("losses")?, [0.9, 0.4]);
/// # tenon::Result::<()>::Ok(())
/// ```
#[macro_export]
macro_rules! dict {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Dict::from_entries::<$crate::Key, $crate::Value>([
            $(($crate::Key::from($key), $crate::Value::from($value))),*
        ])
    };
}

/// A key of a [`Dict`]. The integer 1 and the string "1" differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// An integer, as in an optimizer's state.
    Int(i64),
    /// A string.
    Name(String),
}

impl From<i64> for Key {
    fn from(key: i64) -> Self {
        Self::Int(key)
    }
}

impl From<&str> for Key {
    fn from(key: &str) -> Self {
        Self::Name(key.into())
    }
}

impl From<String> for Key {
    fn from(key: String) -> Self {
        Self::Name(key)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(key) => key.fmt(f),
            Self::Name(key) => key.fmt(f),
        }
    }
}

/// Calls whichever of two functions takes this kind of key.
macro_rules! by_key {
    ($dict:expr, $key:expr, $by_name:ident | $by_int:ident $(, $value:expr)?) => {
        match $key {
            Key::Name(key) => unsafe {
                call!($by_name($dict.raw(), c_text(key)?.as_ptr() $(, $value)?))
            },
            Key::Int(key) => unsafe { call!($by_int($dict.raw(), *key $(, $value)?)) },
        }
    };
}

impl Dict {
    /// An empty dict.
    pub fn new() -> Result<Self> {
        unsafe { make!(tn_dict_new()) }
    }

    /// A dict of these entries. [`dict!`] takes values of different types.
    pub fn from_entries<K: Into<Key>, V: Into<Value>>(
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self> {
        let dict = Self::new()?;
        for (key, value) in entries {
            dict.insert(key, value)?;
        }
        Ok(dict)
    }

    /// The number of entries.
    pub fn len(&self) -> Result<i64> {
        unsafe { call!(tn_dict_size(self.raw())) }
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// Whether there is an entry under `key`.
    pub fn contains_key(&self, key: impl Into<Key>) -> Result<bool> {
        by_key!(self, &key.into(), tn_dict_has | tn_dict_has_int)
    }

    /// The value under `key`. It fails if there is none, or if it is not a `T`.
    pub fn get<T: FromValue>(&self, key: impl Into<Key>) -> Result<T> {
        let key = key.into();
        let value = Value::from_object(by_key!(self, &key, tn_dict_get | tn_dict_get_int)?)?;
        let naming_key = |error: Error| Error::new(error.kind(), format!("entry '{key}': {error}"));
        value.cast().map_err(naming_key)
    }

    /// Adds an entry at the end, or replaces the value of the one under `key`.
    pub fn insert(&self, key: impl Into<Key>, value: impl Into<Value>) -> Result<()> {
        let value = value.into().to_object()?;
        by_key!(
            self,
            &key.into(),
            tn_dict_set | tn_dict_set_int,
            value.raw()
        )
    }

    /// Removes the entry under `key`, if there is one.
    pub fn remove(&self, key: impl Into<Key>) -> Result<()> {
        by_key!(self, &key.into(), tn_dict_remove | tn_dict_remove_int)
    }

    /// The keys, in order.
    pub fn keys(&self) -> Result<Vec<Key>> {
        let key = |index| {
            let mut number = 0;
            if unsafe { call!(tn_dict_int_key_at(self.raw(), index, &mut number)) }? {
                return Ok(Key::Int(number));
            }
            self.name_at(index).map(Key::Name)
        };
        (0..self.len()?).map(key).collect()
    }

    /// The entries, in order. An integer key comes as its digits.
    pub fn entries<T: FromValue>(&self) -> Result<Vec<(String, T)>> {
        let entry = |index| {
            let value = unsafe { call!(tn_dict_value_at(self.raw(), index)) }?;
            Ok((self.name_at(index)?, Value::from_object(value)?.cast()?))
        };
        (0..self.len()?).map(entry).collect()
    }

    fn name_at(&self, index: i64) -> Result<String> {
        read_text(|key, capacity| unsafe {
            call!(tn_dict_key_at(self.raw(), index, key, capacity))
        })
    }
}

/// Only the keys, since a dict may hold itself.
impl fmt::Debug for Dict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let keys = self.keys().map(|keys| {
            let keys: Vec<_> = keys.iter().map(Key::to_string).collect();
            format!("Dict{keys:?}")
        });
        crate::tensor::write_text(f, keys)
    }
}
