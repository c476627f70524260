"""Thicknesses -> intensities: soft tissue, gas, scatter, processing and clutter."""

import cv2
import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import compute_intensity_range
from orthoserve.imaging.image import GreyImage
from orthoserve_training.simulation.shapes import generate_noise
from orthoserve_training.simulation.view import BODY_DOWNSAMPLING, BONE_STEPS_PER_MM, View


def simulate_exposure(
    view: View, crop: Crop, rng: np.random.Generator, extra_bone: np.ndarray | float = 0
) -> np.ndarray:
    """Return `crop` of `view` as a detector and its processing would show it, about 0 to 1.

    `extra_bone` adds millimetres of dense bone to the crop's pixels, as an implant does.
    """
    pixel_mm = crop.pixel_size * view.pixel_mm
    bone = GreyImage(view.bone).sample_crop(crop) / BONE_STEPS_PER_MM + extra_bone
    body = GreyImage(view.body, (BODY_DOWNSAMPLING, BODY_DOWNSAMPLING)).sample_crop(
        crop, supersample=1
    )
    shape = bone.shape
    soft_tissue = body + np.minimum(body / 100, 1) * (
        rng.uniform(0, 10) * generate_noise(rng, shape, rng.uniform(30, 90) / pixel_mm)
        + rng.uniform(0, 2.5) * generate_noise(rng, shape, rng.uniform(4, 14) / pixel_mm)
        - _simulate_gas(rng, shape, pixel_mm) * _build_bowel_mask(view, crop)
    )
    attenuation = bone * rng.uniform(0.022, 0.055) + soft_tissue * rng.uniform(0.003, 0.013)
    # Scatter puts a floor under the signal, so thick parts lose contrast.
    image = -np.log(np.exp(-attenuation) + np.float32(10 ** rng.uniform(-2.6, -0.9)))
    if rng.random() < 0.7:
        image -= rng.uniform(0.2, 0.7) * _blur_image(image, rng.uniform(12, 40) / pixel_mm)
    if rng.random() < 0.7:
        image += rng.uniform(0.2, 1.6) * (image - _blur_image(image, rng.uniform(1, 5) / pixel_mm))
    return normalise_contrast(image)


def normalise_contrast(image: np.ndarray) -> np.ndarray:
    low, high = compute_intensity_range(image[::4, ::4], 0.003)
    return np.clip((image - low) / (high - low), 0, 1.1)


def _blur_image(image: np.ndarray, sigma: float) -> np.ndarray:
    box = 2 * int(sigma * 1.22) + 1
    if box < 5:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    return cv2.blur(cv2.blur(image, (box, box)), (box, box))


def _simulate_gas(rng: np.random.Generator, shape: tuple[int, ...], pixel_mm: float) -> np.ndarray:
    loops = generate_noise(rng, shape, rng.uniform(14, 35) / pixel_mm) - rng.uniform(0.3, 1.6)
    stool = generate_noise(rng, shape, rng.uniform(3, 8) / pixel_mm) * rng.uniform(0.1, 0.4)
    return np.sqrt(np.maximum(loops + stool, 0)) * rng.uniform(5, 55)


def _build_bowel_mask(view: View, crop: Crop) -> np.ndarray:
    """Return 1 over the abdomen and the true pelvis in `crop`, falling to 0 at the hips."""
    teardrops = view.points["teardrop"]
    rows, columns = (np.linspace(0, side - 1, 16) for side in crop.shape)
    offset = crop.map_to_image(np.stack(np.meshgrid(columns, rows), axis=-1)) - teardrops.mean(
        axis=0
    )
    x, y = np.moveaxis(offset * view.pixel_mm, -1, 0)
    inside = np.minimum(10 - y, 50 - 0.8 * y - abs(x)) / 25
    return cv2.resize(np.clip(inside, 0, 1).astype(np.float32), crop.shape[::-1])


def augment_intensities(
    image: np.ndarray, pixel_mm: float, rng: np.random.Generator, coarsest_mm: float
) -> np.ndarray:
    """Return `image` with a random tone curve and noise, and pixels of up to `coarsest_mm`."""
    image = np.maximum(image, 0) ** np.float32(np.exp(rng.normal(0.1, 0.35)))
    if rng.random() < 0.25:
        image = 1 / (1 + np.exp((rng.uniform(0.35, 0.65) - image) * rng.uniform(4, 8)))
    shape = image.shape
    image = image + rng.uniform(0, 0.08) * generate_noise(rng, shape, shape[0] / 2)
    scale = pixel_mm / rng.uniform(0.2, coarsest_mm)
    if scale < 0.95:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        # Resizing by a factor and back by a size would shift the image.
        image = _upsample_aligned(image, shape, scale)
    elif rng.random() < 0.3:
        image = image + rng.uniform(0, 1) * (image - cv2.GaussianBlur(image, (0, 0), 0.8))
    grain = max(1 / scale, 1)
    image = image + rng.uniform(0.03, 0.15) ** 2 * generate_noise(rng, shape, grain)
    if rng.random() < 0.3:
        eight_bit = np.clip(image * rng.uniform(90, 230) + 10, 0, 255).astype(np.uint8)
        _, jpeg = cv2.imencode(
            ".jpg", eight_bit, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))]
        )
        image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.float32)
    return normalise_contrast(image.astype(np.float32))


