//! Datasets, samplers and collate functions that are written in Rust, and loaders as iterators.
//!
//! A loader's workers call these closures at the same time, each on a context of its own, whose
//! generator is seeded for the example. One that draws only from that generator gives the same
//! batches with any number of workers.

use std::ffi::c_void;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use crate::callback::{DESTROY, lent, run_for_handle, user};
use crate::ffi::Raw;
use crate::value::List;
use crate::{Dataset, FromValue, Loader, Result, Sampler, Value, sys};

type Source = Box<dyn Fn(i64) -> Result<Value> + Send + Sync>;
type Transform = Box<dyn Fn(Value) -> Result<Value> + Send + Sync>;

fn source<T: Into<Value>>(make: impl Fn(i64) -> Result<T> + Send + Sync + 'static) -> Source {
    Box::new(move |index| make(index).map(T::into))
}

fn transform<T: FromValue, U: Into<Value>>(
    make: impl Fn(T) -> Result<U> + Send + Sync + 'static,
) -> Transform {
    Box::new(move |value| make(value.cast()?).map(U::into))
}

unsafe extern "C" fn run_source<Owner>(
    cx: *mut sys::tn_context,
    _: *mut Owner,
    index: i64,
    user: *mut c_void,
) -> *mut sys::tn_handle {
    unsafe { run_for_handle(cx, user, |source: &Source| source(index)?.to_object()) }
}

unsafe extern "C" fn run_transform<Input>(
    cx: *mut sys::tn_context,
    _: *mut sys::tn_dataset,
    input: *mut Input,
    user: *mut c_void,
) -> *mut sys::tn_handle {
    unsafe {
        run_for_handle(cx, user, |transform: &Transform| {
            let input = lent(input.cast::<sys::tn_handle>());
            transform(Value::from_object(Some((*input).clone()))?)?.to_object()
        })
    }
}

impl Dataset {
    /// A dataset of `length` examples, each made from its index when it is read. A loader's workers
    /// call `example` at the same time.
    pub fn from_fn<T: Into<Value>>(
        length: i64,
        example: impl Fn(i64) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Self> {
        let example = source(example);
        unsafe {
            make!(tn_dataset_new(
                length,
                Some(run_source),
                user(example),
                DESTROY
            ))
        }
    }

    /// The same examples, transformed as they are read. `change` must not write to its argument.
    pub fn map<T: FromValue, U: Into<Value>>(
        &self,
        change: impl Fn(T) -> Result<U> + Send + Sync + 'static,
    ) -> Result<Self> {
        let change = transform(change);
        unsafe {
            make!(tn_dataset_map(
                self.raw(),
                Some(run_transform),
                user(change),
                DESTROY
            ))
        }
    }
}

impl Sampler {
    /// A sampler that gives `draw(epoch)`: an integer tensor of indices, or a `Vec` with one such
    /// tensor for each batch.
    pub fn from_fn<T: Into<Value>>(
        draw: impl Fn(i64) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Self> {
        unsafe {
            make!(tn_sampler_new(
                Some(run_source),
                user(source(draw)),
                DESTROY
            ))
        }
    }
}

/// A batch of examples that have one structure. Tensors are stacked, numbers become a vector,
/// strings a list, and lists and dicts are collated item by item.
pub fn default_collate(examples: impl IntoIterator<Item: Into<Value>>) -> Result<Value> {
    let examples: Vec<Value> = examples.into_iter().map(Into::into).collect();
    Value::from_object(unsafe { call!(tn_default_collate(List::of(&examples)?.raw())) }?)
}

impl Loader {
    /// The batches of one epoch, each as a `B`. If an earlier loop left its epoch unfinished, this
    /// is the next one; a position that was just restored is kept.
    ///
    /// ```
    /// use tenon::{Dataset, Loader, Tensor};
    ///
    /// let squares = Dataset::from_fn(5, |index| Ok((index, index * index)))?;
    /// let loader = Loader::new_with(&squares, |o| o.batch_size(2).num_workers(2))?;
    /// for batch in loader.batches() {
    ///     let (x, y): (Tensor, Tensor) = batch?;
    ///     assert!(x.square()?.equal(&y)?);
    /// }
    /// # tenon::Result::<()>::Ok(())
    /// ```
    pub fn batches<B: FromValue>(&self) -> Batches<'_, B> {
        Batches {
            loader: Some(self),
            has_begun: false,
            batch: PhantomData,
        }
    }

    /// The next batch, or `None` at the end of an epoch, after which the next epoch starts.
    pub fn next_batch<B: FromValue>(&self) -> Result<Option<B>> {
        let batch = unsafe { call!(tn_loader_next(self.raw())) }?;
        Value::from_object(batch)?.cast()
    }

    /// Makes later batches with `collate`, in place of [`default_collate`].
    pub fn set_collate<T: FromValue, B: Into<Value>>(
        &self,
        collate: impl Fn(Vec<T>) -> Result<B> + Send + Sync + 'static,
    ) -> Result<()> {
        let collate = transform(collate);
        unsafe {
            call!(tn_loader_set_collate(
                self.raw(),
                Some(run_transform),
                user(collate),
                DESTROY
            ))
        }
    }
}

/// One epoch of a loader. It ends after an error, and [`Loader::next_batch`] goes on from there.
#[derive(Debug)]
#[must_use = "a loader makes batches only as they are asked for"]
pub struct Batches<'a, B> {
    loader: Option<&'a Loader>,
    has_begun: bool,
    batch: PhantomData<fn() -> B>,
}

impl<B: FromValue> Iterator for Batches<'_, B> {
    type Item = Result<B>;

    fn next(&mut self) -> Option<Result<B>> {
        let loader = self.loader.take()?;
        if !std::mem::replace(&mut self.has_begun, true)
            && let Err(error) = loader.begin()
        {
            return Some(Err(error));
        }
        let batch = loader.next_batch().transpose()?;
        self.loader = batch.is_ok().then_some(loader);
        Some(batch)
    }
}

impl<B: FromValue> FusedIterator for Batches<'_, B> {}

impl<'a> IntoIterator for &'a Loader {
    type Item = Result<Value>;
    type IntoIter = Batches<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.batches()
    }
}
