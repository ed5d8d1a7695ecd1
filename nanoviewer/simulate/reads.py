"""Simulated nanopore reads, with the faults that a scrubber must find and the truth about each."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nanoviewer.errors import UsageError
from nanoviewer.io.reads import Read
from nanoviewer.io.sequences import ADAPTERS
from nanoviewer.simulate.fragments import Fragment, Fragmenter
from nanoviewer.simulate.genome import random_bases
from nanoviewer.simulate.read_errors import basecall

PartKind = Literal["genome", "junk", "adapter"]
JoinKind = Literal["chimera", "fold-back"]
ADAPTER_ERROR_FACTOR = 2.0  # Basecallers are least sure as a strand enters or leaves the pore.
JUNK_MEAN_BASES = 500
CONFIDENT_JUNK = 0.25  # The share of junk whose qualities look like the rest of the read.


@dataclass(frozen=True, kw_only=True)
class ReadProfile:
    """What a run's reads are like. Each fault is given as the share of reads that have it."""

    identity: float = 0.9
    identity_spread: float = 0.3  # Standard deviation of the log error rate between reads,
    drift: float = 0.3  # and along one read.
    mean_length: int = 8_000
    length_spread: float = 0.7  # Standard deviation over mean, of a gamma distribution.
    min_length: int = 200
    junk: float = 0.08
    noise_reads: float = 0.005  # Junk from end to end.
    chimeras: float = 0.03
    fold_backs: float = 0.01
    adapters: float = 0.5
    adapter_at_join: float = 0.5  # The share of chimeras and fold-backs with an adapter between their parts.
    kit: str = "ligation"
    qualities: bool = True


class Part(NamedTuple):
    """A span of a read. Genome parts give their place on `contig`, which runs past the end across an origin."""

    kind: PartKind
    start: int
    end: int
    contig: str = ""
    contig_start: int = 0
    contig_end: int = 0
    strand: int = 1


class Join(NamedTuple):
    """Where two molecules meet in a read. The span is that of the adapter between them, or else empty."""

    kind: JoinKind
    start: int
    end: int


@dataclass(frozen=True)
class SimulatedRead:
    """`parts` tile the read. Per base, `matches` says if it is right, and `columns` is 1 + the deletions after it."""

    read: Read
    parts: tuple[Part, ...]
    joins: tuple[Join, ...]
    matches: np.ndarray
    columns: np.ndarray

    def identity(self, start: int = 0, end: int | None = None) -> float:
        """Matches over alignment columns. Junk and adapters count as errors."""
        return float(self.matches[start:end].sum() / max(self.columns[start:end].sum(), 1))


def simulate_reads(
    contigs: Mapping[str, str],
    depth: float | Mapping[str, float],
    profile: ReadProfile | None = None,
    seed: int = 0,
    circular: bool = False,
) -> Iterator[SimulatedRead]:
    """Stream reads until the contigs are covered to `depth`, which may be given for each contig."""
    depths = depth if isinstance(depth, Mapping) else dict.fromkeys(contigs, depth)
    wanted = np.array([len(sequence) * depths[name] for name, sequence in contigs.items()])
    if not wanted.sum() > 0:
        raise UsageError("nothing to simulate: the sequences are empty, or the depth is 0")
    sequencer = _Sequencer(contigs, wanted, profile or ReadProfile(), circular, np.random.default_rng(seed))
    remaining = wanted.sum()
    while remaining > 0:
        simulated = sequencer.next_read()
        remaining -= len(simulated.matches)
        yield simulated


