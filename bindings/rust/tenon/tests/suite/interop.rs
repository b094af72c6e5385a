use std::sync::Arc;

use tenon::{DType, Result, Stream, Tensor, UserKernel, tensor};

use crate::floats;

#[test]
fn dlpack_shares_memory() -> Result<()> {
    let x = tensor([1.0, 2.0])?;
    let shared = unsafe { Tensor::from_dlpack(x.to_dlpack(None)?, None) }?;
    shared.mul_(2)?;
    assert_eq!(floats(&x), [2.0, 4.0]);
    Ok(())
}

#[test]
fn foreign_memory_is_kept_for_as_long_as_a_view_is() -> Result<()> {
    let (mut bytes, owner) = ([0u8, 2, 255], Arc::new(()));
    let data = bytes.as_mut_ptr().cast();
    let x = unsafe { Tensor::from_raw_parts(data, DType::Bool, &[3], None, owner.clone()) }?;
    assert_eq!(unsafe { x.host_data() }?, data);
    let view = x.get(..)?;
    drop(x);
    let read: Vec<u8> = view.to_vec::<bool>()?.into_iter().map(u8::from).collect();
    assert_eq!((read, Arc::strong_count(&owner)), (vec![0, 1, 1], 2));
    drop(view);
    assert_eq!(Arc::strong_count(&owner), 1);
    Ok(())
}

#[test]
fn a_kernel_of_our_own_runs_on_a_side_stream_of_the_simulator() -> Result<()> {
    let source = "__global__ void scale(float *y, const float *x, float a, int64_t count) {
        if (threadIdx.x < count) y[threadIdx.x] = a * x[threadIdx.x];
    }";
    let _device = tenon::on_device("gpusim")?;
    let (x, y) = (tensor([1.0, 2.0])?, tensor([0.0, 0.0])?);
    let (scale, stream) = (UserKernel::compile(source, "scale", 64)?, Stream::new()?);
    {
        let _stream = tenon::on_stream(&stream)?;
        assert_eq!(tenon::current_stream()?.id()?, stream.id()?);
        unsafe { scale.launch(1, &[Some(&y), Some(&x), Some(&2.5), Some(&2)], 0) }?;
    }
    assert_eq!(tenon::current_stream()?.id()?, 0);
    assert_eq!(floats(&y), [2.5, 5.0]);
    Ok(())
}
