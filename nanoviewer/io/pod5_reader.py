"""POD5 files, read lazily."""

import math
import os
from pathlib import Path

import numpy as np
import pod5

from nanoviewer.cache import cache_folder
from nanoviewer.chemistry import chemistry_of_run
from nanoviewer.io.signal_records import MAX_SAMPLES, SignalRead

_RUN_FIELDS = (
    "acquisition_id", "acquisition_start_time", "experiment_name", "flow_cell_id", "flow_cell_product_code",
    "sample_id", "sequencer_position", "sequencing_kit", "software", "system_name", "system_type",
)  # fmt: skip


class Pod5File:
    format = "POD5"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader: pod5.Reader | None = None
        self._runs: dict[int, tuple[dict[str, str], float]] = {}
        self._sound_batches: set[int] = set()
        self._last_batch: tuple[int, pod5.ReadRecordBatch] | None = None
        reader = self._opened()
        # Arrow trusts the offsets in a file, so damage to them would crash the process.
        for table in (reader.read_table, reader.run_info_table):
            table.read_all().validate(full=True)
        self.read_ids: list[str] = reader.read_ids
        counts = [np.from_dlpack(batch.columns.num_samples) for batch in reader.read_batches()]
        self.sample_counts = np.concatenate([np.zeros(0, np.int64), *counts], dtype=np.int64, casting="unsafe")
        self._batch_starts = np.cumsum([0, *map(len, counts)])

    def read(self, row: int) -> SignalRead:
        number = int(np.searchsorted(self._batch_starts, row, "right")) - 1
        if not self._last_batch or self._last_batch[0] != number:
            self._last_batch = number, self._opened().get_batch(number)
        row_in_batch = int(row - self._batch_starts[number])
        record = self._last_batch[1].get_read(row_in_batch)
        for signal_row in self._last_batch[1].columns.signal[row_in_batch].as_py():
            self._check_signal_batch(signal_row // self._opened().signal_batch_row_count)
        run, sample_rate_hz = self._run_of(record)
        metadata = run | {
            "channel_number": str(record.pore.channel),
            "read_number": str(record.read_number),
            "start_time": str(record.start_sample),
            "end_reason": record.end_reason.name,
        }
        if math.isfinite(record.median_before):
            metadata["median_before"] = str(record.median_before)
        calibration = record.calibration
        return SignalRead(
            self.read_ids[row],
            record.signal,
            calibration.offset,
            calibration.scale,
            sample_rate_hz,
            chemistry_of_run(run),
            metadata,
        )

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = self._last_batch = None

    def _opened(self) -> pod5.Reader:
        if not self._reader:
            # pod5 converts old files as it opens them, by default in the working folder, which may be read-only.
            os.environ["POD5_MIGRATION_TMP_DIR"] = str(cache_folder("pod5"))
            self._reader = pod5.Reader(self.path)
        return self._reader

    def _check_signal_batch(self, number: int) -> None:
        if number not in self._sound_batches:
            batch = self._opened().signal_table.get_batch(number)
            batch.validate(full=True)
            if np.from_dlpack(batch["samples"]).max(initial=0) > MAX_SAMPLES:
                raise ValueError("a chunk of signal has an impossible length")
            self._sound_batches.add(number)

    def _run_of(self, record: pod5.ReadRecord) -> tuple[dict[str, str], float]:
        if record.run_info_index not in self._runs:
            info = record.run_info
            named = {name: str(value) for name in _RUN_FIELDS if (value := getattr(info, name))}
            self._runs[record.run_info_index] = info.tracking_id | info.context_tags | named, float(info.sample_rate)
        return self._runs[record.run_info_index]
