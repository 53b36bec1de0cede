"""Fit the cost model's cycle counts for each kernel to times measured on one GPU.

Usage: ./run bench model-samples | kernels.py > cuda/scheduler/model-constants.h
"""

import sys
from collections import defaultdict
from typing import Any

import numpy as np

Array = Any

HEADER = """/* Written by tools/fit/kernels.py. */
#pragma once

#include "filters/registry.h"

/* In GPU clock cycles. The issue terms are a warp scheduler's time for each warp, and the latency
 * terms are the time that a thread block stalls. */
typedef struct
{
  double issue_fixed, issue_per_row, latency_fixed, latency_per_row;
} MrKernelCycles;

static const MrKernelCycles mr_kernel_cycles[MR_KERNEL_COUNT] = {"""


def compute_error(log_cycles: Array, samples: Array) -> Array:
    """Return the mean absolute log2 error of mr_predict_kernel_cost for each row of log_cycles."""
    issue_fixed, issue_per_row, latency_fixed, latency_per_row = np.exp(log_cycles).T[..., None]
    row_count, warp_count, wave_count, memory, measured = samples.T
    issue = warp_count * (issue_fixed + row_count * issue_per_row)
    stall = wave_count * row_count * latency_per_row
    predicted = latency_fixed + (issue**4 + memory**4 + stall**4) ** 0.25
    return np.abs(np.log2(predicted / measured)).mean(1)


def fit_cycles(samples: Array) -> Array:
    """Return the four MrKernelCycles values for samples, by random search with a shrinking step."""
    rng = np.random.default_rng(0)
    best = np.log([200.0, 200.0, 3000.0, 500.0])
    for step_size in np.geomspace(1.5, 0.01, 60):
        candidates = np.vstack([best, best + step_size * rng.standard_normal((500, 4))]).clip(2, 11)
        best = candidates[compute_error(candidates, samples).argmin()]
    return np.exp(best)


def main() -> None:
    samples: dict[str, list[list[float]]] = defaultdict(list)
    for fields in map(str.split, sys.stdin):
        if fields[:1] == ["sample"]:
            samples[fields[1]].append([float(field) for field in fields[2:]])
    print(HEADER)
    for kernel, rows in sorted(samples.items()):
        cycles = ", ".join(f"{value:.0f}" for value in fit_cycles(np.array(rows)))
        print(f"  [MR_KERNEL_INDEX_{kernel}] = {{ {cycles} }},")
    print("};")


if __name__ == "__main__":
    main()
