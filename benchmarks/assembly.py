"""Assemblies of raw, scrubbed and otherwise filtered reads, judged by QUAST.

It needs minimap2, miniasm, flye, canu, porechop, NanoFilt and filtlong (all in Debian) and quast.py (PyPI) on the path.
Debian 12's Flye needs two repairs first: a link named flye-samtools to samtools, and `--secondary=no` in place of
`--secondary-seq` in its polishing/alignment.py. Results are kept in --work and used again.
"""

import argparse
import csv
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets import ECOLI_PACBIO, Datasets, ReadSet
from benchmarks.judges import apply_depth_rule, print_row
from benchmarks.timing import NANOVIEWER, Bench
from nanoviewer.io.read_writer import write_reads
from nanoviewer.io.reads import Read
from nanoviewer.simulate.reads import ReadProfile

TREATMENTS = ("raw", "nanoviewer", "depth_rule", "porechop", "nanofilt", "filtlong")
ASSEMBLERS = ("miniasm", "flye")
SETS = ("chimeras3", "chimeras10", ECOLI_PACBIO)
# The simulated genome is the end of E. coli's, which has five rRNA operons and which no model was trained on.
GENOME_BASES, CANU_GENOME_BASES, DEPTH = 1_000_000, 150_000, 30
MEASURES = (
    "# contigs",
    "# misassemblies",
    "# local misassemblies",
    "# indels (> 5 bp)",
    "NGA50",
    "Genome fraction (%)",
)


@dataclass(frozen=True)
class Trial:
    bench: Bench
    name: str
    source: ReadSet

    @property
    def platform(self) -> str:
        return "pb" if self.name == ECOLI_PACBIO else "ont"

    def row(self, treatment: str, assembler: str) -> list[object]:
        folder = self.bench.work / "assembly" / f"{self.name}-{treatment}-{assembler}"
        if not (folder / "seconds").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            commands = getattr(self, f"_{assembler}")(self._treated(treatment), folder)
            seconds = sum(self.bench.command(*command).cpu_seconds for command in commands)
            # miniasm makes no consensus, so its contigs are only as accurate as the reads.
            settings = ["--min-identity", 80] if assembler == "miniasm" else []
            quast = ["quast.py", folder / "contigs.fasta", "-r", self.source.reference, "-o", folder / "quast"]
            self.bench.command([*quast, *settings, "--no-plots", "--no-html", "--no-icarus", "-t", self.bench.threads])
            (folder / "seconds").write_text(f"{seconds:.0f}")
        found: dict[str, str] = {}
        for name in "report.tsv", "contigs_reports/misassemblies_report.tsv":
            lines = (folder / "quast" / name).read_text().splitlines()
            found |= {key.strip(): value for key, value in csv.reader(lines, delimiter="\t")}
        return [self.name, assembler, treatment, *map(found.get, MEASURES), (folder / "seconds").read_text()]

    def _treated(self, treatment: str) -> Path:
        bench, reads = self.bench, self.source.reads
        output = bench.work / "assembly" / f"{self.name}-{treatment}.fastq"
        if treatment == "raw" or output.exists():
            return reads if treatment == "raw" else output
        partial = output.with_name(f"partial-{output.name}")
        if treatment == "depth_rule":
            apply_depth_rule(bench, reads, f"ava-{self.platform}", partial)
        else:
            commands = {
                "nanoviewer": [*NANOVIEWER, "scrub", reads, "-o", "-"],
                "porechop": ["porechop", "-i", reads, "-t", bench.threads, "--check_reads", 200, "-v", 0],
                "nanofilt": ["NanoFilt", "-q", 7, "-l", 500, "--logfile", output.with_suffix(".log"), reads],
                "filtlong": ["filtlong", "--min_length", 1000, "--keep_percent", 90, reads],
            }
            bench.command(commands[treatment], partial)
        return partial.rename(output)

    def _miniasm(self, reads: Path, folder: Path) -> Iterator[tuple]:
        yield (
            ["minimap2", "-t", self.bench.threads, "-x", f"ava-{self.platform}", reads, reads],
            folder / "overlaps.paf",
        )
        yield ["miniasm", "-f", reads, folder / "overlaps.paf"], folder / "graph.gfa"
        rows = (line.split("\t") for line in (folder / "graph.gfa").read_text().splitlines())
        write_reads(folder / "contigs.fasta", (Read(row[1], row[2]) for row in rows if row[0] == "S"))

    def _flye(self, reads: Path, folder: Path) -> Iterator[tuple]:
        kind = "--pacbio-raw" if self.platform == "pb" else "--nano-hq"
        yield (["flye", kind, reads, "-o", folder / "flye", "-t", self.bench.threads],)
        shutil.copy(folder / "flye" / "assembly.fasta", folder / "contigs.fasta")

    def _canu(self, reads: Path, folder: Path) -> Iterator[tuple]:
        limits = (
            f"genomeSize={CANU_GENOME_BASES}",
            "useGrid=false",
            *(f"{stage}Threads={self.bench.threads}" for stage in ("max", "cor")),
        )
        yield (["canu", "-p", "genome", "-d", folder / "canu", *limits, "-nanopore", reads],)
        shutil.copy(folder / "canu" / "genome.contigs.fasta", folder / "contigs.fasta")


def make_trial(bench: Bench, name: str) -> Trial:
    datasets = Datasets(bench.data, bench.work)
    if name == ECOLI_PACBIO:
        return Trial(bench, name, datasets.real(name))
    size = CANU_GENOME_BASES if name == "small" else GENOME_BASES
    profile = ReadProfile(identity=0.95, chimeras=0.03 if name == "chimeras3" else 0.1)
    return Trial(
        bench, name, datasets.simulated(name, lambda: {"genome": datasets.genome("MG1655-K12")[-size:]}, DEPTH, profile)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Datasets.add_arguments(parser)
    parser.add_argument("--sets", nargs="+", default=SETS, choices=(*SETS, "small"), help="small is for Canu")
    parser.add_argument("--assemblers", nargs="+", default=ASSEMBLERS, choices=(*ASSEMBLERS, "canu"))
    parser.add_argument("--treatments", nargs="+", default=TREATMENTS, choices=TREATMENTS)
    parser.add_argument("--threads", type=int, default=2, help="Canu needs at least 2")
    given = parser.parse_args()
    print_row("Set", "Assembler", "Reads", *(measure.lstrip("# ") for measure in MEASURES), "CPU s", is_header=True)
    for name in given.sets:
        trial = make_trial(Bench(given.data, given.work, given.threads), name)
        for assembler in given.assemblers:
            for treatment in given.treatments:
                print_row(*trial.row(treatment, assembler))


if __name__ == "__main__":
    main()
