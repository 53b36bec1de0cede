"""The wavelet denoiser and its noise estimate, in differentiable form.

Images are float32, (..., channel, y, x), sRGB-encoded on 0..1, with 1 or 3 channels.
Noise is a table sigma[component, knot] on the 8-bit scale: component 0 is luma and 1 is
chroma, knots run from fine to coarse, and white noise has one value at every knot.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Array = Any  # numpy here; the fitting program also passes jax arrays
Weights = dict[str, Array]

LEVEL_COUNT = 5
KNOT_COUNT = LEVEL_COUNT + 1
BLOCK_SIZE = 16
CLIP_TOLERANCE = 2.0**-17  # a sample within this distance of 0 or 1 counts as clipped
CLIPPED_DEPTH = 0.7  # mean distance of clipped samples beyond 0 or 1, in sigmas
MIN_SIGMA = 1 / 64

# Rows: Y, U, V. White noise of sigma in R, G and B is sigma / sqrt(3) in each.
OPPONENT = np.array(
    [[1, 1, 1], [1.5**0.5, 0, -(1.5**0.5)], [0.5**0.5, -(2**0.5), 0.5**0.5]], "f"
) / np.float32(3)
TAPS = ((1, 1, 1), (1, 0, -1), (1, -2, 1))  # 3-tap DCT, not normalized
NORMS = (3, 2, 6)
# Maps a band's (vertical, horizontal) order to its class, which its transpose shares.
BAND_CLASSES = {
    (0, 1): 0,
    (1, 0): 0,
    (0, 2): 1,
    (2, 0): 1,
    (1, 1): 2,
    (1, 2): 3,
    (2, 1): 3,
    (2, 2): 4,
}
# Each class's interpolation weight between knot level + 1 (0) and knot level (1).
FINER_WEIGHTS = (0.0, 0.5, 0.5, 1.0, 1.0)


def correlate(x: Array, taps: tuple[float, ...], sign: int = 1) -> Array:
    """Apply three taps along the last axis. `sign` is -1 for an odd band, negated by mirroring."""
    padded = np.concatenate([sign * x[..., :1], x, sign * x[..., -1:]], -1)
    return taps[0] * padded[..., :-2] + taps[1] * x + taps[2] * padded[..., 2:]


def reduce_line(x: Array) -> Array:
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(1, 1 + x.shape[-1] % 2)], "symmetric")
    return (
        padded[..., :-3:2] + padded[..., 3::2] + 3 * (padded[..., 1:-2:2] + padded[..., 2:-1:2])
    ) / 8


def expand_line(x: Array, size: int) -> Array:
    return correlate(np.repeat(x, 2, -1), (0.25, 0.5, 0.25))[..., :size]


def apply_along_axis(axis: int, line_filter: Callable[[Array], Array], x: Array) -> Array:
    """Apply `line_filter` along `axis`; for jax arrays as a matrix, which is differentiable."""
    x = x.swapaxes(axis, -1)
    y = (
        line_filter(x)
        if isinstance(x, np.ndarray)
        else x @ line_filter(np.eye(x.shape[-1], dtype="f"))
    )
    return y.swapaxes(axis, -1)


def reduce(x: Array) -> Array:
    return apply_along_axis(-2, reduce_line, apply_along_axis(-1, reduce_line, x))


def expand(x: Array, shape: tuple[int, ...]) -> Array:
    return apply_along_axis(
        -2,
        partial(expand_line, size=shape[-2]),
        apply_along_axis(-1, partial(expand_line, size=shape[-1]), x),
    )


def apply_box_filter(x: Array) -> Array:
    """Return the sum of each 3x3 neighborhood."""
    line_filter = partial(correlate, taps=TAPS[0])
    return apply_along_axis(-2, line_filter, apply_along_axis(-1, line_filter, x))


def compute_white_noise_gain(level: int, taps: tuple[int, ...]) -> float:
    """Return the 1D variance of unit white noise after `level` reductions and `taps`."""
    kernel = np.array(taps, float)
    for _ in range(level):
        kernel = np.convolve(np.kron(kernel, [1, 0]), np.array([1, 3, 3, 1]) / 8)
    return float(kernel @ kernel)


def compute_band_gain(level: int, i: int, j: int) -> float:
    """Return the variance of unit white noise in the band of orders `i`, `j` on `level`."""
    return compute_white_noise_gain(level, TAPS[i]) * compute_white_noise_gain(level, TAPS[j])


def estimate_level_noise(image: Array, level: int, sigma: Array, weights: Weights) -> Array:
    """Return the noise in the eight detail bands of one pyramid level, as an image."""
    xp = image.__array_namespace__()
    luma, chroma = weights["luma"][min(level, 2)], weights["chroma"][min(level, 2)]
    has_color = image.shape[-3] == 3
    rows = [apply_along_axis(-1, partial(correlate, taps=t), image) for t in TAPS]
    band, luma_energy, chroma_energy = {}, {}, {}
    for (i, j), k in BAND_CLASSES.items():
        b = band[i, j] = apply_along_axis(-2, partial(correlate, taps=TAPS[i]), rows[j])
        s = (
            sigma[..., level] ** FINER_WEIGHTS[k]
            * sigma[..., level + 1] ** (1 - FINER_WEIGHTS[k])
            / 255
        )
        variance = (
            s
            * s
            * compute_white_noise_gain(level, TAPS[i])
            * compute_white_noise_gain(level, TAPS[j])
        )[..., None, None]
        luma_energy[i, j] = b[..., 0, :, :] ** 2 / variance[..., 0, :, :]
        if has_color:
            energy = b[..., 1, :, :] ** 2 + b[..., 2, :, :] ** 2
            chroma_energy[i, j] = energy / variance[..., 1, :, :]

    # All bands share three windows: horizontal luma, vertical luma, and chroma.
    shared = luma[2, 3] * luma_energy[1, 1] + luma[4, 3] * luma_energy[2, 2]
    horizontal = apply_box_filter(
        shared + sum(luma[BAND_CLASSES[b], 3] * luma_energy[b] for b in BAND_CLASSES if b[0] < b[1])
    )
    vertical = apply_box_filter(
        shared + sum(luma[BAND_CLASSES[b], 3] * luma_energy[b] for b in BAND_CLASSES if b[0] > b[1])
    )
    if has_color:
        chroma_window = apply_box_filter(
            sum(chroma[k, 3] * chroma_energy[b] for b, k in BAND_CLASSES.items())
        )

    noise = {}
    for (i, j), k in BAND_CLASSES.items():
        same, other = (horizontal, vertical) if i < j else (vertical, horizontal)
        t = luma[k, 0] * luma_energy[i, j] + luma[k, 1] * same + luma[k, 1 if i == j else 2] * other
        fraction = [luma[k, 4] / (1 + t * t)]
        if has_color:
            t = (
                chroma[k, 0] * chroma_energy[i, j]
                + chroma[k, 1] * chroma_window
                + chroma[k, 2] * luma_energy[i, j]
            )
            fraction += [chroma[k, 4] / (1 + t * t)] * 2
        noise[i, j] = band[i, j] * xp.stack(fraction, axis=-3) / (9 * NORMS[i] * NORMS[j])

    adjoints = [partial(correlate, taps=t[::-1], sign=(-1) ** n) for n, t in enumerate(TAPS)]
    columns = [
        sum(apply_along_axis(-2, adjoints[b[0]], noise[b]) for b in BAND_CLASSES if b[1] == j)
        for j in range(3)
    ]
    return sum(apply_along_axis(-1, adjoints[j], columns[j]) for j in range(3))


def build_pyramid(x: Array) -> list[Array]:
    levels = [x]
    for _ in range(LEVEL_COUNT - 1):
        levels.append(reduce(levels[-1]))
    return levels


def apply_color_matrix(matrix: Array, x: Array) -> Array:
    if x.shape[-3] == 1:
        return x
    return (matrix @ x.reshape(*x.shape[:-2], -1)).reshape(x.shape)


def remove_noise(x: Array, sigma: Array, declip_offset: Array, weights: Weights) -> Array:
    """Return the image `x` minus its estimated noise."""
    xp = x.__array_namespace__()
    # Moving clipped samples to their expected unclipped value removes the bias of the mean.
    x = x + declip_offset * (x >= 1 - CLIP_TOLERANCE) - declip_offset * (x <= CLIP_TOLERANCE)
    levels = build_pyramid(apply_color_matrix(OPPONENT, x))
    noise = None
    for level in reversed(range(LEVEL_COUNT)):
        own = estimate_level_noise(levels[level], level, sigma, weights)
        noise = own if noise is None else own + expand(noise, own.shape)
    y = x - apply_color_matrix(3 * OPPONENT.T, noise)
    return y - xp.clip(y - 1, 0, declip_offset) + xp.clip(-y, 0, declip_offset)


def measure_blocks(x: Array) -> Array:
    """Return one row of statistics for each block.

    The columns are 4 luma and 4 chroma Haar energies, the mean, the fraction of samples that
    are clipped, and the fraction that are outside 0..1.
    """
    c, h, w = x.shape
    ny, nx = h // BLOCK_SIZE, w // BLOCK_SIZE
    step = 1
    while -(-ny // step) * -(-nx // step) > 4096:
        step += 1
    blocks = x[:, : ny * BLOCK_SIZE, : nx * BLOCK_SIZE].reshape(c, ny, BLOCK_SIZE, nx, BLOCK_SIZE)[
        :, ::step, :, ::step
    ]
    blocks = blocks.transpose(1, 3, 0, 2, 4).reshape(-1, c, BLOCK_SIZE, BLOCK_SIZE)
    blocks = blocks[np.isfinite(blocks).all((1, 2, 3))]
    clipped = ((abs(blocks) <= CLIP_TOLERANCE) | (abs(blocks - 1) <= CLIP_TOLERANCE)).mean(
        (1, 2, 3)
    )
    out_of_range = ((blocks < -CLIP_TOLERANCE) | (blocks > 1 + CLIP_TOLERANCE)).mean((1, 2, 3))
    a = (
        np.einsum(
            "cd,ndhw->nchw",
            OPPONENT,
            np.broadcast_to(blocks, (len(blocks), 3, BLOCK_SIZE, BLOCK_SIZE)),
        )
        * 255
    )
    mean = a[:, 0].mean((1, 2)) / 255
    energy = []
    for level in range(3):
        p, q, r, s = a[..., ::2, ::2], a[..., ::2, 1::2], a[..., 1::2, ::2], a[..., 1::2, 1::2]
        a = (p + q + r + s) / 2
        # The variance is used so that a smooth gradient does not count as noise.
        edges = ((p - q + r - s) / 2).var((2, 3)) + ((p + q - r - s) / 2).var((2, 3))
        diagonal = (((p - q - r + s) / 2) ** 2).mean((2, 3))
        energy += [diagonal, edges / 2] if level == 0 else [(edges + diagonal) / 3]
    e = np.stack(energy, -1)
    return np.column_stack([e[:, 0], (e[:, 1] + e[:, 2]) / 2, mean, clipped, out_of_range])


def is_gray(statistics: Array) -> bool:
    return len(statistics) > 0 and bool(statistics[:, 4:8].max() < 1e-4)


def compute_features(statistics: Array) -> Array:
    """Return the 42 inputs of the network, or None if no noise can be measured."""
    blocks = statistics[statistics[:, 9] < 0.4]
    is_constant = blocks[:, 1] < 1e-4
    # A few constant blocks indicate a border or a caption; many indicate noise-free artwork.
    if (~is_constant).sum() < 4 or 3 * is_constant.sum() > len(blocks):
        return None
    blocks = blocks[~is_constant]
    n = len(blocks)
    energy = blocks[:, :8] / (1 - 1.3 * blocks[:, 9:10])  # restores the variance lost to clipping
    logs = np.log(energy + 0.02) / 4
    order = np.argsort(energy[:, [1, 2, 3, 5, 6, 7]].sum(1), kind="stable")
    a, b, c = n // 20 + 1, n // 4 + 1, 7 * n // 10 + 1
    groups = [logs[order[i:j]].mean(0) for i, j in ((0, a), (a, b), (b, c), (c, n))]
    floor = np.sort(logs, 0)[n // 8]
    brightness = np.clip(blocks[order[:b], 8], 0, 1).mean()
    relative_groups = [group - floor for group in groups]
    return np.concatenate([floor, *relative_groups, [brightness, is_gray(statistics)]]).astype("f")


def predict_sigmas(features: Array, weights: Weights) -> Array:
    """Return sigma[component, knot]: the noise floor times a fitted factor below 8."""
    xp = features.__array_namespace__()
    hidden = xp.maximum(features @ weights["w1"] + weights["b1"], 0)
    factor = 8 / (1 + xp.exp(-(hidden @ weights["w2"] + weights["b2"])))
    floor = xp.exp(2 * features[..., np.array([0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 7, 7])])
    # JPEG removes the finest bands and the chroma of flat blocks, but not luma at level 1.
    floor = floor + xp.exp(2 * features[..., 2:3])
    return (floor * factor).reshape(*features.shape[:-1], 2, KNOT_COUNT)


def compute_declip_offset(sigma: Array, gray: Array) -> Array:
    """Return CLIPPED_DEPTH times the sigma of one of R, G and B, on a scale of 0 to 1."""
    variance = sigma[..., 0, 1] ** 2 + 2 * (1 - gray) * sigma[..., 1, 1] ** 2
    return CLIPPED_DEPTH / 255 * variance**0.5
