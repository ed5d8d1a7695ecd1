"""The default identity network: an encoder for each bin, context along the whole read, then outputs for each bin.

It is only products, sums and look-ups, so one definition runs on torch tensors, for training and on GPUs, and on
numpy arrays, which spares a CPU run the time and memory of loading torch.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nanoviewer.pileup.features import BINS_PER_SEGMENT, FEATURES, LOGIT_SCALE, PHRED_LOGIT

BIN_WIDTH, SEGMENT_WIDTH, CONTEXT_PER_BIN = 24, 48, 24
# Each block looks this many segments to either side: together, about 6 kb.
REACHES = (1, 3, 9, 27, 1)
# Logits for each bin: the identity that it has if aligned, the share of it that is unaligned, whether it lies
# in junk, whether it lies in good sequence, and whether a junction is at hand.
IDENTITY, UNALIGNED, JUNK, GOOD, JUNCTION = range(5)
OUTPUTS = 5
JUNK_IDENTITY, GOOD_IDENTITY = 0.65, 0.8
# A long unaligned span of good quality is more likely missing from the reference than junk. It gets no label.
FOREIGN_BASES, FOREIGN_ERROR = 2000, 0.05

LAYER_SHAPES = {
    "bin": (FEATURES, BIN_WIDTH),
    "segment": (BINS_PER_SEGMENT * BIN_WIDTH, SEGMENT_WIDTH),
    **{
        f"{side}{block}": (SEGMENT_WIDTH, SEGMENT_WIDTH)
        for block in range(len(REACHES))
        for side in ("left", "own", "right")
    },
    "spread": (SEGMENT_WIDTH, BINS_PER_SEGMENT * CONTEXT_PER_BIN),
    "detail": (BIN_WIDTH, CONTEXT_PER_BIN),
    "output": (CONTEXT_PER_BIN, OUTPUTS),
}
BIASED_LAYERS = [name for name in LAYER_SHAPES if not name.startswith(("left", "right", "detail"))]
WEIGHT_SHAPES = LAYER_SHAPES | {f"{name}_bias": LAYER_SHAPES[name][1:] for name in BIASED_LAYERS}

Array = Any  # A numpy array or a torch tensor.


class Neighbours(NamedTuple):
    """For each block and segment, the segments that it looks at. They stop at the ends of its read."""

    left: Array
    right: Array


def find_neighbours(segment_counts: np.ndarray) -> Neighbours:
    ends = np.cumsum(segment_counts)
    first, last = np.repeat(ends - segment_counts, segment_counts), np.repeat(ends - 1, segment_counts)
    own, reaches = np.arange(len(first)), np.array(REACHES)[:, None]
    return Neighbours(np.maximum(own - reaches, first), np.minimum(own + reaches, last))


def predict_logits(weights: Mapping[str, Array], features: Array, neighbours: Neighbours) -> Array:
    def layer(name: str, values: Array, *extras: Array) -> Array:
        result = values @ weights[name]
        for extra in (weights[f"{name}_bias"], *extras):
            result += extra
        return result

    bins = layer("bin", features).clip(min=0)
    context = layer("segment", bins.reshape(-1, BINS_PER_SEGMENT * BIN_WIDTH)).clip(min=0)
    for block in range(len(REACHES)):
        left = context[neighbours.left[block]] @ weights[f"left{block}"]
        right = context[neighbours.right[block]] @ weights[f"right{block}"]
        context = layer(f"own{block}", context, context, left, right).clip(min=0)
    detail = (bins @ weights["detail"]).reshape(len(context), -1)
    logits = layer("output", layer("spread", context, detail).clip(min=0).reshape(-1, CONTEXT_PER_BIN))
    # Identity is learnt as a correction to what the qualities say.
    logits[:, IDENTITY] += LOGIT_SCALE * features[:, PHRED_LOGIT]
    return logits


def initial_weights(seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    weights = {name: np.zeros(shape, np.float32) for name, shape in WEIGHT_SHAPES.items()}
    for name, shape in LAYER_SHAPES.items():
        # The blocks start near the identity function.
        gain = 0.3 if name[-1].isdigit() or name == "output" else 1.2
        weights[name][:] = rng.normal(0, gain / np.sqrt(shape[0]), shape)
    return weights
