//! Checkpoints in byte streams, and the states that they hold. Those in files are generated.

use std::io::{Read, Write};
use std::ptr;

use crate::callback::{DESTROY, user};
use crate::ffi::{Raw, count};
use crate::{CheckpointFile, Dict, Result, Value};

/// As [`save`](crate::save), to a stream. The whole file is first made in memory.
pub fn save_to(tree: impl Into<Value>, mut writer: impl Write) -> Result<()> {
    let tree = tree.into().to_object()?;
    let bytes = unsafe { make!(tn_save_to_memory(tree.raw(), ptr::null())) }?;
    writer.write_all(bytes.as_slice()?)?;
    Ok(writer.flush()?)
}

/// As [`load`](crate::load), from a stream, which is read to its end.
pub fn load_from(reader: impl Read) -> Result<Value> {
    crate::load_from_memory(&read_all(reader)?)
}

/// As [`restore`](crate::restore), from a stream, which is read to its end.
pub fn restore_from(run: impl Into<Value>, reader: impl Read) -> Result<()> {
    let file = CheckpointFile::from_bytes(read_all(reader)?)?;
    crate::restore_from_tree(run, &file.tree()?.cast()?)
}

fn read_all(mut reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl CheckpointFile {
    /// As [`open`](Self::open), on the bytes of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let (data, length) = (bytes.as_ptr(), count(&bytes));
        // SAFETY: the file owns the bytes, so they stay as they are.
        unsafe { make!(tn_file_open_memory(data, length, user(bytes), DESTROY)) }
    }
}

macro_rules! stateful {
    ($($type:ident),*) => {$(
        impl crate::$type {
            /// All that a resumed run needs of this object. Its tensors may share the object's
            /// memory: `deep_clone` them to keep a snapshot.
            pub fn state_dict(&self) -> Result<Dict> {
                unsafe { make!(tn_state_dict(self.0.raw())) }
            }

            /// Takes on a copy of a state. If that fails, the object is as it was.
            pub fn load_state_dict(&self, state_dict: &Dict) -> Result<()> {
                unsafe { call!(tn_load_state_dict(self.0.raw(), state_dict.raw())) }
            }
        }
    )*};
}

stateful!(EarlyStopping, Generator, GradScaler);
stateful!(Loader, Optimizer, Scheduler);
