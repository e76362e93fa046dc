"""Which frame of a Python stack is the user's."""

import re
from typing import NamedTuple, Sequence

_SPARK = re.compile(r"(?:^|/)(?:pyspark|py4j)/(?!examples/)")
_USUAL = re.compile(r"(?:^|/)(?:pyspark|py4j|pandas|numpy|pyarrow)/(?!examples/)")
_LIBRARY = re.compile(
    r"/lib(?:64)?/python3[.\d]*/(?!site-packages|dist-packages)|\.(?:pyx|pxi)$"
    r"|^<(?!stdin|ipython-input|command-)"
    r"|(?:-packages|\.zip|\.egg|\.whl)/(?:scipy|sklearn|torch|tensorflow|keras|transformers|xgboost|lightgbm"
    r"|joblib|cloudpickle|mlflow|spacy|polars|IPython|ipykernel)/"
)
_PACKAGE = re.compile(r"(?:site|dist)-packages/([^/]+)")
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")


class Frame(NamedTuple):
    function: str
    path: str
    line: int = 0


def is_sparks(frame: Frame) -> bool:
    return bool(_SPARK.search(frame.path))


def imports_the_usual(stack: Sequence[Frame]) -> bool:
    """A library that every worker loads. Spark's daemon is a module too, but is run and not imported."""
    return any(
        frame.function == "<module>" and "importlib" in caller.path and _USUAL.search(frame.path)
        for frame, caller in zip(stack, stack[1:])
    )


def users_frame(stack: Sequence[Frame]) -> "int | None":
    """The index of the innermost, in a stack that has the innermost first.

    Where all of the code is installed, the user's package is the one that Spark called.
    """
    packages = [
        (index, _PACKAGE.findall(frame.path))
        for index, frame in enumerate(stack)
        if not (_USUAL.search(frame.path) or _LIBRARY.search(frame.path))
    ]
    loose = [index for index, package in packages if not package]
    return next(iter(loose or [index for index, package in packages if package == packages[-1][1]]), None)


def site(stack: Sequence[Frame], index: int) -> str:
    """Such as `normalise at job.py:17`. A comprehension goes by the name of the function around it."""
    frame = stack[index]
    around = (each.function for each in stack[index:] if each.function not in _COMPREHENSIONS)
    file = frame.path.rpartition("/")[2][:80]
    return f"{next(around, frame.function)[:80]} at {file}" + f":{frame.line}" * (frame.line > 0)
