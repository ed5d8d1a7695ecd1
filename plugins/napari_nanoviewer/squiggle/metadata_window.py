"""What the signal file says about a read and its run."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QPlainTextEdit, QWidget

from nanoviewer.signal.squiggle import Squiggle


class MetadataWindow(QPlainTextEdit):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, readOnly=True, windowTitle="Run metadata")
        self.setWindowFlag(Qt.WindowType.Tool)
        self.setToolTip("What the signal file says about this read and its run")
        self.resize(520, 420)

    def set_read(self, squiggle: Squiggle | None) -> None:
        self.setPlainText(_metadata_text(squiggle) if squiggle else "")


def _metadata_text(squiggle: Squiggle) -> str:
    read = squiggle.read
    own = {
        "read id": squiggle.read_id,
        "signal id": read.read_id,
        "samples": f"{len(read.counts):,} at {read.sample_rate_hz:g} Hz",
        "chemistry": read.chemistry or "not known",
        "pA": f"(raw + {read.offset:g}) * {read.scale:g}",
    }
    return "\n".join(f"{name}: {value}" for name, value in [*own.items(), *sorted(read.metadata.items())] if value)