class _Sequencer:
    """Builds one read after another, a part at a time."""

    def __init__(
        self,
        contigs: Mapping[str, str],
        wanted_bases: np.ndarray,
        profile: ReadProfile,
        circular: bool,
        rng: np.random.Generator,
    ) -> None:
        self.contigs = {name: sequence.upper().encode() for name, sequence in contigs.items()}
        self.profile, self.rng, self.adapter = profile, rng, ADAPTERS[profile.kit]
        sizes = {name: len(sequence) for name, sequence in contigs.items()}
        lengths = profile.mean_length, profile.length_spread, profile.min_length
        self.fragments = Fragmenter(sizes, wanted_bases, *lengths, contigs if circular else (), rng)
        self.parts: list[Part] = []
        self.calls: list[tuple[np.ndarray, ...]] = []
        self.error = self.quality_shift = 0.0

    def next_read(self) -> SimulatedRead:
        profile, rng = self.profile, self.rng
        self.parts, self.calls = [], []
        self.quality_shift = rng.normal(0, 1)
        self.error = self._error_rate()
        has_adapters = self._chance(profile.adapters)
        if has_adapters:
            self._add_adapter(self.adapter.front[rng.integers(8) :])
        joins = self._add_insert()
        if has_adapters and self._chance(0.5):  # Many strands leave the pore before their end is read.
            self._add_adapter(self.adapter.rear[: len(self.adapter.rear) - rng.integers(8)])
        bases, codes, matches, columns = map(np.concatenate, zip(*self.calls, strict=True))
        name = str(uuid.UUID(bytes=rng.bytes(16), version=4))
        quality = codes.tobytes().decode() if profile.qualities else None
        read = Read(name, bases.tobytes().decode(), quality, _describe(self.parts, joins))
        return SimulatedRead(read, tuple(self.parts), joins, matches, columns)

    def _add_insert(self) -> tuple[Join, ...]:
        profile = self.profile
        if self._chance(profile.noise_reads):
            self._add_junk(self.fragments.length() // 2 + 1)
            return ()
        first = self.fragments.draw()
        self._add_molecule(first, self._chance(profile.junk))
        draw = self.rng.random()
        if draw >= profile.chimeras + profile.fold_backs:
            return ()
        start = self._end()
        if self._chance(profile.adapter_at_join):
            self._add_adapter(self.adapter.rear * self._chance(0.5) + self.adapter.front)
        join = Join("chimera" if draw < profile.chimeras else "fold-back", start, self._end())
        self.error = self._error_rate()
        if join.kind == "chimera":
            second = self.fragments.draw()
        else:
            size = first.end - first.start
            second = first._replace(strand=-first.strand).within(0, round(size * min(self.rng.uniform(0.3, 1.5), 1)))
        self._add_molecule(second, has_junk=False)
        return (join,)

    def _add_molecule(self, fragment: Fragment, has_junk: bool) -> None:
        size = fragment.end - fragment.start
        if not has_junk:
            self._add_genome(fragment)
            return
        bases = min(50 + round(self.rng.exponential(JUNK_MEAN_BASES - 50)), size // 2 + 1)
        lost = bases if self._chance(0.7) else 0  # The strand moved on unread, or else it stalled.
        start = int(self.rng.choice([0, size - lost, int(self.rng.integers(size - lost + 1))], p=[0.2, 0.2, 0.6]))
        self._add_genome(fragment.within(0, start))
        self._add_junk(round(bases * self.rng.uniform(0.7, 1.3)))
        self._add_genome(fragment.within(start + lost, size))

    def _add_genome(self, fragment: Fragment) -> None:
        contig = self.contigs[fragment.contig]
        start = fragment.start % len(contig)
        fragment = fragment._replace(start=start, end=start + fragment.end - fragment.start)
        self._add("genome", fragment.template(contig), self.error, fragment)

    def _add_junk(self, bases: int) -> None:
        unit = random_bases(int(self.rng.integers(1, 7)) if self._chance(0.3) else bases, self.rng)
        error = self.error if self._chance(CONFIDENT_JUNK) else self.rng.uniform(0.25, 0.45)
        self._add("junk", (unit * (bases // len(unit) + 1))[:bases], error)

    def _add_adapter(self, template: bytes) -> None:
        self._add("adapter", template, min(self.error * ADAPTER_ERROR_FACTOR, 0.25))

    def _add(self, kind: PartKind, template: bytes, error: float, place: tuple = ()) -> None:
        seed = self.rng.integers(2**62)
        calls = basecall(np.frombuffer(template, np.uint8), 1 - error, self.profile.drift, self.quality_shift, seed)
        bases, _, matches, columns = calls
        if kind != "genome":
            matches[:], columns[:] = False, 1
        if len(bases):
            self.parts.append(Part(kind, self._end(), self._end() + len(bases), *place))
        self.calls.append(calls)

    def _error_rate(self) -> float:
        spread = self.profile.identity_spread
        return min((1 - self.profile.identity) * self.rng.lognormal(-(spread**2) / 2, spread), 0.45)

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _end(self) -> int:
        return self.parts[-1].end if self.parts else 0


def _describe(parts: list[Part], joins: tuple[Join, ...]) -> str:
    """The truth, for the header."""
    words = ["", "simulated"]
    for part in parts:
        place = f"@{Fragment(part.contig, part.contig_start, part.contig_end, part.strand)}"
        words.append(f"{part.kind}={part.start}-{part.end}{place if part.kind == 'genome' else ''}")
    return " ".join(words + [f"{join.kind}={join.start}-{join.end}" for join in joins])
