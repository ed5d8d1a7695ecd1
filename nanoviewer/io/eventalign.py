"""The eventalign table of nanopolish and f5c: a row for each event, in the order of the reference."""

from collections.abc import Mapping, Sequence

import numpy as np

from nanoviewer.io.kmer_runs import KmerRun
from nanoviewer.io.mapping import spread_over
from nanoviewer.io.read_block import MAX_READ_BASES, MalformedError
from nanoviewer.io.sequences import plain_bases
from nanoviewer.io.signal_records import SignalRead

REQUIRED_COLUMNS = ("contig", "position", "reference_kmer", "event_index", "event_length", "model_kmer")
# Consecutive rows further apart than this in the signal belong to different mappings of the read.
_MAX_EVENT_STEP = 1000


def run_from_eventalign(text: str, signal: SignalRead, stored_events: np.ndarray | None) -> KmerRun:
    """`text` is the header and one read's rows. `stored_events` are the boundaries of the events in its FAST5."""
    header, *rows = (line.split("\t") for line in text.split("\n"))
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    positions, events = _numbers(table, "position"), _numbers(table, "event_index")
    if "start_idx" in table and "end_idx" in table:
        starts, ends = _numbers(table, "start_idx"), _numbers(table, "end_idx")
    else:
        starts, ends = _event_samples(table, events, stored_events, signal.sample_rate_hz)
    used = _longest_mapping(positions, events)
    used = used[[not table["model_kmer"][row].startswith("N") for row in used]]
    if len(used) < 2 or positions[used[-1]] - positions[used[0]] > MAX_READ_BASES:
        raise MalformedError("its eventalign rows hold too few events, or span too many bases")
    kmers = [table["reference_kmer"][row] for row in used]
    if not kmers[0] or set(map(len, kmers)) != {len(kmers[0])}:
        raise MalformedError("its eventalign rows hold k-mers of different lengths")
    positions, starts, ends = positions[used], starts[used], ends[used]
    letters, covered = plain_bases("".join(kmers)), (positions[:, None] + np.arange(len(kmers[0]))).ravel()
    bases = spread_over(covered, letters)
    if bases.bases_at(covered) != letters.tobytes().decode():
        raise MalformedError("its eventalign rows disagree about the reference")
    order = 1 if starts[0] <= starts[-1] else -1
    walk = np.arange(positions[0], positions[-1] + 1)[::order]
    boundaries, skipped = _gather(np.abs(positions - walk[0])[::order], starts[::order], ends[::order])
    name, contig, is_rna = table["read_name"][0], table["contig"][0], signal.is_rna
    return KmerRun("eventalign", name, contig, (order < 0) != is_rna, is_rna, walk, boundaries, skipped, bases)


def _numbers(table: Mapping[str, Sequence[str]], column: str, kind: type = np.int64) -> np.ndarray:
    try:
        values: np.ndarray = np.array(table[column], kind)
    except (ValueError, OverflowError) as error:
        raise MalformedError(f"its eventalign rows hold a {column} that is not a number") from error
    if not ((values >= 0) & (values < 2**40)).all():
        raise MalformedError(f"its eventalign rows hold an impossible {column}")
    return values


def _event_samples(
    table: Mapping[str, Sequence[str]], events: np.ndarray, stored: np.ndarray | None, sample_rate_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    if stored is not None and events.max() < len(stored) - 1:
        starts, ends = stored[events], stored[events + 1]
        if np.allclose(ends - starts, _numbers(table, "event_length", np.float64) * sample_rate_hz, rtol=0, atol=1):
            return starts, ends
    raise MalformedError("its eventalign rows do not say which samples they cover; rerun with --signal-index")


def _longest_mapping(positions: np.ndarray, events: np.ndarray) -> np.ndarray:
    is_break = (np.diff(positions) < 0) | (np.abs(np.diff(events)) > _MAX_EVENT_STEP)
    return max(np.split(np.arange(len(positions)), np.flatnonzero(is_break) + 1), key=len)


def _gather(kmers: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Join the events of each k-mer. A k-mer with no event holds no samples."""
    if (starts[1:] < ends[:-1]).any() or (ends < starts).any():
        raise MalformedError("its eventalign rows overlap or run backwards in the signal")
    every = np.arange(kmers[-1] + 1)
    first, end = np.searchsorted(kmers, every), np.searchsorted(kmers, every, "right")
    boundaries = np.append(starts[first], ends[-1])
    return boundaries, np.where(end > first, boundaries[1:] - ends[end - 1], 0)
