//! Takes turns as `tenon-bench --turns` does in C: for each number on its input it trains the named
//! workload, `tiny` or `gpt`, for that many steps, and prints the seconds that they took.

#[path = "train_gpt/model.rs"]
mod model;

use std::time::Instant;
use std::{env, io};

use tenon::{Error, Layer, Optimizer, Result, Tensor, nn, optim, randint, randn};

use model::{Gpt, Sizes};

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
}

fn main() -> Result<()> {
    tenon::manual_seed(0)?;
    let job = Job::named(&env::args().nth(1).unwrap_or_default())?;
    for line in io::stdin().lines() {
        let line = line.map_err(Error::custom)?;
        let steps: usize = line.parse().map_err(Error::custom)?;
        let start = Instant::now();
        for _ in 0..steps {
            job.step()?;
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
