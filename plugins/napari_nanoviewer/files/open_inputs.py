"""The signal that is open in the window, as the options of a job."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nanoviewer.io.file_kinds import is_signal_file
from nanoviewer.workflows.options.plot import PlotOptions
from napari_nanoviewer.state import State

if TYPE_CHECKING:
    from nanoviewer.workflows.signal_library import SignalLibrary


def signal_inputs(state: State) -> list[Path]:
    """A folder is named as it was dropped, not by its thousands of files. The job searches it again."""
    return [path for path in state.inputs.value if path.is_dir() or is_signal_file(path)]


def simulator_inputs(state: State, library: "SignalLibrary") -> dict[str, Any]:
    signal, reference = signal_inputs(state), state.reference.value
    others = [path for path in state.inputs.value if path not in signal and path != reference]
    basecalls = [path for path in others if path in library.index.basecall_paths]
    alignment = [path for path in others if path in library.paths and path not in basecalls]
    return {
        "signal": signal,
        "basecalls": basecalls,
        "alignment": alignment,
        "reference": reference,
        "chemistry": library.chemistry,
        "levels": library.levels_path,
    }


def plot_options(
    library: "SignalLibrary", files: Sequence[Path], compare: Sequence[Path] = (), **chosen: Any
) -> PlotOptions:
    """The options of `nanoviewer plot` for these signal files, paired as the library pairs them."""
    others = [path for path in library.paths if not is_signal_file(path)]
    return PlotOptions(
        files=(*files, *others),
        compare=(*compare, *others) if compare else (),
        output=Path("figure.svg"),
        reference=library.reference.path if library.reference else None,
        chemistry=library.chemistry,
        levels=library.levels_path,
        **chosen,
    )
