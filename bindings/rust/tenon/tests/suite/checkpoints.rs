use std::io::{self, Write};

use tenon::{CheckpointFile, Dict, ErrorKind, FileFormat, Result, StoredTensor, Tensor, Value};
use tenon::{dict, nn, optim, tensor};

use crate::{Scratch, assert_fails, floats};

#[test]
fn every_kind_of_value_goes_through_a_stream() -> Result<()> {
    let tree = dict! {
        "plain" => (true, i64::MIN, 0.1, "naïve", vec![0u8, 255], Value::None),
        7 => vec![tensor([1.5])?],
    }?;
    let mut bytes = Vec::new();
    tenon::save_to(&tree, &mut bytes)?;
    let loaded: Dict = tenon::load_from(&bytes[..])?.cast()?;
    assert_eq!(
        loaded.get::<(bool, i64, f64, String, Vec<u8>, Option<i64>)>("plain")?,
        (true, i64::MIN, 0.1, "naïve".into(), vec![0, 255], None)
    );
    assert_eq!(floats(&loaded.get::<Vec<Tensor>>(7)?[0]), [1.5]);
    assert_fails(
        loaded.get::<String>(7),
        ErrorKind::Argument,
        "entry '7': expected a string",
    );
    assert_fails(
        tenon::load_from(&bytes[..bytes.len() - 1]),
        ErrorKind::Io,
        "load",
    );
    Ok(())
}

#[test]
pub fn a_restored_run_takes_the_same_next_step() -> Result<()> {
    let new_run = || -> Result<_> {
        let model = nn::linear(2, 1)?;
        let optimizer = optim::adam(model.parameters()?)?;
        let parts = dict! { "model" => &model, "optimizer" => &optimizer }?;
        let step = move || -> Result<Vec<f32>> {
            optimizer.zero_grad()?;
            model.call(&tensor([1.0, -2.0])?)?.square()?.backward()?;
            optimizer.step()?;
            Ok(floats(&model.parameters()?[0]))
        };
        Ok((parts, step))
    };
    let ((parts, step), (other_parts, other_step)) = (new_run()?, new_run()?);
    step()?;
    step()?;
    let mut bytes = Vec::new();
    tenon::save_to(parts, &mut bytes)?;
    tenon::restore_from(other_parts, &bytes[..])?;
    assert_eq!(other_step()?, step()?);
    Ok(())
}

#[test]
fn a_part_of_a_file_loads_alone() -> Result<()> {
    let folder = Scratch::new("part");
    let path = folder.join("weights.safetensors");
    tenon::save(dict! { "x" => tensor([1.0, 2.0, 3.0])? }?, &path)?;
    let file = CheckpointFile::open(&path)?;
    assert_eq!(file.format()?, FileFormat::Safetensors);
    let stored: StoredTensor = file.tree()?.cast::<Dict>()?.get("x")?;
    assert_eq!(
        floats(&tenon::load_stored(stored.narrow(0, 1, 2)?)?.cast()?),
        [2.0, 3.0]
    );
    Ok(())
}

#[test]
fn a_streams_own_error_is_kept() {
    struct Full;

    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let error = tenon::save_to(1, Full).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert_eq!(
        error.downcast_ref::<io::Error>().unwrap().kind(),
        io::ErrorKind::StorageFull
    );
}
