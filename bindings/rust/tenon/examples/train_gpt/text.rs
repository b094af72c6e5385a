//! A file as tokens, one for each distinct byte.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tenon::{Error, ErrorKind, Result, Tensor};

const LARGEST: u64 = 1 << 30;

pub struct Text {
    pub tokens: Tensor,
    /// The byte that each token stands for.
    pub alphabet: Vec<u8>,
}

impl Text {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = read_bytes(path).map_err(|error| {
            let message = format!("cannot read {}: {error}", path.display());
            Error::new(ErrorKind::Io, message)
        })?;
        let mut occurs = [false; 256];
        for &byte in &bytes {
            occurs[usize::from(byte)] = true;
        }
        let alphabet: Vec<u8> = (0..=255).filter(|&it| occurs[usize::from(it)]).collect();
        for byte in &mut bytes {
            *byte = alphabet.partition_point(|earlier| earlier < byte) as u8;
        }
        let tokens = Tensor::from_slice(&bytes, bytes.len() as i64)?;
        Ok(Self { tokens, alphabet })
    }

    /// Some tokens as text that is safe to print on a terminal.
    pub fn spell(&self, tokens: &Tensor) -> Result<String> {
        let tokens = tokens.to_vec::<u8>()?;
        let bytes: Vec<u8> = tokens
            .iter()
            .map(|&it| self.alphabet[it as usize])
            .collect();
        let text = String::from_utf8_lossy(&bytes).replace('\r', "");
        Ok(text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "?"))
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe has no size to ask for, so the reading is bounded too.
    if file.metadata()?.len() > LARGEST
        || file.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST
    {
        return Err(io::Error::other("it is over the limit of 1 GiB"));
    }
    Ok(bytes)
}
