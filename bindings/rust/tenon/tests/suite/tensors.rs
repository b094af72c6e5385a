use tenon::{DType, Ellipsis, ErrorKind, NewDim, Result, Rounding, Step, Tensor, tensor};

use crate::{assert_fails, floats, integers};

#[test]
fn arrays_keep_their_type_and_literals_take_pytorchs() -> Result<()> {
    let doubles = Tensor::from_slice(&[0.1f64, 0.2], 2)?;
    assert_eq!(doubles.dtype()?, DType::Float64);
    assert_eq!(doubles.to_vec::<f64>()?, [0.1, 0.2]);
    assert_eq!(
        Tensor::from_vec(vec![-1i8, 2], [2, 1])?.to_vec::<i8>()?,
        [-1, 2]
    );
    assert_eq!(Tensor::from_vec(Vec::<f32>::new(), [0, 3])?.dims()?, [0, 3]);
    assert_eq!(tensor([0.1, 0.2])?.dtype()?, DType::Float32);
    assert_eq!(tensor([[1], [2]])?.dtype()?, DType::Int64);
    assert_eq!(tensor([true, false])?.to_vec::<bool>()?, [true, false]);
    assert_eq!(tensor(i64::MAX)?.item::<i64>()?, i64::MAX);
    assert_eq!(
        (DType::BFloat16.to_string(), DType::BFloat16.size()?),
        ("bfloat16".into(), 2)
    );
    Ok(())
}

#[test]
fn elements_must_fill_their_shape() -> Result<()> {
    for shape in [[2, 2], [-1, -3], [1 << 62, 4]] {
        assert_fails(
            Tensor::from_slice(&[0u8; 3], shape),
            ErrorKind::Shape,
            "3 elements",
        );
        assert_fails(
            Tensor::from_vec(vec![0u8; 3], shape),
            ErrorKind::Shape,
            "3 elements",
        );
    }
    assert_fails(
        tenon::ones(2)?.item::<f32>(),
        ErrorKind::Shape,
        "2 elements",
    );
    assert_fails(tenon::ones(2)?.dims::<2>(), ErrorKind::Shape, "[2]");
    let vast = tenon::ones(1)?.expand(1 << 58)?;
    assert_fails(vast.to_vec::<f32>(), ErrorKind::Memory, "to_vec");
    Ok(())
}

#[test]
fn empty_and_its_relatives_are_zeros() -> Result<()> {
    let like = tenon::ones([4, 8])?;
    let makers: [&dyn Fn() -> Result<Tensor>; 5] = [
        &|| tenon::empty([4, 8]),
        &|| like.empty_like(),
        &|| like.new_empty([4, 8]),
        &|| tenon::empty_strided([2, 2], [30, 1]),
        &|| like.new_empty_strided(2, 31),
    ];
    for make in makers {
        drop(tenon::full(32, 7.0)?); // leaves a used block in the cache
        assert_eq!(floats(&make()?.as_strided(32, 1)?), [0.0; 32]);
    }
    assert_eq!(tenon::empty([0, 2])?.numel()?, 0);
    Ok(())
}

#[test]
fn operators_compose_and_pass_an_error_on() -> Result<()> {
    let (x, y) = (tensor([1.0, 2.0])?, tensor([4.0, 8.0])?);
    assert_eq!(
        floats(&(&x * &y + &x - (&y / &x / &x)?)?.neg()?),
        [-1.0, -16.0]
    );
    assert_eq!(floats(&(1.0 - &x)?), [0.0, -1.0]);
    assert_eq!(floats(&(8 / &y + &x)?), [3.0, 3.0]);
    assert_eq!(floats(&((-&x)? % 3)?), [2.0, 1.0]);
    assert_eq!((!x.gt(1)? | y.lt(0)?)?.to_vec::<bool>()?, [true, false]);
    assert_eq!((tensor([3])? * 2)?.dtype()?, DType::Int64);
    assert_eq!((tensor([3])? * 2.0)?.dtype()?, DType::Float32);
    assert_fails(&x * tenon::ones(3) + &y, ErrorKind::Shape, "mul");
    assert_fails(&y + &x * tenon::ones(3), ErrorKind::Shape, "mul");
    Ok(())
}

#[test]
fn optional_arguments_have_pytorchs_defaults() -> Result<()> {
    let x = tensor([[1.0, 2.0], [3.0, 6.0]])?;
    assert_eq!(x.sum()?.item::<f32>()?, 12.0);
    let rows = x.sum_with(|o| o.dim(1).keepdim(true))?;
    assert_eq!((rows.dims()?, floats(&rows)), ([2, 1], vec![3.0, 9.0]));
    assert_eq!(floats(&x.var_with(|o| o.dim(0))?), [2.0, 8.0]);
    assert_eq!(floats(&x.clamp_with(|o| o.max(2))?), [1.0, 2.0, 2.0, 2.0]);
    assert_eq!(
        floats(&x.div_with(4, |o| o.rounding_mode(Rounding::Floor))?),
        [0.0, 0.0, 0.0, 1.0]
    );
    assert_eq!(floats(&x.rot90()?), [2.0, 6.0, 1.0, 3.0]);
    assert_eq!(
        integers(&tenon::arange_with(7, |o| o.start(1).step(3))?),
        [1, 4]
    );
    assert_eq!(tenon::cat_with([&x, &x], |o| o.dim(1))?.dims()?, [2, 4]);
    x.add_with_(1, |o| o.alpha(2))?;
    let (values, indices) = x.topk(1)?;
    assert_eq!(
        (floats(&values), integers(&indices)),
        (vec![4.0, 8.0], vec![1, 1])
    );
    let (_, inverse, counts) = tensor([5, 5, 1])?.unique_with(|o| o.return_counts(true))?;
    assert_eq!(integers(&counts.unwrap()), [1, 2]);
    assert!(inverse.is_none());
    Ok(())
}

#[test]
fn subscripts_read_and_write() -> Result<()> {
    let x = tenon::arange(12)?.view([3, 4])?;
    assert_eq!(integers(&x.get((Ellipsis, -1))?), [3, 7, 11]);
    assert_eq!(integers(&x.get((0, Step(1.., 2)))?), [1, 3]);
    assert_eq!(integers(&x.get((1, -2..=-1))?), [6, 7]);
    assert_eq!(x.get((NewDim, ..=1))?.dims()?, [1, 2, 4]);
    assert_eq!(
        integers(&x.get((tensor([0, 2])?, &tensor([1, 3])?))?),
        [1, 11]
    );
    x.set(x.lt(10)?, 0)?;
    x.get(0)?.set(..2, tensor([-1, -2])?)?;
    assert_eq!(x.sum()?.item::<i64>()?, 18);
    assert_fails(x.get(3), ErrorKind::Index, "3");
    Ok(())
}

#[test]
fn tensors_print_as_pytorchs_do() -> Result<()> {
    let x = tensor([0.5, 1.25])?.requiring_grad()?;
    assert_eq!(
        format!("{x}"),
        "tensor([0.5000, 1.2500], requires_grad=True)"
    );
    assert_eq!(format!("{:.2}", x.detach()?), "tensor([0.50, 1.25])");
    assert!(tenon::arange(500)?.to_string().ends_with("499])"));
    Ok(())
}

#[test]
fn a_zero_byte_in_text_is_refused() {
    assert_fails(
        tenon::set_default_device("cpu\0"),
        ErrorKind::Argument,
        "zero byte",
    );
    assert_fails(tenon::load("a\0b"), ErrorKind::Argument, "zero byte");
}
