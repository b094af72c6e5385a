REASONS = {
    "nn.functional.layer_norm": (
        "In one float32 sample PyTorch's gradient is 2e-4 where the exact one is 0"
    ),
}
