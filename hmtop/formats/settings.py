"""Settings as people keep them: XML, properties, a script, SET lines, JSON, YAML or a web page's text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from hmtop.errors import HmtopError
from hmtop.formats import scripts
from hmtop.formats.jobxml import MAX_BYTES, Configuration
from hmtop.inputs.location import Place, locate
from hmtop.inputs.source import Source, decoded
from hmtop.text import KIB, MIB, size, warn

MAX_TEXT = MIB
"""Of all but XML."""
MAX_YAML = 128 * KIB

Parser = Callable[[bytes, str], Mapping[str, str] | None]
_KEY = r"[A-Za-z]\w{0,40}(?:\.[\w-]{1,99}){1,20}"
_ENGINES = re.compile(r"(?i)(?:spark|hive|tez|mapred|mapreduce|yarn|pig|orc|parquet|io|fs|dfs|hadoop)\.")
_IN_FOLDERS = re.compile(r"(?:-site|job|_conf)\.xml|spark-defaults\.conf|\.pb$")
_XML = re.compile(r"\A\s*<|^\s*<(?:\?xml|configuration|property)\b", re.MULTILINE)
_YAML = re.compile(r"^[ -]*[\w.-]+:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*+[ -]+\S", re.MULTILINE)
_WEB = str.maketrans(
    "\xa0\u2007\u2009\u202f\u3000“”„‘’\u2011\u2212", '     """\'\'--', "\u200b\u200e\ufeff\xad`"
)
_QUOTED_PAIR = re.compile(rf"""(["'])({_KEY})\1\s*[,;:=\t]\s*(?:(["'])(.*?)\3|([\w.]+))""")
_SET = re.compile(rf"(?im)(?:^|[;\"'])[ \t]*set[ \t]+(?:hiveconf:)?({_KEY})[ \t]*[= ][ \t]*([^;\n]*)")
_ROW = re.compile(
    rf"^(?:[ \t|>*•]|-[ \t]|\d+[.)\s])*+({_KEY})\**(?:[ \t]*[|,;]|[ \t]*\n(?=\d)|(?=[\s=:]))",
    re.MULTILINE,
)


def load_settings(places: Iterable[Place], others: Iterable[Parser] = ()) -> Configuration:
    """`others` read formats of their own, and give None for any else."""
    configuration, locations = Configuration(), list(map(locate, places))
    for location in locations:
        files = [file for file in location.files() if not file.root or _IN_FOLDERS.search(file.basename)]
        if not files:
            raise _no_setting(location)
        for file in files:
            load_file(configuration, file, others)
    if locations and not configuration.names():
        raise _no_setting(locations[0])
    return configuration


def load_file(configuration: Configuration, file: Source, others: Iterable[Parser] = ()) -> None:
    data = file.read(MAX_BYTES)
    found = next((found for parse in others if (found := parse(data, file.name)) is not None), None)
    if found is None and _XML.search(text := decoded(data)):
        configuration.load(data, file.name, partial(_included, file))
        return
    if found is None:
        if len(text) > MAX_TEXT:
            raise HmtopError(
                file.name, f"larger than the limit of {size(MAX_TEXT)}", "Keep the settings alone"
            )
        found = settings_in(text, file.name)
        if (named := found.pop(scripts.PROPERTIES_FILE, None)) and (kept := _included(file, named)):
            found = parse_properties(decoded(kept), named) | found
        elif named:
            warn(f"{file.name}: its properties file {named} is not beside it. Give that with another --conf")
        if not any(map(_ENGINES.match, found)) and not file.root:
            raise _no_setting(file.name)
    configuration.add(found, file.name)


def settings_in(text: str, name: str) -> dict[str, str]:
    text = re.sub(r"(?m)^```.*", "", text)
    text = re.sub(r"(?<!\S)[–—]+(?=[a-z])", "--", "\n".join(text.splitlines()) + "\n")
    try:
        if re.match(r"\s*[\[{]", text):
            with suppress(ValueError):  # a fragment is read as lines
                return dict(_in_tree(json.loads(text.replace("\xa0", " ")), name, set()))
        text = text.translate(_WEB)
        if _YAML.search(text) and (found := dict(_in_tree(_yaml(text, name), name, set()))):
            return found
    except RecursionError:
        raise HmtopError(name, "nested too deep", "Keep the settings alone") from None
    return _in_lines(text, name)


