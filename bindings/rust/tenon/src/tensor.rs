//! Tensors, to and from Rust's own arrays and text. Their ops are generated.

use std::{fmt, ptr};

use crate::callback::{DESTROY, user};
use crate::ffi::{Raw, count};
use crate::{DType, Element, Error, ErrorKind, Literal, Numbers, Result, no_grad};

handle! {
    /// An array on a device, which autograd can follow.
    ///
    /// It is a counted reference, as an `Arc` is: `clone` gives the same tensor, and
    /// [`deep_clone`](Self::deep_clone) a copy. An op whose name ends in `_` writes in place, and
    /// fails with [`ErrorKind::Conflict`] if another thread is using that memory.
    pub Tensor(tn_tensor)
}

/// A tensor from a literal, on the default device. Floats become float32, and integers int64.
///
/// ```
/// let x = tenon::tensor([[1.0, 2.0], [3.0, 4.0]])?;
/// assert_eq!(x.to_string(), "tensor([[1., 2.],\n        [3., 4.]])");
/// # tenon::Result::<()>::Ok(())
/// ```
pub fn tensor<L: Literal>(literal: L) -> Result<Tensor> {
    let (mut shape, mut elements) = (Vec::new(), Vec::new());
    L::extend_shape(&mut shape);
    literal.extend_elements(&mut elements);
    Tensor::from_slice(&elements, shape)
}

fn check_fit(elements: usize, shape: &[i64]) -> Result<()> {
    let mut extents = shape.iter().map(|&extent| usize::try_from(extent).ok());
    if extents.try_fold(1, |product, extent| extent?.checked_mul(product)) == Some(elements) {
        return Ok(());
    }
    let message = format!("{elements} elements do not fill the shape {shape:?}");
    Err(Error::new(ErrorKind::Shape, message))
}

impl Tensor {
    /// A copy of row-major elements, of the same type, on the default device.
    pub fn from_slice<T: Element>(elements: &[T], shape: impl Numbers<i64>) -> Result<Self> {
        let shape = shape.numbers();
        check_fit(elements.len(), shape)?;
        let (data, dtype) = (elements.as_ptr().cast(), T::DTYPE as i32);
        unsafe {
            make!(tn_from_data(
                data,
                dtype,
                shape.as_ptr(),
                count(shape),
                ptr::null()
            ))
        }
    }

    /// A `cpu` tensor that takes over the memory of row-major elements, without a copy.
    pub fn from_vec<T: Element>(mut elements: Vec<T>, shape: impl Numbers<i64>) -> Result<Self> {
        let shape = shape.numbers();
        check_fit(elements.len(), shape)?;
        // SAFETY: the elements fill the shape, and nothing else can reach them from now on.
        unsafe {
            make!(tn_from_blob(
                elements.as_mut_ptr().cast(),
                T::DTYPE as i32,
                shape.as_ptr(),
                count(shape),
                ptr::null(),
                -1,
                user(elements),
                DESTROY,
            ))
        }
    }

    /// A copy of the elements in row-major order, converted to `T`. It waits for the device.
    ///
    /// There is no borrowed form, since an op on any clone or view could write under the borrow.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let length = self.numel()? as usize;
        let mut bits = Vec::new();
        bits.try_reserve_exact(length).map_err(|_| {
            let message = format!("to_vec: out of memory for {length} elements");
            Error::new(ErrorKind::Memory, message)
        })?;
        bits.resize(length, T::Bits::default());
        let data = bits.as_mut_ptr().cast();
        unsafe { call!(tn_to_data(self.raw(), T::DTYPE as i32, data, count(&bits))) }?;
        Ok(T::from_bits(bits))
    }

    /// The value of a tensor with one element, converted to `T`. It waits for the device.
    pub fn item<T: Element>(&self) -> Result<T> {
        match self.numel()? {
            1 => Ok(self.to_vec()?[0]),
            count => {
                let message = format!("item: the tensor has {count} elements, not one");
                Err(Error::new(ErrorKind::Shape, message))
            }
        }
    }

    /// The shape of a tensor that has `N` dimensions, as in `let [rows, columns] = x.dims()?`.
    pub fn dims<const N: usize>(&self) -> Result<[i64; N]> {
        self.shape()?.try_into().map_err(|shape| {
            let message = format!("dims: {N} dimensions were expected, but the shape is {shape:?}");
            Error::new(ErrorKind::Shape, message)
        })
    }

    /// The tensor on a device: itself, if it is there already.
    pub fn to_device(&self, device: &str) -> Result<Self> {
        self.to_with(|o| o.device(device))
    }

    /// The tensor with a dtype: itself, if it has that one already.
    pub fn to_dtype(&self, dtype: DType) -> Result<Self> {
        self.to_with(|o| o.dtype(dtype))
    }

    /// Makes a leaf collect a gradient, and returns it.
    pub fn requiring_grad(self) -> Result<Self> {
        self.requires_grad_(true)?;
        Ok(self)
    }

    /// Whether the two are the very same tensor. `equal` compares elements.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// Zeroes all the memory of a new tensor, with the gaps that `as_strided` could reach.
    pub(crate) fn zero_filled(self) -> Result<Self> {
        if self.numel()? > 0 {
            let steps = self.shape()?.into_iter().zip(self.strides()?);
            let last: i64 = steps.map(|(extent, stride)| (extent - 1) * stride).sum();
            let _unrecorded = no_grad();
            self.as_strided(last + 1, 1)?.zero_()?;
        }
        Ok(self)
    }
}

/// Writes text that the library made, or else why it could not: `println!` would panic on `Err`.
pub(crate) fn write_text(f: &mut fmt::Formatter, text: Result<String>) -> fmt::Result {
    match text {
        Ok(text) => f.write_str(&text),
        Err(error) => write!(f, "<{error}>"),
    }
}

/// The tensor as PyTorch prints it. A precision, as in `{:.2}`, sets the digits after the point.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = match f.precision() {
            Some(digits) => self.format_with(|o| o.precision(digits as i64)),
            None => self.format(),
        };
        write_text(f, text)
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The name that Tenon's messages use, such as `float32`.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl DType {
    /// The bytes in one element.
    pub fn size(self) -> Result<i64> {
        crate::sys::load()?;
        Ok(unsafe { crate::sys::tn_dtype_size(self as i32) })
    }
}
