"""Scoring a set of reads: the slow half of scrubbing, after which any cutoff is instant."""

from dataclasses import dataclass, fields, replace

from nanoviewer.errors import UsageError
from nanoviewer.io.read_files import find_read_files
from nanoviewer.io.read_store import ReadStore
from nanoviewer.jobs import Job, Progress, thread_count
from nanoviewer.pileup.disk_index import DiskIndex
from nanoviewer.pileup.evidence import PileupSettings
from nanoviewer.pileup.image import Pileup, draw_pileup
from nanoviewer.scrub.identity_model import FAST, SavedScrubber, read_scrubber
from nanoviewer.scrub.plan import Edits, Plan, plan_cuts
from nanoviewer.scrub.scores import Scores
from nanoviewer.workflows.blocks import Scoring
from nanoviewer.workflows.executor import open_executor
from nanoviewer.workflows.memory_budget import share_memory
from nanoviewer.workflows.options.score import CutOptions, PileupOptions, ScoreOptions
from nanoviewer.workflows.work_folder import WorkFolder, identify_files

# In a larger set, chance copies of a 15-mer would crowd the true ones out of the index.
KMER_ABOVE_BASES = {17: 500 * 10**6, 19: 8 * 10**9}
# A smaller set is scored before a GPU has started, and is not worth resuming.
LONG_RUN_BASES = 200 * 10**6


@dataclass(frozen=True)
class ScoredReads:
    """Reads, their scores and their index. Close it, or use it in a `with` block, to free its working folder."""

    index: DiskIndex
    scores: Scores
    folder: WorkFolder
    keep: bool

    def __enter__(self) -> "ScoredReads":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self.folder.close(self.keep)

    @property
    def store(self) -> ReadStore:
        return self.index.store

    @property
    def settings(self) -> PileupSettings:
        return self.index.settings

    def plan(self, options: CutOptions | None = None, edits: Edits | None = None) -> Plan:
        options = options or CutOptions()
        return plan_cuts(
            self.scores, options.cutoff, options.min_length, options.split_reads, options.target_bases, edits
        )

    def pileup(self, read: int) -> Pileup:
        return draw_pileup(self.index, read)


def score_reads(options: ScoreOptions, keep: bool = False, store: ReadStore | None = None) -> Job[ScoredReads]:
    """With `keep`, the same files open again with no new work. A `store` stands in for the options' files."""
    model = read_scrubber(options.model)
    files = None if store is not None else identify_files(find_read_files(options.reads).paths)
    shape = [getattr(options, setting.name) for setting in fields(PileupSettings)]
    folder = WorkFolder(files and repr((files, shape, model.checksum, options.device, keep)))
    try:
        if store is None:
            place = folder.path / "reads"
            store = ReadStore(place) if ReadStore.exists(place) else (yield from ReadStore.create(options.reads, place))
        disk = DiskIndex(store, folder.path / "index", _settings_for(model, options, store))
        scoring = Scoring(disk, model, _choose_device(options.device, model, store), options.max_memory)
        threads = share_memory(disk, options.max_memory, thread_count(options.threads)).threads
        yield Progress("Starting (the first run compiles its kernels, for about a minute)")
        with open_executor(threads, options.scheduler) as execute:
            yield from disk.build(execute)
            yield from scoring.run_on_cluster(execute) if options.scheduler else scoring.run_here(disk.batches, threads)
        return ScoredReads(disk, scoring.collect(), folder, keep)
    except BaseException as error:
        was_stopped = not isinstance(error, Exception)
        folder.close(keep=was_stopped and store is not None and store.offsets[-1] >= LONG_RUN_BASES)
        raise


def apply_options(settings: PileupSettings, options: PileupOptions) -> PileupSettings:
    chosen = {setting.name: getattr(options, setting.name) for setting in fields(PileupSettings)}
    return replace(settings, **{name: value for name, value in chosen.items() if value is not None})


def _settings_for(model: SavedScrubber, options: ScoreOptions, store: ReadStore) -> PileupSettings:
    trained = model.settings
    if model.architecture == FAST:
        needed = [kmer for kmer, bases in KMER_ABOVE_BASES.items() if store.offsets[-1] > bases]
        return apply_options(replace(trained, kmer=max([trained.kmer, *needed])), options)
    settings = apply_options(trained, options)
    if (settings.rows, settings.segment_length) != (trained.rows, trained.segment_length):
        raise UsageError(
            f"{options.model}: takes images of {trained.rows} rows and {trained.segment_length} minimizers"
        )
    return settings


def _choose_device(name: str, model: SavedScrubber, store: ReadStore) -> str:
    if model.architecture != FAST:
        return name
    if name == "cpu" or (name == "auto" and store.offsets[-1] < LONG_RUN_BASES):
        return "cpu"
    from nanoviewer.devices import choose_device

    return choose_device(name).type
