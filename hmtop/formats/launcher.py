"""launch_container.sh, which YARN keeps with a container's logs. Its last line starts the JVM."""

import re

from msgspec import Struct

from hmtop.formats.yarnlogs import CONTAINER
from hmtop.jvm.command import JavaCommand, parse_command
from hmtop.jvm.flags import heap_flags


class Launcher(Struct):
    """The script also exports the container's environment, with any secrets. None of that is kept."""

    host: str = ""
    container: str = ""
    command: JavaCommand | None = None
    main_class: str = ""
    flags: tuple[str, ...] = ()

    def feed(self, line: str) -> None:
        if match := re.match(r'export NM_HOST="([\w.-]{1,255})"', line, re.ASCII):
            self.host = match[1]
        elif match := re.match(rf'export CONTAINER_ID="({CONTAINER})"', line, re.ASCII):
            self.container = match[1]
        elif re.match(r'exec /bin/bash -c "\S*/java ', line):
            command = parse_command([word.strip("\"'") for word in line.split()[4:]])
            self.flags = heap_flags(command.options)
            self.main_class, self.command = command.main_class, command
