//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
Trains a small GPT on the first nine tenths of a file, then prints a sample of its writing
and its loss on the rest.

  --text FILE        any file of up to 1 GiB, read as bytes (required)
  --steps N          how many steps to train for (1000)
  --sample N         how many bytes to generate (400)
  --device NAME      one that `tenon info` lists (auto)
  --seed N           of the weights, the batches and the sample (0)
  --checkpoint FILE  where to save the run, at its end
  --resume           go on from that checkpoint";

pub struct Settings {
    pub text: PathBuf,
    pub steps: u64,
    pub sample: u64,
    pub device: String,
    pub seed: u64,
    pub checkpoint: Option<PathBuf>,
    pub resume: bool,
}

impl Settings {
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut settings = Self {
            text: PathBuf::new(),
            steps: 1000,
            sample: 400,
            device: "auto".into(),
            seed: 0,
            checkpoint: None,
            resume: false,
        };
        while let Some(flag) = arguments.next() {
            let flag = flag.to_string_lossy();
            let mut value = || arguments.next().ok_or(format!("{flag} needs a value"));
            match &*flag {
                "--text" => settings.text = value()?.into(),
                "--steps" => settings.steps = number(&flag, value()?)?,
                "--sample" => settings.sample = number(&flag, value()?)?,
                "--device" => settings.device = value()?.to_string_lossy().into(),
                "--seed" => settings.seed = number(&flag, value()?)?,
                "--checkpoint" => settings.checkpoint = Some(value()?.into()),
                "--resume" => settings.resume = true,
                _ => return Err(format!("there is no flag '{flag}'")),
            }
        }
        if settings.text.as_os_str().is_empty() {
            return Err("--text FILE is required".into());
        }
        match &settings.checkpoint {
            None if settings.resume => Err("--resume needs --checkpoint FILE".into()),
            Some(path) if !can_be_a_file(path) => {
                Err(format!("--checkpoint: cannot write '{}'", path.display()))
            }
            _ => Ok(settings),
        }
    }
}

fn number(flag: &str, value: OsString) -> Result<u64, String> {
    let value = value.to_string_lossy();
    let problem = |_| format!("{flag} needs a whole number, not '{value}'");
    value.parse().map_err(problem)
}

/// A mistyped path should not cost a whole run.
fn can_be_a_file(path: &Path) -> bool {
    let path = Path::new(".").join(path);
    !path.is_dir() && path.parent().is_some_and(Path::is_dir)
}
