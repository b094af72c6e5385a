//! Trains a small GPT to continue a text, byte by byte.

mod model;
mod settings;
mod text;
mod training;

use std::env;
use std::process::ExitCode;

use tenon::{DType, Dataset, Error, Layer, Loader, Result, Sampler, Tensor};

use model::{Gpt, Sizes};
use settings::{Settings, USAGE};
use text::Text;
use training::{Run, evaluate};

const BATCH: i64 = 16;
/// The windows that are drawn at a time.
const EPOCH: i64 = 1000 * BATCH;

/// The windows that start `stride` apart, each of `length` tokens and the one that follows them.
/// They are a view, not a copy.
fn windows(tokens: &Tensor, length: i64, stride: i64) -> Result<Dataset> {
    Dataset::from_tensors([tokens.unfold(0, length + 1, stride)?])
}

/// How the model would continue a prompt that is as long as its view.
fn sample(model: &Layer, prompt: &Tensor, count: u64) -> Result<Tensor> {
    let length = prompt.numel()?;
    let mut tokens = prompt.to_dtype(DType::Int64)?;
    for _ in 0..count {
        let logits = model.call(&tokens.get(-length..)?.unsqueeze(0)?)?;
        let next = logits.get(-1)?.softmax(0)?.multinomial(1)?;
        tokens = tenon::cat([tokens, next])?;
    }
    tokens.get(length..)
}

fn train(run: &mut Run, settings: &Settings) -> Result<()> {
    let checkpoint = settings.checkpoint.as_deref();
    if let Some(path) = checkpoint.filter(|_| settings.resume) {
        run.resume(path)?;
        eprintln!("Resuming after step {}", run.steps_done());
    }
    for step in run.steps_done() + 1..=settings.steps {
        let loss = run.step()?;
        if step % 50 == 0 || step == settings.steps {
            eprintln!("step {step}/{}  loss {loss:.4}", settings.steps);
        }
    }
    checkpoint.map_or(Ok(()), |path| run.save(path))
}

fn run(settings: &Settings) -> Result<()> {
    tenon::set_default_device(&settings.device)?;
    tenon::manual_seed(settings.seed)?;

    let text = Text::read(&settings.text)?;
    let (bytes, sizes) = (
        text.tokens.numel()?,
        Sizes::small(text.alphabet.len() as i64),
    );
    let shortest = 10 * sizes.length + 1; // its last tenth holds one window
    if bytes < shortest {
        return Err(Error::custom(format!(
            "{} is too short: it has {bytes} bytes, and training needs {shortest}",
            settings.text.display()
        )));
    }
    let (vocab, device) = (sizes.vocab, text.tokens.device()?);
    eprintln!("Training on {bytes} bytes ({vocab} distinct), on {device}");

    let split = bytes * 9 / 10;
    let training = windows(&text.tokens.get(..split)?, sizes.length, 1)?;
    let held_out = text.tokens.get(split..)?;
    let validation = windows(&held_out, sizes.length, sizes.length)?;
    let anywhere =
        Sampler::random_with(training.len()?, |o| o.replacement(true).num_samples(EPOCH))?;

    let model = Layer::new(Gpt::new(sizes)?)?;
    let training = Loader::new_with(&training, |o| o.sampler(&anywhere).batch_size(BATCH))?;
    let validation = Loader::new_with(&validation, |o| o.batch_size(BATCH))?;
    train(&mut Run::new(&model, training)?, settings)?;

    model.eval()?;
    let _guard = tenon::no_grad();
    let written = sample(&model, &held_out.get(..sizes.length)?, settings.sample)?;
    println!("{}", text.spell(&written)?);
    println!("\nval_loss {:.4}", evaluate(&model, &validation)?);
    Ok(())
}

fn main() -> ExitCode {
    if env::args_os().any(|argument| argument == "--help") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let outcome = Settings::parse(env::args_os().skip(1)).map(|settings| run(&settings));
    match outcome {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("train_gpt: {error}");
            ExitCode::FAILURE
        }
        Err(problem) => {
            eprintln!("train_gpt: {problem}; see --help");
            ExitCode::from(2)
        }
    }
}
