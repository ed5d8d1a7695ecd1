"""Trains the shipped scrubber: `python -m resources.recipes.scrubber`. See resources/cards/scrubber.md."""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import ECOLI_PACBIO, ECOLI_SHALLOW, TRAINING_PART, Datasets, lies_in
from nanoviewer.cli.progress_bar import run_with_progress
from nanoviewer.devices import choose_device
from nanoviewer.io.read_store import ReadStore
from nanoviewer.jobs import Job
from nanoviewer.pileup.evidence import PileupSettings
from nanoviewer.scrub.examples import Examples
from nanoviewer.scrub.fast_training import ExampleSet, fit_network
from nanoviewer.scrub.identity_model import FAST, SHIPPED_SCRUBBER, write_scrubber
from nanoviewer.scrub.network import initial_weights
from nanoviewer.training import Checkpoint
from nanoviewer.workflows.labelling import label_reads, make_examples
from nanoviewer.workflows.train_scrubber import FROM_SCRATCH
from nanoviewer.workflows.work_folder import WorkFolder
from resources.recipes.scrubber_simulations import label_simulation, simulations

# Each set's share of the batches, and the Mbp of examples made from it. The lambda sets from R9 and R9.4.1 and
# the human chromosome 6 set are kept for testing.
REAL_SETS = {
    "lambda_r73_2d": (1.2, 20),
    "human_r941_g360_chr20": (1.5, 25),
    "human_r9_g345_voteref": (1.2, 25),
    "human_r9_old_voteref": (1.2, 25),
    "human_r10_sup5_chr19": (1.2, 25),
    "saureus_plasmid_r9": (0.8, 15),
    "noqual_human_r9_2016_chr3": (0.6, 15),
    ECOLI_SHALLOW: (0.6, 15),
    ECOLI_PACBIO: (2.5, 80),
}
SIMULATED_SET = (0.6, 25)
LABELLED_BASES = 50 * 10**6
# Large sets are indexed with longer k-mers, so the model learns those too.
SHAPES = [PileupSettings()] * 4 + [PileupSettings(kmer=19), PileupSettings(), PileupSettings(kmer=17, window=7)]
STEPS = 30_000


def train_recipe(datasets: Datasets, output: Path, leave_out: Collection[str] = (), steps: int = STEPS) -> Job[None]:
    sizes = REAL_SETS | dict.fromkeys(simulations(datasets), SIMULATED_SET)
    sets = []
    for seed, (name, (weight, megabases)) in enumerate(sizes.items()):
        if name not in leave_out:
            saved = datasets.work / f"examples-{name}.npz"
            if not saved.exists():
                training, held_out = yield from _make_examples(datasets, name, megabases * 10**6, seed)
                np.savez(saved, *training, *held_out)
            arrays, count = list(np.load(saved).values()), len(Examples._fields)
            sets.append(ExampleSet(Examples(*arrays[:count]), Examples(*arrays[count:]), weight))
    checkpoint = Checkpoint(datasets.work / f"{output.name}.checkpoint", {})
    schedule = replace(FROM_SCRATCH, steps=steps)
    weights = yield from fit_network(sets, initial_weights(0), schedule, checkpoint, choose_device("auto"))
    training_sets = [name for name in sizes if name not in leave_out]
    write_scrubber(output, FAST, PileupSettings(), weights, {"sets": training_sets, "steps": steps})


def _make_examples(datasets: Datasets, name: str, bases: int, seed: int) -> Job[tuple[Examples, Examples]]:
    with WorkFolder() as folder:
        if name in REAL_SETS:
            reads, reference = datasets.real(name)
            store = yield from ReadStore.create(reads, folder.path / "reads")
            is_wanted = lies_in(reference, TRAINING_PART) if name == ECOLI_PACBIO else None
            source = yield from label_reads(store, reference, LABELLED_BASES, seed, 1, is_wanted)
        else:
            source = label_simulation(simulations(datasets)[name], folder.path / "reads")
        return (yield from make_examples(source, SHAPES, bases, seed, 1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    Datasets.add_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_SCRUBBER)
    parser.add_argument("--leave-out", nargs="+", default=(), choices=REAL_SETS)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    recipe = train_recipe(
        Datasets(arguments.data, arguments.work), arguments.output, arguments.leave_out, arguments.steps
    )
    run_with_progress(recipe)
