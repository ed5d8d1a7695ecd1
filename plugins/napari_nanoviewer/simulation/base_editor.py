"""The controls that change a clicked base of a comparison, or open its 5-mer."""

from magicgui.widgets import ComboBox
from qtpy.QtCore import QObject, Signal

from nanoviewer.simulate.sequences import kmer_text
from napari_nanoviewer.simulation.comparison_plots import ComparisonPlots
from napari_nanoviewer.simulation.kmer_view import KmerView
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import button


class BaseEditor(QObject):
    """`changes` gives the new code of each changed base. The owner finds a place for the `controls`."""

    edited = Signal()

    def __init__(self, state: State, plots: ComparisonPlots) -> None:
        super().__init__(plots)
        self._state, self._plots = state, plots
        self.changes: dict[int, int] = {}
        self._picked: int | None = None
        self._kmer: int | None = None
        self.base = ComboBox(choices=list("ACGT"), tooltip="Click a base in the plot, then change it here")
        self.restore_button = button("Restore", "Put back every base that was changed", self._restore)
        self.kmer_button = button("5-mer", "See the distributions of the clicked base's 5-mer", self._open_kmer)
        self.controls = (self.base.native, self.restore_button, self.kmer_button)
        self.base.changed.connect(self._change_base)
        plots.clicked.connect(self._pick)

    def clear(self) -> None:
        self._picked = None
        self.changes.clear()

    def refresh(self) -> None:
        """Take up the plots' figure."""
        figure, base, self._kmer = self._plots.figure, self._picked, None
        self.base.enabled = bool(figure) and base is not None
        self.restore_button.setEnabled(bool(self.changes))
        if figure and base is not None:
            self._plots.mark(base)
            self._kmer = figure.kmer_at(base)
            with self.base.changed.blocked():
                self.base.value = "ACGT"[figure.comparison.bases[base]]
        self.kmer_button.setEnabled(self._kmer is not None)
        self.kmer_button.setText("5-mer" if self._kmer is None else kmer_text(self._kmer))

    def _pick(self, base: int, is_double: bool) -> None:
        self._picked = base
        self.refresh()
        if is_double:
            self._open_kmer()

    def _open_kmer(self) -> None:
        if self._kmer is not None:
            self._state.kmer.set(self._kmer)
            self._state.view.set(KmerView.title)

    def _change_base(self, letter: str) -> None:
        if self._picked is not None:
            self.changes[self._picked] = "ACGT".index(letter)
            self.edited.emit()

    def _restore(self) -> None:
        self.changes.clear()
        self.edited.emit()
