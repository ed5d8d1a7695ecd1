"""The Align job."""

from typing import TYPE_CHECKING

from nanoviewer.workflows.options.align import AlignOptions
from napari_nanoviewer.files.open_inputs import signal_inputs
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.job_panel import JobPanel

if TYPE_CHECKING:
    from nanoviewer.workflows.align import AlignResult


class AlignPanel(JobPanel[AlignOptions]):
    title = "Align"
    workflow = "nanoviewer.workflows.align:align"

    def __init__(self, state: State) -> None:
        shown = ("signal", "basecalls", "reference", "output", "chemistry")
        super().__init__(state, AlignOptions, "Align signal", shown)
        state.signal.changed.connect(self._take_library)

    def _take_library(self) -> None:
        if (library := self.state.signal.value) is None:
            return
        self.form.set(
            signal=signal_inputs(self.state),
            basecalls=library.index.basecall_paths,
            reference=library.reference.path if library.reference else None,
        )

    def finish(self, options: AlignOptions, result: "AlignResult") -> str:
        return "\n".join([f"Wrote {options.output.name}. {result.summary}", *result.notes])