def _upsample_aligned(downsampled: np.ndarray, shape: tuple[int, ...], scale: float) -> np.ndarray:
    matrix = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        downsampled, matrix, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def add_clutter(
    image: np.ndarray, pixel_mm: float, rng: np.random.Generator, amount: float
) -> None:
    """Add letters, zips, buttons, boards and skin folds to `image`, `amount` on average."""
    rows, columns = image.shape
    for _ in range(rng.poisson(amount)):
        layer = np.zeros(image.shape, np.uint8)
        x, y = int(rng.integers(columns)), int(rng.integers(rows))
        clutter_type, strength = rng.integers(5), rng.uniform(0.15, 0.8)
        if clutter_type == 0:
            # A random R, L or D would be read as a side marker that contradicts the truth.
            text = str(rng.choice(["X", "7", "+", "AP", "SUPINE", "12:40"]))
            cv2.putText(
                layer, text, (x, y), 0, rng.uniform(0.3, 0.7) / pixel_mm, 255, int(1 + 1 / pixel_mm)
            )
        elif clutter_type == 1:
            radius, line = (
                int(rng.uniform(2, 8) / pixel_mm),
                int(rng.choice([-1, 1 + int(1 / pixel_mm)])),
            )
            cv2.circle(layer, (x, y), radius, 255, line, cv2.LINE_AA)
        elif clutter_type == 2:
            end = (int(x + rng.normal(0, 40) / pixel_mm), int(y + rng.normal(0, 60) / pixel_mm))
            cv2.line(layer, (x, y), end, 255, int(1 + rng.uniform(0, 1.5) / pixel_mm), cv2.LINE_AA)
            strength /= 2
        else:
            strength = _draw_fold(layer, (x, y), pixel_mm, rng, is_board=bool(clutter_type == 3))
        _add_layer(image, layer, strength)


def add_folds(image: np.ndarray, pixel_mm: float, rng: np.random.Generator, amount: float) -> None:
    """Add skin folds and edges of boards, which occlude nothing; `amount` is their mean count."""
    rows, columns = image.shape
    for _ in range(rng.poisson(amount)):
        layer = np.zeros(image.shape, np.uint8)
        position = int(rng.integers(columns)), int(rng.integers(rows))
        _add_layer(
            image, layer, _draw_fold(layer, position, pixel_mm, rng, is_board=rng.random() < 0.5)
        )


def _draw_fold(
    layer: np.ndarray,
    position: tuple[int, int],
    pixel_mm: float,
    rng: np.random.Generator,
    is_board: bool,
) -> float:
    """Draw a skin fold or a board on `layer`, and return the intensity that it adds."""
    (x, y), rows = position, len(layer)
    if is_board:
        far = (x + int(rng.normal(0, 0.05) * rows), 2 * rows)
        cv2.line(layer, (x, -rows), far, 255, int(1 + rng.uniform(8, 30) / pixel_mm), cv2.LINE_AA)
        return rng.normal(0, 0.08)
    axes = (int(rng.uniform(90, 220) / pixel_mm), int(rng.uniform(50, 120) / pixel_mm))
    cv2.ellipse(layer, (x, y - axes[1]), axes, rng.normal(0, 20), 0, 360, 255, -1)
    return rng.uniform(0, 0.13)


def _add_layer(image: np.ndarray, layer: np.ndarray, strength: float) -> None:
    image += cv2.GaussianBlur(layer, (3, 3), 0.6) * np.float32(strength / 255)


def degrade_image(image: np.ndarray, pixel_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Return `image` with heavy noise, motion blur, defocus or saturation."""
    degradation = rng.choice(["noise", "movement", "focus", "saturation"])
    if degradation == "noise":
        return normalise_contrast(
            image + rng.uniform(0.04, 0.22) * generate_noise(rng, image.shape, rng.uniform(1, 2))
        )
    if degradation == "movement":
        length = 1 + 2 * int(rng.uniform(1, 4) / pixel_mm + 0.5)
        return cv2.blur(image, (length, 1) if rng.random() < 0.5 else (1, length))
    if degradation == "focus":
        return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 2.5) / pixel_mm)
    low, high = np.quantile(image[::4, ::4], [rng.uniform(0, 0.4), rng.uniform(0.55, 1)])
    return normalise_contrast(np.clip(image, low, high).astype(np.float32))
