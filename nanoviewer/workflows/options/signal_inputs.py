"""What every job on signal takes: how it is paired with bases, and for some a simulator."""

from dataclasses import dataclass
from pathlib import Path

from nanoviewer.chemistry import CHEMISTRIES
from nanoviewer.workflows.options.base import Options, option
from nanoviewer.workflows.options.common import device_option, seed_option, threads_option


@dataclass(frozen=True, kw_only=True)
class PairingOptions(Options):
    reference: Path | None = option("Reference sequences", None, metavar="FASTA", role="input")
    chemistry: str | None = option("The pore chemistry (default: what the files say)", None, choices=CHEMISTRIES)
    levels: Path | None = option(
        "A table of k-mer levels, or a fitted level model, in place of the shipped one",
        None,
        metavar="TABLE",
        role="input",
    )
    threads: int | None = threads_option()


@dataclass(frozen=True, kw_only=True)
class SimulatorOptions(PairingOptions):
    alignment: tuple[Path, ...] = option(
        "Alignments of the real signal: PAF or BAM with ss tags, BAM with moves, or eventalign",
        (),
        metavar="FILE",
        role="input",
    )
    basecalls: tuple[Path, ...] = option(
        "Basecalls of the real signal, for reads that have no alignment yet", (), metavar="FILE", role="input"
    )
    seed: int = seed_option()
    device: str = device_option()


@dataclass(frozen=True, kw_only=True)
class ModelOptions(SimulatorOptions):
    model: Path | None = option(
        "A simulator's model file, or table for the plain baseline (default: the shipped model for the chemistry)",
        None,
        metavar="MODEL",
        role="input",
    )
