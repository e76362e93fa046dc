"""Whose code a class or a frame is, by its package."""

FILLER = "jdk.internal.vm.Filler"
"""How the classes begin that HotSpot plugs unused space with. Before JDK 19 it uses int[]."""
JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.")
FRAMEWORK_PACKAGES = (
    "org.apache.hadoop.",
    *("org.apache.spark.", "org.sparkproject.", "org.spark_project.", "py4j.", "hmtop.plugin."),
    # The libraries that a JVM loads for its engine's sake.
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
_JOBS_IN_FRAMEWORKS = ("org.apache.hadoop.examples.", "org.apache.hadoop.hive.", "org.apache.spark.examples.")
_LANGUAGES = (*JDK_PACKAGES, "scala.")
_PRIMITIVES = ("boolean", "byte", "char", "short", "int", "long", "float", "double")


def is_user_code(name: str) -> bool:
    """Of a class or a frame, by its package. To the model, Hive and Pig are user code."""
    if name.rstrip("[]") in _PRIMITIVES or name.startswith("<"):  # JDK 7 lists its own as <methodKlass>
        return False
    return name.startswith(_JOBS_IN_FRAMEWORKS) or not name.startswith(_LANGUAGES + FRAMEWORK_PACKAGES)
