//! Modes, threads and tasks.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Barrier, RwLock};
use std::task::{self, Poll, Waker};
use std::thread;

use tenon::{Context, DType, Dataset, Loader, Result, Tensor, nn, optim};

use crate::floats;

#[test]
fn guards_nest_and_stay_on_their_thread() -> Result<()> {
    {
        let _modes = (
            tenon::no_grad(),
            tenon::on_device("reference")?,
            tenon::autocast(DType::Float16)?,
        );
        {
            let _inner = (tenon::enable_grad(), tenon::autocast(None)?);
            assert!(tenon::is_grad_enabled()? && tenon::autocast_dtype()?.is_none());
        }
        assert!(!tenon::is_grad_enabled()?);
        assert_eq!(tenon::autocast_dtype()?, Some(DType::Float16));
        assert!(tenon::ones(1)?.device()?.starts_with("reference"));
        assert!(thread::spawn(tenon::is_grad_enabled).join().unwrap()?);
    }
    assert!(tenon::is_grad_enabled()? && tenon::autocast_dtype()?.is_none());
    assert_eq!(tenon::ones(1)?.device()?, "cpu");
    Ok(())
}

#[test]
fn a_guard_that_outlives_its_context_changes_no_other() -> Result<()> {
    let _outer = tenon::no_grad();
    let escaped = Context::new()?.enter(tenon::no_grad);
    drop(escaped);
    assert!(!tenon::is_grad_enabled()?);
    Ok(())
}

fn poll<T>(future: Pin<&mut impl Future<Output = T>>) -> Poll<T> {
    future.poll(&mut task::Context::from_waker(Waker::noop()))
}

async fn yield_once() {
    let mut has_yielded = false;
    poll_fn(|_| match std::mem::replace(&mut has_yielded, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await
}

#[test]
fn a_tasks_modes_follow_it_to_another_thread() -> Result<()> {
    let mut task = Box::pin(Context::new()?.run(async {
        tenon::set_grad_enabled(false)?;
        tenon::manual_seed(3)?;
        yield_once().await;
        Result::<_>::Ok((tenon::is_grad_enabled()?, floats(&tenon::rand(2)?)))
    }));
    assert!(poll(task.as_mut()).is_pending());
    assert!(tenon::is_grad_enabled()?);
    let Poll::Ready(outcome) = thread::spawn(move || poll(task.as_mut())).join().unwrap() else {
        panic!("the task yields only once");
    };
    tenon::manual_seed(3)?;
    assert_eq!(outcome?, (false, floats(&tenon::rand(2)?)));
    Ok(())
}

#[test]
fn a_callback_uses_the_context_that_runs_it() -> Result<()> {
    let devices = Dataset::from_fn(1, |_| tenon::device_name())?;
    let _guard = tenon::on_device("reference")?;
    assert!(devices.get(0)?.cast::<String>()?.starts_with("reference"));
    let from_loader: Option<Vec<String>> = Loader::new(&devices)?.next_batch()?;
    assert_eq!(from_loader.unwrap(), ["cpu"]);
    Ok(())
}

/// Version `n` of the model has every weight at `n`, so any mixture of two shows.
#[test]
fn sixty_four_threads_infer_while_a_trained_copy_is_swapped_in() -> Result<()> {
    let model = nn::linear_with(8, 8, |o| o.bias(false))?;
    nn::init::zeros_(&model.parameters()?[0])?;
    let (served, x) = (RwLock::new((model, 0)), tenon::ones(8)?);
    let (start, done) = (Barrier::new(65), AtomicBool::new(false));

    let infer = || -> Result<()> {
        let _guard = tenon::inference_mode();
        start.wait();
        loop {
            let is_last = done.load(Relaxed);
            let (model, version) = served.read().unwrap().clone();
            assert_eq!(floats(&model.call(&x)?), [8.0 * version as f32; 8]);
            if is_last {
                return Ok(());
            }
            thread::sleep(std::time::Duration::from_millis(1));
        }
    };
    let train = || -> Result<()> {
        start.wait();
        for version in 1..=20 {
            let copy = served.read().unwrap().0.deep_clone()?;
            let gain: Tensor = copy.call(&x)?.sum()?;
            gain.backward()?;
            optim::sgd_with(copy.parameters()?, |o| o.lr(1.0).maximize(true))?.step()?;
            *served.write().unwrap() = (copy, version);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let readers: Vec<_> = (0..64).map(|_| scope.spawn(infer)).collect();
        let trained = train();
        done.store(true, Relaxed);
        readers.into_iter().try_for_each(|it| it.join().unwrap())?;
        trained
    })
}

#[test]
fn a_profile_has_our_range() -> Result<()> {
    let profiler = tenon::Profiler::start()?;
    drop((tenon::profiler_range("ours")?, tenon::ones(1)?));
    tenon::Profiler::stop()?;
    assert!(profiler.table()?.contains("ours"));
    Ok(())
}
