"""Known adapters in reads. Many reads share them, so overlaps alone cannot show them."""

import numpy as np
from numba import njit

from nanoviewer.io.sequences import ADAPTERS, CODE_OF_BASE, NOT_A_BASE, reverse_complement
from nanoviewer.pileup.kernels import tight_loop

END_BASES = 120  # Ends are searched in full; the rest of a read only around exact seeds.
SEED_BASES = 9
# A match's strength is its length less three bases for each edit. Chance gives a certain match at an end
# about once in 100,000 reads, and inside a read about once in 10 Gbp. Weaker ones are only hints.
EDIT_COST = 3
HINT, CERTAIN_AT_END, CERTAIN_INSIDE = 3, 11, 18
START, END, STRENGTH = range(3)

# A rear adapter is a front one on the other strand, though often only its first bases are read.
_SEQUENCES = [adapter.front for adapter in ADAPTERS.values()] + [reverse_complement(ADAPTERS["ligation"].rear[:12])]
_CODES = [CODE_OF_BASE[list(sequence)].astype(np.int64) for sequence in _SEQUENCES]
LENGTHS = np.array(list(map(len, _CODES)))
MASKS = np.array([[(codes == code) @ (1 << np.arange(len(codes))) for code in range(5)] for codes in _CODES])
SEED_COUNT = 4**SEED_BASES


def _seed_table() -> np.ndarray:
    """For each 9-mer: 1 + the number of an adapter that holds it, negated on the other strand."""
    table, powers = np.zeros(SEED_COUNT, np.int8), 4 ** np.arange(SEED_BASES)
    for number, codes in reversed(list(enumerate(_CODES))):
        table[np.convolve(codes, powers, "valid")] = 1 + number
        table[np.convolve(3 - codes[::-1], powers, "valid")] = -1 - number
    return table


SEEDS = _seed_table()


@njit(cache=True, nogil=True)
def find_adapters(sequence: np.ndarray) -> np.ndarray:
    """Rows of start, end and strength. A match near an end of the read reaches to that end."""
    length = len(sequence)
    found = np.empty((2 + length // SEED_BASES, 3), np.int32)
    count, reach = 0, min(END_BASES, length)
    for direction in (1, -1):
        best = edge = 0
        for adapter in range(len(LENGTHS)):
            strength, used = _best_match(sequence[:reach] if direction > 0 else sequence[-reach:], adapter, direction)
            if strength > best:
                best, edge = strength, used
        if best >= HINT:
            found[count] = (0, edge, best) if direction > 0 else (length - edge, length, best)
            count += 1
    seed, searched = np.uint64(0), END_BASES // 2
    for position in range(length - END_BASES // 2):
        seed = (seed << np.uint64(2) | np.uint64(CODE_OF_BASE[sequence[position]] & 3)) & np.uint64(SEED_COUNT - 1)
        if SEEDS[seed] and position >= searched:
            adapter, direction = abs(SEEDS[seed]) - 1, np.sign(SEEDS[seed])
            size = LENGTHS[adapter]
            low, searched = max(position - size - SEED_BASES, 0), position + SEED_BASES
            high = min(position + size, length)
            strength, used = _best_match(sequence[low:high], adapter, np.int64(direction))
            if strength >= CERTAIN_AT_END:
                start = low + used - size if direction > 0 else high - used
                found[count] = max(start, 0), min(start + size, length), strength
                count, searched = count + 1, max(searched, start + size)
    return found[:count]


@tight_loop
def _best_match(sequence: np.ndarray, adapter: int, direction: int) -> tuple[int, int]:
    """Myers' bit-vector search on one strand: the best strength, and the bases up to that match's inner edge."""
    size, masks = LENGTHS[adapter], MASKS[adapter]
    up, down, edits, fewest, used = -1, 0, size, size, 0
    for step in range(len(sequence)):
        code = CODE_OF_BASE[sequence[np.uint64(step if direction > 0 else len(sequence) - 1 - step)]]
        equal = masks[np.uint8(code if direction > 0 or code == NOT_A_BASE else 3 - code)]
        vertical = equal | down
        horizontal = ((equal & up) + up ^ up) | equal
        more, less = down | ~(horizontal | up), up & horizontal
        edits += (more >> size - 1 & 1) - (less >> size - 1 & 1)
        up, down = less << 1 | ~(vertical | more << 1), more << 1 & vertical
        used = step + 1 if edits < fewest else used
        fewest = min(edits, fewest)
    return size - EDIT_COST * fewest, used
