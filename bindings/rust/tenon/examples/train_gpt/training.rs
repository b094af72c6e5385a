//! A run, which saves and resumes with the same entries as the C example's.

use std::path::Path;

use tenon::{DType, Dict, FileFormat, GradScaler, Layer, Loader, Optimizer, Scheduler};
use tenon::{Error, Result, Tensor, Value, dict, optim};

pub struct Run {
    model: Layer,
    optimizer: Optimizer,
    scheduler: Scheduler,
    scaler: GradScaler,
    loader: Loader,
    /// Each step's learning rate, its loss, and a validation loss or NaN.
    curve: Vec<[f64; 3]>,
}

impl Run {
    pub fn new(model: &Layer, loader: Loader) -> Result<Self> {
        let optimizer = optim::adamw(model.parameters()?)?;
        Ok(Self {
            model: model.clone(),
            scheduler: optim::lambda_lr(&optimizer, |_| 1.0)?,
            scaler: GradScaler::new_with(|o| o.enabled(false))?, // only float16 needs it
            optimizer,
            loader,
            curve: Vec::new(),
        })
    }

    pub fn steps_done(&self) -> u64 {
        self.curve.len() as u64
    }

    /// Trains on one batch, and returns its loss.
    pub fn step(&mut self) -> Result<f64> {
        let rate = self.optimizer.lr()?;
        let (windows,) = match self.loader.next_batch()? {
            Some(batch) => Some(batch),
            None => self.loader.next_batch()?, // a new epoch
        }
        .ok_or_else(|| Error::custom("there is nothing to train on"))?;

        self.optimizer.zero_grad()?;
        let loss = loss_on(&self.model, &windows)?;
        self.scaler.scale(&loss)?.backward()?;
        self.scaler.step(&self.optimizer)?;
        self.scaler.update()?;
        self.scheduler.step()?;

        let loss = loss.item()?;
        self.curve.push([rate, loss, f64::NAN]);
        Ok(loss)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let shape = [self.curve.len() as i64, 3];
        let curve = Tensor::from_vec(self.curve.concat(), shape)?;
        tenon::save_with(self.parts(curve.into())?, path, |o| {
            o.format(FileFormat::Tenon)
        })
    }

    pub fn resume(&mut self, path: &Path) -> Result<()> {
        let parts = self.parts(Value::None)?;
        tenon::restore(&parts, path)?;
        let curve = parts.get::<Tensor>("curve")?.reshape([-1, 3])?.to_vec()?;
        self.curve = curve.as_chunks().0.to_vec();
        Ok(())
    }

    /// All that the next step depends on. The same dict is saved and restored.
    fn parts(&self, curve: Value) -> Result<Dict> {
        dict! {
            "model" => &self.model,
            "optimizer" => &self.optimizer,
            "scheduler" => &self.scheduler,
            "scaler" => &self.scaler,
            "loader" => &self.loader,
            "generator" => tenon::default_generator()?,
            "curve" => curve,
        }
    }
}

/// How badly the model predicts each token of some windows from those before it.
fn loss_on(model: &Layer, windows: &Tensor) -> Result<Tensor> {
    let windows = windows.to_dtype(DType::Int64)?;
    let logits = model.call(&windows.get((.., ..-1))?)?;
    logits.cross_entropy(&windows.get((.., 1..))?.flatten()?)
}

/// The mean loss over a loader's windows.
pub fn evaluate(model: &Layer, loader: &Loader) -> Result<f64> {
    let (mut total, mut count) = (0.0, 0.0);
    for batch in loader.batches() {
        let (windows,): (Tensor,) = batch?;
        let size = windows.size(0)? as f64;
        total += size * loss_on(model, &windows)?.item::<f64>()?;
        count += size;
    }
    Ok(total / count)
}
