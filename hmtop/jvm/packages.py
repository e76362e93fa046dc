"""Whose code a class or a frame is, by its package."""

FILLER = "jdk.internal.vm.Filler"
"""How the classes begin that HotSpot plugs unused space with. Before JDK 19 it uses int[]."""
JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.")
FRAMEWORK_PACKAGES = (
    "org.apache.hadoop.",
    # The libraries that a task's JVM loads for Hadoop's sake.
    "org.apache.log4j.",
    "org.apache.logging.",
    "org.apache.commons.",
    "org.apache.htrace.",
    "org.apache.xerces.",
    "org.slf4j.",
    "com.ctc.wstx.",
    "com.fasterxml.",
    "com.google.protobuf.",
    "org.codehaus.",
    "io.netty.",
)
_JOBS_IN_HADOOP = ("org.apache.hadoop.examples.", "org.apache.hadoop.hive.")
_PRIMITIVES = ("boolean", "byte", "char", "short", "int", "long", "float", "double")


def is_user_code(name: str) -> bool:
    """Of a class or a frame, by its package. To the model, Hive and Pig are user code."""
    if name.rstrip("[]") in _PRIMITIVES or name.startswith("<"):  # JDK 7 lists its own as <methodKlass>
        return False
    return name.startswith(_JOBS_IN_HADOOP) or not name.startswith(JDK_PACKAGES + FRAMEWORK_PACKAGES)