def parse_properties(text: str, name: str) -> dict[str, str]:
    """Exactly as Java reads them."""
    import javaproperties

    try:
        return {key: value.strip() for key, value in javaproperties.loads(text).items()}
    except ValueError:
        raise HmtopError(name, "a \\u in it starts no Unicode escape", "Write each backslash twice") from None


def _in_lines(text: str, name: str) -> dict[str, str]:
    text = re.sub(r"(?m)^[ \t]*(?:[#!]|--(?!\w)|//).*|(?<=;)[ \t]*--.*", "", text)
    # A row of a table or a list becomes a line of a properties file.
    rows = re.findall(r"(?m)^\0(.*)", _ROW.sub("\0\\1 ", re.sub(r"(?<!\\)\\\n[ \t]*", "", text)))
    found = parse_properties("\n".join(rows), name)
    found |= {pair[2]: pair[4] or pair[5] or "" for pair in _QUOTED_PAIR.finditer(text)}
    variables = dict(re.findall(r"(?i)\bset\s+(?:hivevar:|hiveconf:)?(\w+)\s*=\s*([^;\n]{1,99})", text))
    for key, value in _SET.findall(text):
        found[key] = re.sub(r"\$\{(?:hive\w+:)?(\w+)\}", lambda use: variables.get(use[1], use[0]), value)
    found = {key: re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip(" \t|;,")) for key, value in found.items()}
    return found | scripts.settings_in(text, name)


def _yaml(text: str, name: str) -> object:
    import yaml

    if len(text) > MAX_YAML:
        raise HmtopError(name, f"larger than the limit of {size(MAX_YAML)} for YAML", "Keep one application")
    try:
        return list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        if not re.search(r"(?m)^(?:spec|kind):", text):
            return None  # such as a title that ends in a colon
        where = " ".join(re.findall(r"line \d+", str(error))[-1:])
        raise HmtopError(name, f"not valid YAML at {where}", "Correct it, or render its template") from None


def _in_tree(
    node: object, name: str, seen: set[tuple[int, str]], parent: str = ""
) -> Iterator[tuple[str, str]]:
    """`seen` keeps YAML's aliases from being followed without end."""
    if isinstance(node, str) and re.search(r"(?:^|\s)--\w\S*[ =]", node):
        yield from scripts.settings_in(node, name).items()
    if not isinstance(node, dict | list) or (id(node), parent) in seen:
        return
    seen.add((id(node), parent))
    if isinstance(node, list):
        words = [each for each in node if isinstance(each, str)]
        if len(words) == 2 and re.fullmatch(_KEY, words[0]):  # as Spark's REST API lists them
            yield words[0], words[1]
        yield from scripts.in_words(words)
        yield from (pair for each in node for pair in _in_tree(each, name, seen))
        return
    if "SparkApplication" in str(node.get("kind") if isinstance(node.get("kind"), str) else ""):
        yield "spark.master", "k8s"
    if isinstance(named := node.get("name", node.get("key")), str) and "value" in node:
        node = {named: node["value"]}
    for key, value in node.items():
        setting = key if re.fullmatch(_KEY, key) else scripts.setting_of(key, parent)
        if isinstance(value, str) and key.endswith((".conf", ".properties")):  # a file in a ConfigMap
            yield from _in_lines(value, name).items()
        elif setting and isinstance(value, str | int | float):
            yield setting, value if isinstance(value, str) else json.dumps(value)
        else:
            yield from _in_tree(value, name, seen, parent if key == "<<" else key)


def _included(file: Source, href: str) -> bytes | None:
    return other.read(MAX_BYTES) if (other := file.beside(href)) else None


def _no_setting(where: object) -> HmtopError:
    remedy = "Give spark-defaults.conf, a submit script, a job.xml, SET lines, JSON or YAML, or use -D"
    return HmtopError(where, "no setting was found in it", remedy)
