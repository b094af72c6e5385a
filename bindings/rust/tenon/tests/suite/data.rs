use tenon::{Dataset, Dict, ErrorKind, Loader, Result, Sampler, Tensor, dict, tensor};

use crate::{assert_fails, floats, integers};

fn counting(length: i64) -> Result<Dataset> {
    Dataset::from_fn(length, Ok)
}

fn epoch_of(loader: &Loader) -> Result<Vec<Vec<i64>>> {
    loader
        .batches()
        .map(|batch| Ok(integers(&batch?)))
        .collect()
}

#[test]
fn each_loop_is_an_epoch() -> Result<()> {
    let loader = Loader::new_with(&counting(5)?, |o| o.batch_size(2))?;
    let whole = [vec![0, 1], vec![2, 3], vec![4]];
    assert_eq!(epoch_of(&loader)?, whole);
    loader.batches::<Tensor>().next().unwrap()?;
    assert_eq!(epoch_of(&loader)?, whole);
    assert_eq!((&loader).into_iter().count(), 3);
    assert_fails(
        loader.next_batch::<(Tensor, Tensor)>(),
        ErrorKind::Argument,
        "found a tensor",
    );
    Ok(())
}

#[test]
fn random_examples_are_the_same_with_any_number_of_workers() -> Result<()> {
    let noise = counting(8)?.map(|index: i64| dict! { "x" => (tenon::rand(1)? + index)? })?;
    let epoch = |workers| -> Result<Vec<Vec<f32>>> {
        tenon::manual_seed(1)?;
        let loader = Loader::new_with(&noise, |o| {
            o.batch_size(2).shuffle(true).num_workers(workers)
        })?;
        let batches = loader.batches::<Dict>();
        batches.map(|batch| Ok(floats(&batch?.get("x")?))).collect()
    };
    let alone = epoch(0)?;
    assert_eq!(alone.len(), 4);
    assert_eq!(epoch(3)?, alone);
    Ok(())
}

#[test]
fn a_sampler_and_a_collate_function_may_be_closures() -> Result<()> {
    let sampler = Sampler::from_fn(|epoch| tensor([3, epoch, 2]))?;
    let loader = Loader::new_with(&counting(4)?, |o| {
        o.sampler(&sampler).batch_size(3).num_workers(1)
    })?;
    loader.set_collate(|examples: Vec<i64>| tenon::default_collate(examples.into_iter().rev()))?;
    assert_eq!(epoch_of(&loader)?, [[2, 0, 3]]);
    assert_eq!(epoch_of(&loader)?, [[2, 1, 3]]);
    Ok(())
}
