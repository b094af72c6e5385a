"""Records what PyTorch computes as conformance cases. See README.md."""
