"""A workflow as a panel: its form, a button that runs it, its progress, and the command that does the same."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, Generic

from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QFrame, QScrollArea, QWidget

from nanoviewer.errors import NanoviewerError, describe
from nanoviewer.io.output import check_outputs
from nanoviewer.jobs import Job
from napari_nanoviewer.child_job import in_child_process
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import button, column, fill, row
from napari_nanoviewer.widgets.form import OptionsForm, SomeOptions
from napari_nanoviewer.widgets.job_bar import JobBar


class JobPanel(QWidget, Generic[SomeOptions]):
    """`workflow` names the job as "module:function", and it runs in a child process."""

    title: ClassVar[str]
    workflow: ClassVar[str]

    def __init__(
        self,
        state: State,
        options_class: type[SomeOptions],
        verb: str,
        shown: Sequence[str],
        omitted: Collection[str] = (),
    ) -> None:
        super().__init__()
        self.state = state
        self.form = OptionsForm(options_class, shown, omitted)
        self.job_bar = JobBar(state)
        self.worker = self.job_bar.worker
        self.run_button = button(verb, options_class.__doc__ or verb, self.start)
        self.command_button = button(
            "Show command", "Show and copy the command line that does the same job", self.show_command
        )
        self.buttons = row(self.run_button, self.command_button, stretch=self.run_button)

        # `body` scrolls, so the buttons and the progress stay in view however small the dock is.
        spare = QWidget()
        self.body = column(self.form, spare, stretch=spare)
        scroller = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroller.setWidget(self.body)
        fill(self, scroller, self.buttons, self.job_bar, stretch=scroller)
        # The form has its new height only after the next layout.
        reveal = QTimer(self, singleShot=True, interval=30)
        reveal.timeout.connect(lambda: scroller.verticalScrollBar().setValue(self.form.y() + self.form.more_button.y()))
        self.form.unfolded.connect(reveal.start)
        self.worker.started.connect(lambda: self.buttons.setEnabled(False))
        self.worker.ended.connect(lambda: self.buttons.setEnabled(True))

    def options(self, **given: Any) -> SomeOptions:
        """Override this to supply the omitted options."""
        return self.form.options(**given)

    def start(self, **given: Any) -> None:
        """Run the job as the form has it, but for the options given."""
        if (options := self.checked_options(**given)) and self.may_replace_outputs(options):
            self.worker.start(self.job_maker(options), lambda result: self.job_bar.say(self.finish(options, result)))

    def job_maker(self, options: SomeOptions) -> Callable[[], Job[Any]]:
        return lambda: in_child_process(self.workflow, options)

    def finish(self, options: SomeOptions, result: Any) -> str:
        """Take up the job's result, and give the message to show."""
        raise NotImplementedError

    def may_replace_outputs(self, options: SomeOptions) -> bool:
        present = [str(path) for path in options.paths("output") if path.is_file()]
        return not present or bool(dialogs.ask(self, f"Replace {' and '.join(present)}?", ["Replace"]))

    def show_command(self, **given: Any) -> None:
        if options := self.checked_options(**given):
            self.job_bar.show_command(options)

    def checked_options(self, **given: Any) -> SomeOptions | None:
        try:
            options = self.options(**given)
            check_outputs(options.paths("output"), [*options.paths("input"), *self.state.open_files])
            return options
        except (NanoviewerError, OSError) as error:
            self.job_bar.show_error(describe(error))
            return None
