"""Runs the samples of PyTorch's OpInfo database as conformance cases. See README.md."""
