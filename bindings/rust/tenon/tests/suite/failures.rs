//! Errors and panics in every kind of callback, and in destructors.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use tenon::autograd::{self, Function};
use tenon::nn::{self, Layer, Members, Module};
use tenon::{Dataset, Error, ErrorKind, FunctionCall, Loader, Result, Sampler, Tensor};
use tenon::{dict, optim, tensor};

use crate::{assert_fails, floats};

#[derive(Debug, PartialEq)]
struct Ours(u32);

impl fmt::Display for Ours {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "our error {}", self.0)
    }
}

impl std::error::Error for Ours {}

/// Gives an error, or panics instead.
#[derive(Clone, Copy)]
struct Fault(fn() -> Error);

impl Fault {
    fn strike<T>(self) -> Result<T> {
        Err(self.0())
    }
}

impl Module for Fault {
    fn members(&mut self, _: &mut Members) {}

    fn forward(&self, _: &Tensor) -> Result<Tensor> {
        let _guard = tenon::no_grad();
        self.strike()
    }
}

impl Function for Fault {
    fn forward(&self, _: &FunctionCall, x: &Tensor) -> Result<Tensor> {
        x.exp()
    }

    fn backward(&self, _: &FunctionCall, _: &Tensor) -> Result<Tensor> {
        self.strike()
    }
}

fn leaf() -> Result<Tensor> {
    tensor([1.0])?.requiring_grad()
}

fn first_batch(dataset: &Dataset, collate: Option<Fault>) -> Result<()> {
    let loader = Loader::new_with(dataset, |o| o.num_workers(1))?;
    // Dropping a loader does not wait for a busy worker, whose objects would look like a leak.
    let _closing = OnDrop(|| loader.close().unwrap());
    if let Some(fault) = collate {
        loader.set_collate(move |_: Vec<i64>| fault.strike::<i64>())?;
    }
    loader.next_batch::<Tensor>().map(drop)
}

const CALLBACKS: &[fn(Fault) -> Result<()>] = &[
    |fault| Layer::new(fault)?.call(&leaf()?).map(drop),
    |fault| fault.apply(leaf()?)?.backward(),
    |fault| nn::relu()?.apply(move |_| fault.strike()),
    |fault| autograd::gradcheck(leaf()?, move |_| fault.strike::<Tensor>()),
    |fault| optim::custom("Faulty", [leaf()?], &dict! {}?, move |_| fault.strike())?.step(),
    |fault| first_batch(&Dataset::from_fn(1, move |_| fault.strike::<i64>())?, None),
    |fault| {
        first_batch(
            &Dataset::from_fn(1, Ok)?.map(move |_: i64| fault.strike::<i64>())?,
            None,
        )
    },
    |fault| first_batch(&Dataset::from_fn(1, Ok)?, Some(fault)),
    |fault| {
        Sampler::from_fn(move |_| fault.strike::<Tensor>())?
            .indices(0)
            .map(drop)
    },
    |fault| {
        let inner = Layer::new(fault)?;
        autograd::checkpoint(leaf()?, move |x| inner.call(x)).map(drop)
    },
    |fault| {
        let x = leaf()?;
        x.register_hook(move |_| fault.strike())?;
        x.exp()?.backward()
    },
    |fault| {
        let layer = nn::relu()?;
        layer
            .hook()
            .before_forward(move |_, _: &Tensor| fault.strike())?;
        layer.call(&leaf()?).map(drop)
    },
    |fault| {
        let layer = nn::relu()?;
        layer
            .hook()
            .after_backward(move |_, _: &Tensor, _: &Tensor| fault.strike())?;
        layer.call(&leaf()?)?.backward()
    },
];

/// A panic that prints nothing.
fn panic_with_ours<T>() -> T {
    panic::resume_unwind(Box::new(Ours(7)))
}

#[track_caller]
fn assert_panics_with_ours<T>(work: impl FnOnce() -> T) {
    let payload = panic::catch_unwind(AssertUnwindSafe(work))
        .map(drop)
        .expect_err("a panic");
    assert_eq!(payload.downcast_ref(), Some(&Ours(7)));
    assert_context_works();
}

fn assert_context_works() {
    assert!(leaf().unwrap().exp().unwrap().requires_grad().unwrap());
}

#[test]
pub fn a_callbacks_error_comes_back_intact() {
    for callback in CALLBACKS {
        let error = callback(Fault(|| Error::custom(Ours(7)))).unwrap_err();
        assert_eq!(error.downcast_ref(), Some(&Ours(7)), "{error}");
        assert_eq!(error.kind(), ErrorKind::User);
        assert!(error.message().contains("our error 7"), "{error}");
        assert_context_works();
    }
}

#[test]
pub fn a_callbacks_panic_goes_on_in_its_caller() -> Result<()> {
    for callback in CALLBACKS {
        assert_panics_with_ours(|| callback(Fault(panic_with_ours)));
    }
    let optimizer = optim::sgd([leaf()?])?;
    assert_panics_with_ours(|| optim::lambda_lr(&optimizer, |_| panic_with_ours()));
    Ok(())
}

#[test]
fn an_error_says_which_module_it_came_from() -> Result<()> {
    let model = nn::sequential([nn::relu()?, Layer::new(Fault(|| Error::custom("no\0")))?])?;
    assert_fails(
        model.call(&leaf()?),
        ErrorKind::User,
        "no\\0 (in module 1: Fault)",
    );
    Ok(())
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0()
    }
}

fn dataset_with(length: i64, on_drop: impl Fn() + Send + Sync + 'static) -> Result<Dataset> {
    let held = OnDrop(on_drop);
    Dataset::from_fn(length, move |index| {
        let _ = &held;
        Ok(index)
    })
}

#[test]
fn a_destructors_panic_goes_on_once_the_library_has_returned() -> Result<()> {
    let dataset = dataset_with(1, panic_with_ours)?;
    assert_panics_with_ours(|| drop(dataset));
    assert_panics_with_ours(|| dataset_with(-1, panic_with_ours));
    Ok(())
}

#[test]
fn a_destructor_may_use_tenon_in_the_middle_of_a_failed_call() {
    let made = Arc::new(Mutex::new(None));
    let slot = made.clone();
    let refused = dataset_with(-1, move || *slot.lock().unwrap() = Some(tenon::ones(2)));
    assert_fails(refused, ErrorKind::Argument, "-1");
    assert_eq!(
        floats(&made.lock().unwrap().take().unwrap().unwrap()),
        [1.0, 1.0]
    );
}

#[test]
fn warnings_reach_a_handler() -> Result<()> {
    let warnings = Arc::new(Mutex::new(String::new()));
    let log = warnings.clone();
    tenon::set_warning_handler(move |message| log.lock().unwrap().push_str(message))?;
    leaf()?.exp()?.grad()?;
    tenon::reset_warning_handler()?;
    assert!(warnings.lock().unwrap().contains("retain_grad"));
    Ok(())
}
