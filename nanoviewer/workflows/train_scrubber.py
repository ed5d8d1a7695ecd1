"""Training an identity model, from scratch or from another."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from nanoviewer.devices import choose_device
from nanoviewer.errors import UsageError
from nanoviewer.io.output import check_outputs
from nanoviewer.io.read_files import find_read_files
from nanoviewer.io.read_store import ReadStore
from nanoviewer.jobs import Job, map_in_order, thread_count
from nanoviewer.pileup.disk_index import DiskIndex
from nanoviewer.pileup.evidence import PileupSettings
from nanoviewer.scrub.fast_training import ExampleSet, fit_network
from nanoviewer.scrub.identity_model import FAST, SavedScrubber, read_scrubber, write_scrubber
from nanoviewer.scrub.image_model import find_image_network
from nanoviewer.scrub.migration import upgrade_checkpoint
from nanoviewer.scrub.network import initial_weights
from nanoviewer.training import Checkpoint, Schedule, checkpoint_path
from nanoviewer.workflows.labelling import LabelledSet, label_reads, make_examples, make_images
from nanoviewer.workflows.options.train_scrubber import TrainScrubberOptions
from nanoviewer.workflows.score import apply_options
from nanoviewer.workflows.work_folder import WorkFolder

FROM_SCRATCH = Schedule(steps=4000, learning_rate=6e-3, weight_decay=0.1)
FINE_TUNING = Schedule(steps=1000, learning_rate=1e-3)
EXAMPLES_PER_LABELLED_BASE, MAX_EXAMPLE_BASES = 8, 60 * 10**6
# MiniScrub's recipe.
IMAGES, HELD_OUT_IMAGES, EPOCHS, IMAGE_BATCH, IMAGE_LEARNING_RATE = 25_000, 512, 5, 64, 1e-4

Weights = Mapping[str, np.ndarray]


def train_scrubber(options: TrainScrubberOptions) -> Job[Path]:
    checkpoint = checkpoint_path(options.output)
    check_outputs([options.output, checkpoint], [*find_read_files(options.reads).paths, *options.paths("input")])
    start = read_scrubber(options.model) if options.fine_tune or options.model else None
    if start and start.architecture != options.architecture:
        raise UsageError(f"a {options.architecture} model cannot start from a {start.architecture} model")
    # Both checks fail now, and not after the reads are aligned.
    if options.architecture == FAST:
        choose_device(options.device)
    else:
        find_image_network(options.architecture)
    settings = apply_options(start.settings if start else PileupSettings(), options)
    threads = thread_count(options.threads)
    with WorkFolder() as folder:
        store = yield from ReadStore.create(options.reads, folder.path / "reads")
        source = yield from label_reads(store, options.reference, options.max_bases, options.seed, threads)
        if options.architecture == FAST:
            weights = yield from _train_on_features(source, settings, start, options, threads)
        else:
            disk = DiskIndex(store, folder.path / "index", settings)
            weights = yield from _train_on_images(source, disk, start, options, threads)
    training = {"reads": len(source.training), "depth": round(source.depth, 1), "fine_tuned": start is not None}
    write_scrubber(options.output, options.architecture, settings, weights, training)
    checkpoint.unlink(missing_ok=True)
    return options.output


def _train_on_features(
    source: LabelledSet,
    settings: PileupSettings,
    start: SavedScrubber | None,
    options: TrainScrubberOptions,
    threads: int,
) -> Job[Weights]:
    labelled_bases = sum(len(each.read.sequence) for each in source.training.values())
    bases = min(EXAMPLES_PER_LABELLED_BASE * labelled_bases, MAX_EXAMPLE_BASES)
    examples = yield from make_examples(source, [settings], bases, options.seed, threads)
    usual = FINE_TUNING if start else FROM_SCRATCH
    schedule = replace(
        usual,
        steps=options.steps or usual.steps,
        learning_rate=options.learning_rate or usual.learning_rate,
        seed=options.seed,
    )
    task = {"bases": labelled_bases, "start": start and start.checksum, **asdict(settings), **asdict(schedule)}
    upgrade = partial(upgrade_checkpoint, shipped=start.checksum if start and not options.model else None)
    checkpoint = Checkpoint(checkpoint_path(options.output), task, options.resume, upgrade)
    initial = start.file.arrays if start else initial_weights(options.seed)
    torch.set_num_threads(threads)
    return (
        yield from fit_network([ExampleSet(*examples)], initial, schedule, checkpoint, choose_device(options.device))
    )


def _train_on_images(
    source: LabelledSet, disk: DiskIndex, start: SavedScrubber | None, options: TrainScrubberOptions, threads: int
) -> Job[Weights]:
    yield from disk.build(partial(map_in_order, threads=threads))
    images, identities = yield from make_images(disk, source.training, IMAGES, threads)
    held_out = yield from make_images(disk, source.held_out, min(HELD_OUT_IMAGES, len(images)), threads)
    job = find_image_network(options.architecture).train(
        images,
        identities,
        *held_out,
        steps=options.steps or -(-EPOCHS * len(images) // IMAGE_BATCH),
        learning_rate=options.learning_rate or IMAGE_LEARNING_RATE,
        batch_size=IMAGE_BATCH,
        seed=options.seed,
        device=options.device,
        threads=threads,
        checkpoint=checkpoint_path(options.output),
        resume=options.resume,
        initial=start and start.file,
    )
    return (yield from job)
