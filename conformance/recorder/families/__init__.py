"""One module for each abi/ops/FAMILY.ops, with a function `samples(ops)`."""
