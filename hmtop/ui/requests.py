"""What the user can ask of a live node: JMX and recording."""

import time
from pathlib import Path

from textual.app import App

from hmtop.analyzer.arrangement import AGENT_COST, container_has_room
from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls
from hmtop.model.views import TaskView
from hmtop.text import MIB, printable, size
from hmtop.ui.viewer import Viewer


def toggle_jmx(app: App[None], viewer: Viewer, controls: Controls, task: TaskView, on: bool) -> None:
    from hmtop.ui.dialogs.confirm import Confirm

    def switch(outcome: str) -> None:
        viewer.perform(lambda: controls.set_jmx(task.jvm, on), lambda _: _say(app, outcome))

    if not on:
        switch(f"JMX is off for {task.name}. Its memory stays in use until the JVM exits.")
    elif task.state == "ended":
        _say(app, f"{task.name} has ended, so there is nothing to attach to.")
    else:
        app.push_screen(
            Confirm(
                f"Turn on JMX for {task.name}?",
                "JMX gives exact after-GC readings, direct buffers and threads. It starts an agent in the "
                f"JVM: up to {AGENT_COST // MIB} MB that stay until the JVM exits, a few threads, and a "
                "listening port on loopback.",
                "Turn on",
                lambda: switch(f"Attaching to {task.name}."),
                warning=jmx_warning(task),
            )
        )


def jmx_warning(task: TaskView) -> str:
    if container_has_room(task):
        return ""
    return (
        f"This JVM uses {size(task.rss)} of its {size(task.container)} container. "
        "The agent could take it past the limit, and YARN would kill it."
    )


async def toggle_recording(app: App[None], viewer: Viewer, controls: Controls, current: Path | None) -> None:
    from hmtop.ui.dialogs.prompt import Prompt

    def start(name: str) -> None:
        path = _new_file(name)
        viewer.perform(lambda: controls.record(path), lambda _: _say(app, f"Recording to {path}. r stops."))

    if current:
        viewer.perform(lambda: controls.record(None), lambda _: _say(app, f"Saved. hmtop replay {current}"))
    else:
        name = time.strftime("hmtop-%Y%m%d-%H%M%S.jsonl.gz")
        await app.push_screen(
            Prompt("Record", "Save all that is sampled from now on to this file:", start, name)
        )


def _new_file(name: str) -> Path:
    if name in ("", "-"):
        raise HmtopError("Record", "that is not a file name", "Type one, such as leak.jsonl.gz")
    try:
        path = Path(name).expanduser()
        taken = path.exists()
    except (OSError, RuntimeError, ValueError) as error:
        raise HmtopError(name[:60], str(getattr(error, "strerror", error)), "Choose another name") from error
    if taken:
        raise HmtopError(path, "it exists already", "Choose another name")
    return path


def _say(app: App[None], text: str) -> None:
    app.notify(printable(text), markup=False)
