from . import Adapter, call

ADAPTERS: dict[str, Adapter] = {
    "nn.functional.upsample_nearest": "interpolate",
    "nn.functional.upsample_bilinear": lambda *args, **kwargs: call(
        "interpolate", *args, mode="bilinear", align_corners=True, **kwargs
    ),
}
