REASONS = {
    "nn.functional.conv_transpose3d": (
        "In two float32 samples a long sum that nearly cancels rounds 2e-5 away from PyTorch's"
    ),
}
