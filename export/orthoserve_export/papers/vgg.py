"""VGG16's frozen ImageNet features under a dense regressor."""

from torch import Tensor, nn
from torchvision.models.vgg import cfgs, make_layers

from orthoserve_export.net import (
    Batch,
    Net,
    compute_masked_mean,
    download_timm_weights,
    expand_to_rgb,
    use_mixed_precision,
)
from orthoserve_export.network_config import NetworkConfig


class VggRegressor(Net):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.features = make_layers(cfgs["D"]).requires_grad_(False)
        cells = 512 * (config.shape[0] // 32) * (config.shape[1] // 32)
        self.regress = nn.Sequential(
            nn.Flatten(), nn.Linear(cells, 256), nn.ReLU(), nn.Linear(256, len(config.values))
        )

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        with use_mixed_precision(image, self.training):
            features = self.features(expand_to_rgb(image))
        return {"values": self.regress(features.float())}

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        error = self(batch.image)["values"] - batch.values.nan_to_num()
        return {"squared error": compute_masked_mean(error.square(), batch.values.isfinite())}

    def load_imagenet(self) -> None:
        self.load_state_dict(download_timm_weights("vgg16.tv_in1k"), strict=False)
