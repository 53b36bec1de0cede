"""Fit the denoisers' constants on clean photographs with simulated noise.

Usage: fit.py TRAINING_DIRECTORY filters/noise/weights.h
"""

import argparse
import io
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from PIL import Image, ImageDraw

import model
from model import Array, Weights

Random = np.random.Generator
Samples = dict[str, Array]

SAMPLE_COUNT = 4000
CROP_SIZE = 64
HIDDEN_UNIT_COUNT = 24
# The 8-bit squared error on a clean image whose loss equals that of 4.3 dB less PSNR.
CLEAN_ERROR_SCALE = 45.0
CLEAN, WHITE, DEMOSAICED, JPEG = range(4)


def convert_to_planes(image: Image.Image) -> Array:
    return np.asarray(image, np.float32).transpose(2, 0, 1) / 255


def quantize(x: Array) -> Array:
    return np.round(np.clip(x, 0, 1) * 255).astype(np.float32) / 255


def sample_log_uniform(rng: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def blur(x: Array, sigma: float) -> Array:
    def make_matrix(n: int) -> Array:
        distance = np.subtract.outer(np.arange(n), np.arange(n)) / sigma
        m = np.exp(-(np.minimum(abs(distance), 6) ** 2) / 2)
        return (m / m.sum(1, keepdims=True)).astype(np.float32)

    m = make_matrix(x.shape[-1])
    return m @ x @ m.T


def generate_artwork(rng: Random, size: int, shape_count: int = 40) -> Array:
    """Return an image of `shape_count` flat, anti-aliased shapes and lines."""

    def choose_color() -> tuple[int, ...]:
        return tuple(int(v) for v in rng.integers(20, 236, 3))

    image = Image.new("RGB", (2 * size, 2 * size), choose_color())
    draw = ImageDraw.Draw(image)
    for n in range(shape_count):
        x, y = rng.uniform(-0.2, 1.9, 2) * size
        w, h = rng.uniform(0.05, 0.7, 2) * size
        if n % 3 == 0:
            draw.ellipse((x, y, x + w, y + h), choose_color())
        elif n % 3 == 1:
            draw.rectangle((x, y, x + w, y + h), choose_color())
        else:
            draw.line((x, y + h, x + w, y), choose_color(), int(rng.integers(2, 12)))
    return convert_to_planes(image.reduce(2))


def generate_scene(rng: Random, photos: list[Image.Image], zoom: float) -> Array:
    """Return a square crop of one of `photos`, augmented in orientation, color and exposure."""
    photo = photos[rng.integers(len(photos))]
    size = min(int(rng.choice([160, 224, 288])), int(min(photo.size) * zoom))
    side = size / zoom
    x, y = rng.uniform(0, photo.width - side), rng.uniform(0, photo.height - side)
    if zoom == 1:
        image = convert_to_planes(photo.crop((int(x), int(y), int(x) + size, int(y) + size)))
    else:
        box = (x, y, x + side, y + side)
        image = convert_to_planes(photo.resize((size, size), Image.Resampling.LANCZOS, box))
    image = np.rot90(image[rng.permutation(3)], int(rng.integers(4)), (1, 2))
    image = image.mean(0) + (image - image.mean(0)) * sample_log_uniform(rng, 0.7, 1.8)
    return quantize(image * sample_log_uniform(rng, 0.5, 1.15))


def simulate_camera_noise(rng: Random, clean: Array, is_processed: bool) -> Array:
    """Return sensor noise after demosaicing, a color matrix and the camera's own filters."""
    size = clean.shape[-1]
    raw = rng.standard_normal((size, size), np.float32)
    bayer_mask = np.zeros((3, size, size), np.float32)
    bayer_mask[0, ::2, ::2] = bayer_mask[2, 1::2, 1::2] = 1
    bayer_mask[1, ::2, 1::2] = bayer_mask[1, 1::2, ::2] = 1
    raw *= 1 + (1 - bayer_mask[1]) * rng.uniform(0, 0.7)  # white balance
    interpolated = 2 * blur(raw * bayer_mask[1], 0.8) + rng.uniform(0, 0.7) * raw
    green = np.where(bayer_mask[1] > 0, raw, interpolated)
    red_and_blue = np.array([1, 0, 1], "f")[:, None, None]
    noise = green + 4 * blur((raw - green) * bayer_mask, 0.9) * red_and_blue
    opponent = model.apply_color_matrix(model.OPPONENT, noise)
    opponent[0] = blur(opponent[0], rng.uniform(0.3, 1.0))
    coarse_gain = rng.uniform(-0.4, 1.2 if is_processed else 0.3)
    opponent[0] += coarse_gain * blur(opponent[0], rng.uniform(1.5, 4))
    chroma_blur_range = (1, 4) if is_processed else (0.4, 2.5)
    opponent[1:] = blur(opponent[1:], sample_log_uniform(rng, *chroma_blur_range))
    opponent[1:] *= sample_log_uniform(rng, 0.5, 2.5)
    opponent *= sample_log_uniform(rng, 1.5, 6 if is_processed else 11) / 255 / opponent[0].std()
    # After the tone curve, noise peaks in the shadows or mid-tones and varies with color.
    tone = np.exp(-rng.uniform(0, 4) * (clean - rng.uniform(0.1, 0.5)) ** 2)
    spatial_variation = blur(rng.standard_normal((size, size), np.float32), 12)
    tone *= np.exp(rng.uniform(0, 0.3) * spatial_variation / spatial_variation.std())
    # Demosaicing adds errors at edges, where the camera's own denoiser also removes less.
    edges = blur(abs(clean[1] - blur(clean[1], 1.5)), 1.5)
    edges /= edges + 0.015
    fine = rng.standard_normal((size, size), np.float32)
    fine = (fine - blur(fine, 1)) * rng.uniform(1, 6) / 255
    tone *= 1 + rng.uniform(0, 1) * (edges - 0.3)
    return model.apply_color_matrix(3 * model.OPPONENT.T, opponent) * tone + fine * edges


def apply_jpeg_compression(x: Array, quality: int, subsampling: int) -> Array:
    file = io.BytesIO()
    image = Image.fromarray(np.round(quantize(x) * 255).astype(np.uint8).transpose(1, 2, 0))
    image.save(file, "JPEG", quality=quality, subsampling=subsampling)
    return convert_to_planes(Image.open(file))


def measure_noise_sigmas(noise: Array) -> Array:
    """Return for each knot the sigma of white noise with the same band energy as `noise`."""
    table = []
    levels = model.build_pyramid(model.apply_color_matrix(model.OPPONENT, noise))
    for level, image in enumerate(levels):
        for i, j in [(1, 2), (0, 1)] if level == 0 else [(0, 1)]:
            rows = model.correlate(image, model.TAPS[i])
            band = model.correlate(rows.swapaxes(1, 2), model.TAPS[j])
            gain = model.compute_band_gain(level, i, j)
            energy = (band**2).mean((1, 2)) / gain
            table.append([energy[0], energy[1:].mean()])
    return 255 * np.sqrt(np.array(table).T)


def generate_sample(rng: Random, photos: list[Image.Image]) -> Samples | None:
    kind = int(rng.choice(4, p=[0.28, 0.24, 0.18, 0.3]))
    is_gray = rng.random() < 0.35
    # A camera's output is less sharp than a downscaled image.
    is_soft = rng.random() < (0.08, 0.15, 0.95, 1)[kind]
    zoom = sample_log_uniform(rng, 1.7, 7) if is_soft else float(rng.choice([1, 1, 0.7, 0.5]))
    clean = generate_artwork(rng, 160) if rng.random() < 0.04 else generate_scene(rng, photos, zoom)

    if is_soft and rng.random() < 0.3:
        # Indoor scenes: flat surfaces with sharp edges and faint texture.
        size = clean.shape[-1]
        shapes = blur(generate_artwork(rng, size, int(rng.integers(4, 20))), rng.uniform(0.9, 1.8))
        clean = quantize(clean + rng.uniform(0.5, 0.9) * (shapes - clean))

    def encode(x: Array) -> Array:
        return quantize(np.stack([np.tensordot([0.299, 0.587, 0.114], x, 1)] * 3) if is_gray else x)

    sigma = 0.0
    if kind == CLEAN:
        noisy = clean
    elif kind == WHITE:
        clean, sigma = encode(clean), sample_log_uniform(rng, 4, 65)
        noisy = clean + sigma / 255 * rng.standard_normal(clean[: 1 if is_gray else 3].shape, "f")
    else:
        noisy = clean + simulate_camera_noise(rng, clean, kind == JPEG)
        if kind == JPEG:
            noisy = apply_jpeg_compression(
                noisy, int(rng.choice([65, 70, 75, 80, 90, 95])), int(rng.integers(1, 3))
            )
    clean, noisy = encode(clean), encode(noisy)
    features = model.compute_features(model.measure_blocks(noisy))
    if features is None:
        return None
    white_sigmas = np.full((2, model.KNOT_COUNT), sigma if is_gray else sigma / 3**0.5)
    y, x = rng.integers(clean.shape[-1] - CROP_SIZE, size=2)
    crop = np.s_[:, y : y + CROP_SIZE, x : x + CROP_SIZE]
    return {
        "features": features,
        "sigma": measure_noise_sigmas(noisy - clean) if kind >= DEMOSAICED else white_sigmas,
        "power": ((noisy - clean) ** 2).mean() * 255**2,
        "kind": kind,
        "is_gray": is_gray,
        "clean": clean[crop].copy(),
        "noisy": noisy[crop].copy(),
    }


def generate_samples(directory: Path, rng: Random) -> Samples:
    photos = [Image.open(f).convert("RGB") for f in sorted(directory.glob("*.png"))]
    samples = [s for _ in range(SAMPLE_COUNT) if (s := generate_sample(rng, photos))]
    return {key: np.array([s[key] for s in samples], np.float32) for key in samples[0]}


def minimize(
    compute_loss: Callable[[Weights, Samples], Array],
    initial: Weights,
    sample_batch: Callable[[], Samples],
    step_count: int,
    learning_rate: float,
) -> Weights:
    """Minimize `compute_loss` with Adam. The learning rate decays linearly to zero."""

    @jax.jit
    def take_step(p: Weights, m: Weights, v: Weights, data: Samples, n: int) -> tuple[Weights, ...]:
        g = jax.grad(compute_loss)(p, data)
        m = {k: 0.9 * m[k] + 0.1 * g[k] for k in p}
        v = {k: 0.99 * v[k] + 0.01 * g[k] ** 2 for k in p}
        size = learning_rate * (1 - n / step_count) * (1 - 0.99**n) ** 0.5 / (1 - 0.9**n)
        return {k: p[k] - size * m[k] / (jnp.sqrt(v[k]) + 1e-8) for k in p}, m, v

    p = initial
    m = v = {k: np.zeros_like(a) for k, a in p.items()}
    for n in range(1, step_count + 1):
        p, m, v = take_step(p, m, v, sample_batch(), n)
    return {k: np.asarray(a) for k, a in p.items()}


def select_estimator_inputs(data: Samples, indices: Array, rng: Random) -> Samples:
    batch = {k: data[k][indices] for k in ("features", "sigma", "kind", "is_gray")}
    # Jitter prevents overfitting to the training scenes.
    batch["features"] += 0.02 * rng.standard_normal(batch["features"].shape, np.float32)
    return batch


def compute_estimator_loss(params: Weights, batch: Samples) -> Array:
    predicted = model.predict_sigmas(batch["features"], params)
    # The offset reduces the weight of errors in noise that is too weak to see.
    error = jnp.log((predicted + 1.5) / (batch["sigma"] + 1.5))
    is_gray = batch["is_gray"]
    weight = jnp.stack([jnp.ones_like(is_gray), 0.5 * (1 - is_gray)], 1)[..., None]
    weight *= jnp.array([2, 2, 2, 1, 0.5, 0.25])
    weight *= jnp.array([0.4, 2, 1, 1])[batch["kind"].astype(int)][:, None, None]
    return (weight * error**2).mean()


def fit_estimator(data: Samples, rng: Random) -> Weights:
    """Return initial network weights, fitted by regression on the simulated sigmas."""

    def compute_loss(params: Weights, batch: Samples) -> Array:
        penalty = (params["w1"] ** 2).sum() + (params["w2"] ** 2).sum()
        return compute_estimator_loss(params, batch) + 1e-4 * penalty

    def sample_batch() -> Samples:
        batch = select_estimator_inputs(data, rng.integers(len(data["kind"]), size=256), rng)
        # Cameras resolve little at the finest scale, so the best setting there is above the noise.
        batch["sigma"][batch["kind"] >= DEMOSAICED] *= np.array([4, 1.7, 1, 1, 1, 1], np.float32)
        return batch

    initial = {
        "w1": 0.2 * rng.standard_normal((data["features"].shape[1], HIDDEN_UNIT_COUNT), np.float32),
        "b1": np.full(HIDDEN_UNIT_COUNT, 0.1, np.float32),
        "w2": 0.1 * rng.standard_normal((HIDDEN_UNIT_COUNT, 2 * model.KNOT_COUNT), np.float32),
        "b2": np.full(2 * model.KNOT_COUNT, -2, np.float32),
    }
    return minimize(compute_loss, initial, sample_batch, 8000, 0.01)


def compute_denoising_mse(batch: Samples, sigma: Array, weights: Weights) -> Array:
    sigma = jnp.maximum(sigma, model.MIN_SIGMA)
    declip_offset = model.compute_declip_offset(sigma, batch["is_gray"])[:, None, None, None]
    denoised = model.remove_noise(batch["noisy"], sigma, declip_offset, weights)
    error = (denoised - batch["clean"]) * 255
    return (error[..., 3:-3, 3:-3] ** 2).mean((1, 2, 3))


def fit_jointly(data: Samples, estimator: Weights, rng: Random, step_count: int = 1800) -> Weights:
    """Fit the gains and refine `estimator` to minimize the error of the denoised image."""
    # Fitting logarithms keeps the gains positive. The last, the fraction removed, needs
    # smaller steps.
    step_scale = np.array([1, 1, 1, 1, 0.15], np.float32)
    initial_gains = np.array([0.06, 0.08, 0.02, 0.06, 1.1], np.float32)

    def make_weights(params: Weights) -> Weights:
        gains = {k: initial_gains * jnp.exp(step_scale * params[k]) for k in ("luma", "chroma")}
        return gains | {k: a + 0.06 * params[k] for k, a in estimator.items()}

    def compute_loss(params: Weights, batch: Samples) -> Array:
        weights = make_weights(params)
        measured = model.predict_sigmas(batch["features"], weights)
        # White noise is denoised with its true sigma, which the estimate has to reproduce.
        white = (batch["kind"] == WHITE)[:, None, None]
        mse = compute_denoising_mse(batch, jnp.where(white, batch["sigma"], measured), weights)
        cost = jnp.where(
            batch["kind"] == CLEAN,
            mse / CLEAN_ERROR_SCALE,
            jnp.log(mse + 0.1 * batch["power"] + 0.5),
        )
        white_batch = {k[6:]: batch[k] for k in batch if "white " in k}
        return cost.mean() + 0.7 * compute_estimator_loss(weights, white_batch)

    indices_by_kind = [np.flatnonzero(data["kind"] == kind) for kind in range(4)]

    def sample_batch() -> Samples:
        kinds = (CLEAN, CLEAN, WHITE, WHITE, WHITE, DEMOSAICED, DEMOSAICED, JPEG, JPEG)
        indices = [rng.choice(indices_by_kind[kind]) for kind in kinds]
        batch = {k: a[indices] for k, a in data.items()}
        batch |= select_estimator_inputs(data, indices, rng)
        white = select_estimator_inputs(data, rng.choice(indices_by_kind[WHITE], 64), rng)
        return batch | {f"white {k}": a for k, a in white.items()}

    initial = {k: np.zeros((3, 5, 5), np.float32) for k in ("luma", "chroma")}
    initial |= {k: np.zeros_like(a) for k, a in estimator.items()}
    fitted = make_weights(minimize(compute_loss, initial, sample_batch, step_count, 0.04))
    return {k: np.asarray(a) for k, a in fitted.items()}


def refine_gains(data: Samples, fitted: Weights, is_camera: bool, rng: Random) -> Weights:
    """Specialize the gains for white or for camera noise, with the estimator frozen."""
    step_scale = np.array([1, 1, 1, 1, 0.15], np.float32)
    candidates = np.flatnonzero(data["kind"] >= DEMOSAICED if is_camera else data["kind"] == WHITE)

    def make_gains(params: Weights) -> Weights:
        return {k: fitted[k] * jnp.exp(step_scale * a) for k, a in params.items()}

    def compute_loss(params: Weights, batch: Samples) -> Array:
        sigma = model.predict_sigmas(batch["features"], fitted) if is_camera else batch["sigma"]
        mse = compute_denoising_mse(batch, sigma, make_gains(params))
        return jnp.log(mse + 0.1 * batch["power"] + 0.5).mean()

    def sample_batch() -> Samples:
        indices = rng.choice(candidates, 6)
        return {k: a[indices] for k, a in data.items()}

    initial = {k: np.zeros_like(fitted[k]) for k in ("luma", "chroma")}
    result = make_gains(minimize(compute_loss, initial, sample_batch, 500, 0.06))
    return {f"{'camera' if is_camera else 'white'} {k}": np.asarray(a) for k, a in result.items()}


def format_initializer(a: Array) -> str:
    if a.ndim == 0:
        return f"{a:.5e}f"
    return "{ " + ", ".join(format_initializer(row) for row in a) + " }"


def format_header(weights: Weights) -> str:
    """Return `weights` as a C header, which still needs clang-format."""
    gains = [[weights[f"{n} {c}"] for c in ("luma", "chroma")] for n in ("white", "camera")]
    tables = {
        "gains": (
            np.array(gains),
            "Indexed by white or camera noise, luma or chroma, level, band class and term.",
        ),
        "hidden_weights": (weights["w1"], "The noise estimator's network."),
        "hidden_biases": (weights["b1"], ""),
        "output_weights": (weights["w2"], ""),
        "output_biases": (weights["b2"], ""),
    }
    text = "/* Generated by tools/fit/fit.py. */\n#pragma once\n"
    for name, (a, comment) in tables.items():
        shape = "".join(f"[{n}]" for n in a.shape)
        text += f"\n/* {comment} */" if comment else ""
        text += f"\nstatic const float mr_fitted_{name}{shape} = {format_initializer(a)};\n"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path, help="directory of clean PNG photographs")
    parser.add_argument("output", type=Path, help="C header to write")
    args = parser.parse_args()
    data = generate_samples(args.training, np.random.default_rng(0))
    estimator = fit_estimator(data, np.random.default_rng(1))
    weights = fit_jointly(data, estimator, np.random.default_rng(2))
    for is_camera in (False, True):
        weights |= refine_gains(data, weights, is_camera, np.random.default_rng(3))
    del weights["luma"], weights["chroma"]
    args.output.write_text(format_header(weights))


if __name__ == "__main__":
    main()
