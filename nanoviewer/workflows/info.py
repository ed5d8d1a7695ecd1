"""What files hold."""

import math
import re
from array import array
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from nanoviewer.io.file_kinds import file_kind, files_in, is_signal_file
from nanoviewer.io.model_file import is_model_file, read_model
from nanoviewer.io.paths import STANDARD_STREAM
from nanoviewer.io.quality import mean_qualities
from nanoviewer.io.read_block import ReadBlock, Source, to_text
from nanoviewer.io.read_files import find_read_files, format_by_name
from nanoviewer.io.read_stream import scan_sources
from nanoviewer.io.tags import TAG_START
from nanoviewer.jobs import Job
from nanoviewer.scrub.spans import n50
from nanoviewer.workflows.options.info import InfoOptions

TOTALS = ("reads", "bases", "samples")
TAG = re.compile(rf"\s({TAG_START})".encode())
HEADERS_SEARCHED = 20  # For tags, in each block.


def info(options: InfoOptions) -> Job[dict[str, Any]]:
    """`files` has an entry for each path, and totals stand beside it. With one entry, its values stand there too."""
    entries = []
    for path in options.files:
        entries += [{"path": str(path), **entry} for entry in (yield from _describe(path))]
    if len(entries) == 1:
        return {**entries[0], "files": entries}
    totals = {
        key: sum(entry.get(key, 0) for entry in entries) for key in TOTALS if any(key in each for each in entries)
    }
    if "bases" in totals and "samples" in totals:  # A run's signal and its basecalls are the same reads.
        totals["reads"] = max(sum(entry["reads"] for entry in entries if key in entry) for key in TOTALS[1:])
    return {**totals, "files": entries}


def _describe(path: Path) -> Job[list[dict[str, Any]]]:
    """A folder may give two entries: one for its basecalls, and one for its signal."""
    if path != STANDARD_STREAM and path.is_dir():
        has_signal = bool(files_in([path], is_signal_file))
        has_reads = bool(files_in([path], lambda file: format_by_name(file) is not None))
        entries = [(yield from _describe_reads(path))] if has_reads or not has_signal else []
        return [*entries, _describe_signal(path)] if has_signal else entries
    if file_kind(path) != "other":
        return [_describe_signal(path)]
    return [_describe_model(path) if is_model_file(path) else (yield from _describe_reads(path))]


def _describe_signal(path: Path) -> dict[str, Any]:
    from nanoviewer.io.signal_summary import summarise_signal

    return summarise_signal(path)


def _describe_model(path: Path) -> dict[str, Any]:
    model = read_model(path)
    parameters = sum(values.size for values in model.arrays.values())
    # A value that is not known is stored as NaN, which JSON lacks.
    settings = {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in model.settings.items()
    }
    return {"format": "model", "kind": model.kind, "parameters": parameters, "settings": settings}


def _describe_reads(path: Path) -> Job[dict[str, Any]]:
    files = find_read_files(path)
    sources = [Source(str(file)) for file in files.paths]
    lengths, qualities, tags = array("q"), array("f"), set[str]()

    def measure(block: ReadBlock) -> None:
        lengths.extend(map(len, block.sequences))
        qualities.frombytes(_mean_qualities(block).tobytes())
        tags.update(to_text(tag[:2]) for tag in TAG.findall(b"\n".join(block.headers[:HEADERS_SEARCHED])))

    yield from scan_sources(sources, measure, None)
    sizes = np.array(lengths)
    extras = {
        "file_count": len(sources) if path.is_dir() else None,
        "tags": sorted(tags),
        "skipped_records": dict(sum((Counter(source.skipped) for source in sources), Counter[str]())),
        "notes": files.notes,
    }
    return {
        "format": ", ".join(sorted({source.format for source in sources})),
        "reads": len(sizes),
        "bases": int(sizes.sum()),
        "n50": n50(sizes),
        "median_length": int(np.median(sizes)) if len(sizes) else 0,
        "longest_read": int(sizes.max(initial=0)),
        "median_quality": round(float(np.median(qualities)), 1) if qualities else None,
        **{key: value for key, value in extras.items() if value},
    }


def _mean_qualities(block: ReadBlock) -> np.ndarray:
    """Of the reads that have qualities."""
    offsets = np.cumsum([0, *filter(None, map(len, block.qualities))])
    return mean_qualities(np.frombuffer(b"".join(block.qualities), np.uint8), offsets)
