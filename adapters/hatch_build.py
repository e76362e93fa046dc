"""Compiles the C libraries and the jars, and ships what hmtop needs of adapters/ in the wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DEMOS = (f"{engine}/{files}" for engine in ("hadoop", "spark") for files in ("pom.xml", "src/**/*.*"))
JARS = {"plugin": "the Spark plugin", "sorter": "the sorter for map spills"}
SOURCES = (
    *DEMOS,
    "build_jar.py",
    *(f"{name}/{files}" for name in JARS for files in ("*.txt", "Makefile", "src/**/*.*")),
    "jmx/*.java",
    "vmstream/include/*.h",
    "vmstream/src/**/*.[ch]",
)
LIBRARIES = {"vmstream": "the native sort", "hprof": "the dump reader"}


class AdaptersHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        adapters = Path(self.root, "adapters")
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            for name in LIBRARIES:
                self._compile(adapters / name)
            return
        shipped = {path: path.relative_to(adapters) for pattern in SOURCES for path in adapters.glob(pattern)}
        # Out of the tree, so that nothing a developer built there with other flags gets into the wheel.
        built = Path(self._scratch.name)
        for name in LIBRARIES:
            places = f"BUILD={built}/{name}/build", f"LIB={built}/{name}/lib"
            if not self._compile(adapters / name, *places, "CFLAGS=-O2"):
                continue
            shipped |= {path: path.relative_to(built) for path in built.glob(f"{name}/lib/*.so")}
            # A library is loaded with ctypes, so one wheel serves every version of Python.
            build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
            build_data["pure_python"] = False
        for name, title in JARS.items():
            jar = Path(name, f"hmtop-{name}.jar")
            if subprocess.run([sys.executable, adapters / "build_jar.py", name, built / jar]).returncode == 0:
                shipped[built / jar] = jar
            else:
                self.app.display_warning(f"Leaving out {title}: `hmtop plugin` builds it, given a JDK.")
        for path, name in shipped.items():
            build_data["force_include"][str(path)] = f"hmtop/_adapters/{name.as_posix()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _compile(self, folder: Path, *variables: str) -> bool:
        """The rest of hmtop works without a library, so a failure here does not fail the install."""
        if sys.platform == "linux" and sys.maxsize > 2**32 and shutil.which("make"):
            command = ["make", "--silent", f"--jobs={os.cpu_count() or 1}", *variables]
            if subprocess.run(command, cwd=folder, check=False).returncode == 0:
                return True
        left_out = LIBRARIES[folder.name]
        self.app.display_warning(f"Leaving out {left_out}: it needs 64-bit Linux, make and a C compiler.")
        return False
