//! Prints a JSON line with the median time of a training step, as `tenon-bench` does for C, for each
//! workload that is named or for both: `tiny` and `gpt`.

#[path = "train_gpt/model.rs"]
mod model;

use std::env;
use std::time::{Duration, Instant};

use tenon::{Error, Layer, Optimizer, Result, Tensor, nn, optim, randint, randn};

use model::{Gpt, Sizes};

const WARM_UP_STEPS: usize = 2;
const FEWEST_STEPS: usize = 5;
const DURATION: Duration = Duration::from_secs(2);

struct Job {
    model: Layer,
    optimizer: Optimizer,
    inputs: Tensor,
    targets: Tensor,
}

impl Job {
    fn named(name: &str) -> Result<Self> {
        let (model, inputs, targets) = match name {
            "tiny" => {
                let layers = [nn::linear(12, 24)?, nn::relu()?, nn::linear(24, 4)?];
                (nn::sequential(layers)?, randn([32, 12])?, randint(4, 32)?)
            }
            "gpt" => {
                let model = Layer::new(Gpt::new(Sizes::small(65))?)?;
                (model, randint(65, [16, 128])?, randint(65, 2048)?)
            }
            _ => return Err(Error::custom(format!("there is no workload '{name}'"))),
        };
        Ok(Self {
            optimizer: optim::adamw(model.parameters()?)?,
            model,
            inputs,
            targets,
        })
    }

    fn step(&self) -> Result<f64> {
        self.optimizer.zero_grad()?;
        let loss = self
            .model
            .call(&self.inputs)?
            .cross_entropy(&self.targets)?;
        loss.backward()?;
        self.optimizer.step()?;
        loss.item()
    }

    fn timed_step(&self) -> Result<Duration> {
        let start = Instant::now();
        self.step()?;
        Ok(start.elapsed())
    }
}

fn measure(name: &str) -> Result<()> {
    tenon::manual_seed(0)?;
    let job = Job::named(name)?;
    let first = job.timed_step()?.as_secs_f64();
    for _ in 0..WARM_UP_STEPS {
        job.step()?;
    }
    let (mut times, mut total) = (Vec::new(), Duration::ZERO);
    while total < DURATION || times.len() < FEWEST_STEPS {
        let time = job.timed_step()?;
        times.push(time);
        total += time;
    }
    times.sort();
    let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
    let step_ms = median.as_secs_f64() * 1e3;
    println!(r#"{{"workload": "{name}", "step_ms": {step_ms:.4}, "first_step_s": {first:.3}}}"#);
    Ok(())
}

fn main() -> Result<()> {
    let names: Vec<String> = env::args().skip(1).collect();
    match names.is_empty() {
        true => ["tiny", "gpt"].into_iter().try_for_each(measure),
        false => names.iter().try_for_each(|name| measure(name)),
    }
}
