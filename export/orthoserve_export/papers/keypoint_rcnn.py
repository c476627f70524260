"""Keypoint R-CNN on a plain ResNet-50, with one-hot masks and focal loss. It finds one pelvis."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import resnet50
from torchvision.models.detection import KeypointRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import fastrcnn_loss, keypoints_to_heatmap
from torchvision.ops import MultiScaleRoIAlign

from orthoserve_export.net import (
    Batch,
    Net,
    compute_focal_loss,
    download_timm_weights,
    expand_to_rgb,
    use_mixed_precision,
)
from orthoserve_export.network_config import NetworkConfig

BOX_MARGIN = 0.08
BOXES_FOR_KEYPOINTS = 3
UPSAMPLING = 4


class KeypointRcnn(Net):
    """Its parameters have torchvision's names."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.shape = config.shape
        layers = list(resnet50().named_children())[:-2]
        backbone = nn.Sequential(OrderedDict([*layers, ("narrow", nn.Conv2d(2048, 256, 1))]))
        backbone.out_channels = 256  # type: ignore[assignment]
        sizes = tuple(round(fraction * config.shape[0]) for fraction in (0.35, 0.5, 0.7))
        model = KeypointRCNN(
            backbone,
            num_classes=2,
            num_keypoints=len(config.points),
            rpn_anchor_generator=AnchorGenerator((sizes,), ((0.6, 1.0),)),
            rpn_post_nms_top_n_test=100,
            box_roi_pool=MultiScaleRoIAlign(["0"], 7, 2),
            box_batch_size_per_image=64,
            keypoint_roi_pool=MultiScaleRoIAlign(["0"], 14, 2),
        )
        self.backbone, self.rpn, self.roi_heads = model.backbone, model.rpn, model.roi_heads

    def _extract_features(self, image: Tensor) -> tuple[ImageList, dict[str, Tensor]]:
        return ImageList(image, [self.shape] * len(image)), {
            "0": self.backbone(expand_to_rgb(image)).float()
        }

    def _predict_boxes(
        self, features: dict[str, Tensor], proposals: list[Tensor]
    ) -> tuple[Tensor, Tensor]:
        heads = self.roi_heads
        pooled = heads.box_roi_pool(features, proposals, [self.shape] * len(proposals))
        return heads.box_predictor(heads.box_head(pooled))

    def _predict_heatmaps(self, features: dict[str, Tensor], boxes: list[Tensor]) -> Tensor:
        heads = self.roi_heads
        pooled = heads.keypoint_roi_pool(features, boxes, [self.shape] * len(boxes))
        with use_mixed_precision(pooled, self.training):
            hidden = heads.keypoint_head(pooled)
        return heads.keypoint_predictor(hidden.float())

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        """One image at a time."""
        images, features = self._extract_features(image)
        proposals, _ = self.rpn(images, features)
        classes, offsets = self._predict_boxes(features, proposals)
        best = classes.softmax(dim=1)[:, 1].argmax(dim=0, keepdim=True)
        box = self.roi_heads.box_coder.decode(offsets, proposals)[:, 1][best]
        masks = functional.interpolate(
            self._predict_heatmaps(features, [box]), scale_factor=float(UPSAMPLING), mode="bicubic"
        )
        side, peak = masks.shape[-1], masks.flatten(2).argmax(dim=-1)
        cell = torch.stack([peak % side, peak // side], dim=-1) + 0.5
        return {"points": box[:, None, :2] + cell / side * (box[:, None, 2:] - box[:, None, :2])}

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        with use_mixed_precision(batch.image):
            images, features = self._extract_features(batch.image)
        known = batch.points.isfinite().all(dim=-1)
        targets = []
        for points, is_labelled in zip(batch.points, known, strict=True):
            low, high = points[is_labelled].aminmax(dim=0)
            margin = BOX_MARGIN * (high - low) + 4
            box = torch.cat([low - margin, high + margin])[None]
            targets.append(
                {"boxes": box, "labels": torch.ones(1, dtype=torch.int64, device=box.device)}
            )
        proposals, losses = self.rpn(images, features, targets)
        proposals, _, labels, offsets = self.roi_heads.select_training_samples(proposals, targets)
        losses["class"], losses["box"] = fastrcnn_loss(
            *self._predict_boxes(features, proposals), labels, offsets
        )
        boxes = [
            rows[label > 0][-BOXES_FOR_KEYPOINTS:]
            for rows, label in zip(proposals, labels, strict=True)
        ]
        masks = self._predict_heatmaps(features, boxes)
        keypoints = torch.cat([batch.points.nan_to_num(), known[..., None]], dim=-1)
        box_keypoints = torch.cat(
            [
                points.expand(len(rows), -1, -1)
                for points, rows in zip(keypoints, boxes, strict=True)
            ]
        )
        cells, valid = keypoints_to_heatmap(box_keypoints, torch.cat(boxes), masks.shape[-1])
        probabilities = masks.flatten(2).softmax(dim=-1)[valid > 0]
        one_hot = functional.one_hot(cells[valid > 0], probabilities.shape[-1])
        return losses | {
            "keypoints": compute_focal_loss(probabilities, one_hot) / max(len(probabilities), 1)
        }

    def load_imagenet(self) -> None:
        self.backbone.load_state_dict(download_timm_weights("resnet50.a1_in1k"), strict=False)
