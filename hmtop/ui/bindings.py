"""The keys that work on every tab. The footer shows as many as fit, in this order.

A key that opens a line of text has priority, so that what is typed straight after it is not lost.
"""

from textual.binding import Binding

TIME_KEYS = [
    Binding("space", "pause", "pause", tooltip="Pause or resume. Sampling goes on"),
    Binding("space", "resume", "resume"),
    Binding("space", "play", "play"),
    Binding("left", "step(-1)", "step", key_display="←→", tooltip="Step one sample back or on"),
    Binding("right", "step(1)", show=False),
    Binding(
        "shift+left,comma", "seek(-1)", "seek", False, ", .", tooltip="Seek by a twentieth (or shift+←→)"
    ),
    Binding("shift+right,full_stop", "seek(1)", show=False),
    Binding("a", "jump('alert', 1)", "alert", tooltip="The next alert. A: the one before"),
    Binding("A", "jump('alert', -1)", show=False),
    Binding("p", "jump('phase', 1)", "phase", False, tooltip="The next phase. P: the one before"),
    Binding("P", "jump('phase', -1)", show=False),
    Binding("greater_than_sign", "speed(1)", "speed", key_display="<>", tooltip="Play slower or faster"),
    Binding("less_than_sign", "speed(-1)", show=False),
    Binding("g", "go_to", "go to", priority=True, tooltip="Go to a time"),
    Binding("0", "edge(False)", "ends", False, "0 $", tooltip="The first moment, or the latest"),
    Binding("dollar_sign", "edge(True)", show=False),
    Binding("plus,equals_sign", "zoom(1)", "zoom", key_display="+-", tooltip="Zoom the charts in or out"),
    Binding("minus", "zoom(-1)", show=False),
]
NODE_KEYS = [
    Binding("j", "jmx", "JMX", tooltip="JMX on or off for this JVM. It asks first"),
    Binding("r", "record", "record", priority=True, tooltip="Start or stop recording to a file"),
]
GENERAL_KEYS = [
    Binding("1", "tab(0)", "tabs", False, "1-5", tooltip="The tabs, as the top line numbers them"),
    *(Binding(str(index + 1), f"tab({index})", show=False) for index in range(1, 5)),
    Binding(
        "left_square_bracket", "task(-1)", "row", False, "[ ]", tooltip="The list's previous or next row"
    ),
    Binding("right_square_bracket", "task(1)", show=False),
    Binding("t", "theme", "theme", show=False, tooltip="Dark or light"),
    Binding("question_mark", "help", "help", tooltip="This page"),
    Binding("q", "app.quit", "quit", tooltip="Quit"),
]
