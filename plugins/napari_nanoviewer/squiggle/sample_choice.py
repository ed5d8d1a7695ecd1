"""The boxes that choose which of the open signal files are piled up, and which they are compared with."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from qtpy.QtCore import QSignalBlocker

from napari_nanoviewer.squiggle.choices import choice

_MAX_FILE_SAMPLES = 12


class SampleChoice:
    def __init__(self, on_change: Callable[[], object]) -> None:
        self.first = choice({}, "The first sample: a signal file, or a folder of them", on_change)
        self.second = choice({}, "The sample to compare it with, which adds the KS track", on_change)
        self.files: dict[str, set[Path]] = {}  # By sample. The sample of all reads has no entry.

    @property
    def chosen(self) -> list[str]:
        names = (box.currentText() for box in (self.first, self.second) if box.currentData() is not None)
        return list(dict.fromkeys(names))

    def offer(self, paths: Sequence[Path]) -> None:
        """Two files or folders of signal are taken to be two samples."""
        self.files = _by_sample(paths)
        for box, text, value in ((self.first, "All reads", ""), (self.second, "No comparison", None)):
            with QSignalBlocker(box):
                box.clear()
                box.addItem(text, value)
                for name in self.files:
                    box.addItem(name, name)
                box.setCurrentIndex(1 + (box is self.second) if len(self.files) == 2 else 0)
            box.setVisible(len(self.files) > 1)


def _by_sample(paths: Sequence[Path]) -> dict[str, set[Path]]:
    """Each file is a sample, or each folder if there are two folders or many files."""
    is_by_folder = len(paths) > _MAX_FILE_SAMPLES or len(paths) > len({path.parent for path in paths}) == 2
    groups: dict[Path, set[Path]] = defaultdict(set)
    for path in paths:
        groups[path.parent if is_by_folder else path.with_suffix("")].add(path)
    # Two runs often use the same file and folder names, so as much of the path is kept as tells them apart.
    depth = 1
    while len({group.parts[-depth:] for group in groups}) < len(groups):
        depth += 1
    return {"/".join(group.parts[-depth:]): files for group, files in groups.items()}
