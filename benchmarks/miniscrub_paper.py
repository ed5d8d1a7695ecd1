"""MiniScrub's experiments, repeated on public data and scored by the independent judge.

    python -m benchmarks.miniscrub_paper [table] [cross] [parameters] [sweep] [--architecture vgg16]

Each data set is split by where in the genome a read is centred, so only reads near the split share any sequence.
Models are kept in --work and used again. A VGG16 run takes 15 to 60 minutes of CPU: `table` needs one,
and with `--architecture vgg16`, `cross` and `parameters` need two more each.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mappy

from benchmarks.datasets import Datasets
from benchmarks.judges import print_row, score_scrub
from benchmarks.timing import NANOVIEWER, Bench, Timing
from nanoviewer import read_records, write_reads

# Like the paper's: one genome at great depth, and several at little.
SETS = {"deep": ["lambda_r9_2017"], "shallow": ["human_r9_old_voteref", "human_r941_g360_chr20"]}
SETS["both"] = SETS["deep"] + SETS["shallow"]
PARAMETERS = {
    "(48, 24), (5, 15)": (),
    "(36, 36), (5, 15)": ("--segment-length", "36", "--rows", "36"),
    "(48, 24), (7, 17)": ("--window", "7", "--kmer", "17"),
}
CUTOFFS = ("auto", "0.7", "0.75", "0.8", "0.85")
METRICS = ("mse", "pearson", "spearman", "sensitivity", "specificity")
METRIC_TITLES = ("MSE", "Pearson", "Spearman", "Sensitivity", "Specificity")
YIELDS = ("bases_kept", "n50_kept", "identity_before", "identity_after")

Rows = Iterator[list[object]]


@dataclass(frozen=True)
class Experiments:
    """`steps` and `max_reads` shrink a run, to check that it works."""

    bench: Bench
    architecture: str = "fast"
    steps: int | None = None
    max_reads: int | None = None

    def table(self) -> Rows:
        yield ["Model", *METRIC_TITLES, "Training, CPU", "Scrubbing, CPU"]
        bases = sum(len(read.sequence) for read in read_records(self._half("deep", "test")))
        for architecture in "vgg16", "fast":
            model = self._train("both", architecture)
            judged, timing = self._judge(model, "deep")
            speed = f"{timing.cpu_seconds:.1f} s for {bases / 1e6:.1f} Mbp"
            yield [architecture, *_metrics(judged["model"]), model.with_suffix(".time").read_text(), speed]
        yield ["Phred alone", *_metrics(judged["phred"]), "", ""]

    def cross(self) -> Rows:
        yield [f"{self.architecture} trained on", "Tested on", *METRIC_TITLES]
        for trained in "deep", "shallow":
            model = self._train(trained, self.architecture)
            for tested in "deep", "shallow":
                yield [trained, tested, *_metrics(self._judge(model, tested)[0]["model"])]

    def parameters(self) -> Rows:
        yield [f"{self.architecture}: (length, rows), (w, k)", *METRIC_TITLES]
        for title, shape in PARAMETERS.items():
            yield [title, *_metrics(self._judge(self._train("both", self.architecture, *shape), "deep")[0]["model"])]

    def sweep(self) -> Rows:
        yield [f"{self.architecture}: cutoff", "Bases kept", "N50 kept", "True identity before", "After"]
        model = self._train("both", self.architecture)
        for cutoff in CUTOFFS:
            judged, _ = self._judge(model, "deep", "--cutoff", cutoff)
            yield [cutoff, *(judged[key] for key in YIELDS)]

    def _train(self, name: str, architecture: str, *shape: str) -> Path:
        model = self._folder() / f"{'_'.join([name, architecture, *shape[1::2]])}.safetensors"
        if not model.with_suffix(".time").exists():
            inputs = self._half(name, "train"), "--reference", self._reference(name)
            settings = "--architecture", architecture, *shape, *(("--steps", self.steps) if self.steps else ())
            timing = self._nanoviewer("train", "scrubber", *inputs, *settings, "-o", model)
            model.with_suffix(".time").write_text(f"{timing.cpu_seconds:.0f} s")
        return model

    def _judge(self, model: Path, name: str, *choices: str) -> tuple[dict, Timing]:
        reads, output, scores = self._half(name, "test"), self._folder() / "out.fastq", self._folder() / "scores.tsv"
        timing = self._nanoviewer("scrub", reads, "--model", model, "-o", output, "--scores", scores, *choices)
        return score_scrub(self.bench, reads, output, self._reference(name), scores), timing

    def _nanoviewer(self, *arguments: object) -> Timing:
        return self.bench.command([*NANOVIEWER, *arguments, "--threads", self.bench.threads])

    def _half(self, name: str, half: str) -> Path:
        """Reads centred in the first half of their contig are for training, and the rest for testing."""
        path = self._folder() / f"{name}_{half}.fastq"
        if not path.exists():
            reads = []
            for source in (self.bench.data / "reads" / each for each in SETS[name]):
                aligner = mappy.Aligner(str(source / "reference.fasta.gz"), preset="map-ont")
                records = read_records(source / "reads.fastq.gz")
                reads += [read for read in records if _half_of(aligner, read.sequence) == half][: self.max_reads]
            write_reads(path, reads)
        return path

    def _reference(self, name: str) -> Path:
        path = self._folder() / f"{name}.fasta"
        sources = ((each, self.bench.data / "reads" / each / "reference.fasta.gz") for each in SETS[name])
        write_reads(path, (c._replace(name=f"{each}_{c.name}") for each, file in sources for c in read_records(file)))
        return path

    def _folder(self) -> Path:
        folder = self.bench.work / ("miniscrub_check" if self.steps or self.max_reads else "miniscrub")
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _half_of(aligner: mappy.Aligner, sequence: str) -> str | None:
    best = next(aligner.map(sequence), None)
    return best and ("train" if best.r_st + best.r_en < best.ctg_len else "test")


def _metrics(judged: dict) -> list[object]:
    return [judged[metric] for metric in METRICS]


def main() -> None:
    parts = ("table", "cross", "parameters", "sweep")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Datasets.add_arguments(parser)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--architecture", choices=("fast", "vgg16"), default="fast", help="for all but the table")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int, help="train for this many steps only")
    parser.add_argument("--max-reads", type=int, help="use this many reads of each half only")
    given = parser.parse_args()
    if not set(given.parts) <= set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    bench = Bench(given.data, given.work, given.threads)
    experiments = Experiments(bench, given.architecture, given.steps, given.max_reads)
    for part in given.parts or parts:
        for number, row in enumerate(getattr(experiments, part)()):
            print_row(*row, is_header=number == 0)
        print()


if __name__ == "__main__":
    main()
