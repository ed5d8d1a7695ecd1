"""Options that several jobs share."""

import re
from typing import Any

from nanoviewer.workflows.options.base import option


def parse_count(text: str, base: int = 1000) -> int:
    """A number with an optional K, M, G or T, such as 1.5M."""
    match = re.fullmatch(r"(\d+\.?\d*)\s*([kmgt]?)i?b?p?", text.strip().lower())
    if not match:
        raise ValueError(text)
    return round(float(match[1]) * base ** " kmgt".index(match[2] or " "))


def parse_bytes(text: str) -> int:
    return parse_count(text, base=1024)


def signal_option() -> Any:
    return option("POD5, FAST5, SLOW5 or BLOW5 files, or folders", positional=True, metavar="SIGNAL", role="input")


def threads_option() -> Any:
    return option("Threads to use (default: all cores)", None, metavar="N", minimum=1, maximum=1024)


def device_option() -> Any:
    return option(
        "Where networks run; auto takes a GPU if there is one", "auto", choices=("auto", "cpu", "cuda", "mps")
    )


def seed_option() -> Any:
    return option("Random seed; the same seed repeats the result", 0, metavar="N", minimum=0, maximum=2**31 - 1)


def scheduler_option() -> Any:
    return option("Address of a dask.distributed scheduler whose workers do the work", None, metavar="ADDRESS")


def resume_option() -> Any:
    return option("Carry on from the checkpoint beside the output", False)
