"""Hides passwords and tokens in text that hmtop prints or stores."""

import re
from functools import cache

REDACTED = "[redacted]"
SPARK_REGEX = "spark.redaction.regex"

_SECRET_NAME = (
    r"passw(?:or)?d|pass ?phrase|passcode|secret|credential|user ?info|token\b|pwd\b"
    r"|(?<!by)(?<!com)pass\b|webhook|\b(?:pw|pin|sas|creds?|cookie|licen[sc]e|authorization)\b"
    r"|(?:api|access|account|private|encryption|master|app|auth|ssh|signing|shared) ?keys?\b"
)
_SECRET_IN_OPTIONS = r"\b(?:keys?|auth|sig|signature|jwt|bearer|session ?id|tokens)$"
"""In prose, as in `key: 7`, these words are no secrets."""
_DESCRIPTIVE = (
    r"\b(?:files?|path|dir|location|type|class|provider|impl|name|alias|enabled?|mode|format|algorithm"
    r"|version|size|length|count|limit|interval|timeout|ttl|ms|seconds|lifetime|ratio|policy|endpoint|ur[il]"
    r"|cache|host|port|regex|only|commit|revision|sha|hash|checksum|build"
    r"|(?<!key )(?<!session )(?<!secret )id"
    r"|(?:sort|partition|group|join|primary|foreign|row|shard|cache|routing|record|output|input|public"
    r"|max|min|num) (?:keys?|tokens))$|\bunexpected token$"
)
"""A name that ends so tells about a secret, or is none."""
_PAIR = (
    r"(?<![\w.-])(?P<name>[\w.-]{1,200}+)"
    r"(?P<sign>\\?[\"']? ?(?:=>?|->|%3[Dd]|:(?!//)) ?|</name>\s{0,99}<value>|[ \t]+(?=[^\s-]))"
)
_QUOTED = (
    r"(\\?[\"'])(?P<inner>(?:(?!\1)(?:\\.|.)){0,4000}+)\1(?![^\s\"',;&)}\]])|\{(?P<braced>.{0,200}?)\}(?!})"
)
_NO_SECRET = (
    r"(?i:true|false|null|none|not?|it|simple|kerberos|ldap|basic|nosasl)"
    r"|VALUE\W?|\$\{[\w.:]+\}|\*+(?:\(redacted\))?|\[redacted\]"
)
_RANDOM = r"(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z\d]{20,}={0,2}"
_SHAPES = (
    # A login in a URL. Azure's container@account has no password, and a port is none.
    r"(?<=://)(?P<login>(?!USER:PASSWORD@)[^\s/:@\[]{0,200}:(?!\d{1,5}(?:[/?;,]|$))[^\s\"']{0,400}(?=@[\w\[]))",
    r"\bhttps?://(?P<token>[^\s/:@\[]{1,400})(?=@)",
    # user/password@database, unlike a Kerberos principal with its REALM.
    r"(?:\boracle:\w{3,4}:[\w$#]{1,99}/(?P<oracle>\S{1,200})@"
    r"|(?<![^\s=])\w{1,99}[:/](?P<bare>[^\s@/:]{1,200})@(?!taskid@|sha256:)[a-z/(])",
    r"(?i:\b(?:authorization|cookie)\\?[\"']? ?[:=] ?\\?[\"'\[]?(?!\[?redacted|true\b|false\b)"
    r"(?:(?:bearer|basic|negotiate|token) )?+)"
    r"(?P<header>[^\s\"'\\]+(?:(?:[;,]| \w+=) ?[^\s\"'\\]+|(?<=[;,]) \S+)*)",
    r"\b(?:Bearer|Basic) (?P<bearer>(?![A-Z]?[a-z]+\b)[\w.~+/=-]{6,})",
    r"(?:\s(?:-u|--user)[ =][\"']?[^\s:]{1,99}:"
    r"|\b(?:mysql\w*|beeline|sshpass)\b[^\n]{0,400}? -p ?)(?P<flag>\S+)",
    r"(?i:\b(?:identified by|password) ')(?P<sql>[^']{1,200})'",
    r"\b(?P<issued>(?:AKIA|ASIA)[A-Z\d]{16}\b|eyJ[\w-]{8,}\.[\w.-]{8,}|(?:gh[pousr]_|xox[abp]-|dapi)[\w-]{20,})",
    r"\(spark\.[\w.]{0,99}(?i:password|secret|token|\.key),(?P<tuple>[^()]{1,400})\)",
    r"PRIVATE KEY-----(?P<pem>[\w\s+/=\\]{20,})",
)

_custom: set[re.Pattern[str]] = set()
_compiled = cache(re.compile)


def redact(text: str) -> str:
    """The text with each secret replaced by REDACTED. A text without any comes back as it was."""
    if not re.search(r"[=:<%'@]|(?<!\S)-|\S{16}|Bearer|Basic|\.\w+\s", text):  # compiling would slow `ps`
        return text
    text = _compiled("|".join(_SHAPES)).sub(_hide_group, text)
    pieces, done = [], 0
    for pair in _compiled(_PAIR).finditer(text):
        if pair.start() >= done and (span := _secret_value(text, pair)):
            pieces += [text[done : span[0]], REDACTED]
            done = span[1]
    return "".join([*pieces, text[done:]])


def honour(regex: str | None) -> None:
    """From now on, also hides each setting whose name or value matches a job's spark.redaction.regex."""
    if not regex or len(_custom) >= 100:
        return
    try:
        if re.search(r"\)[+*{]|(?:[+*].*){4}", regex):
            raise re.error("may take for ever")
        _custom.add(re.compile(regex.replace("(?i)", ""), re.I if "(?i)" in regex else 0))
    except (re.error, RecursionError, OverflowError):  # its words hide at least as much
        _custom.add(re.compile("|".join(re.findall(r"(?<!\\)\w{2,}", regex)) or ".", re.I))


def is_secret(name: str, option: bool = True) -> bool:
    """Whether a setting of this name holds a secret. `option` is false for a name in prose."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.removeprefix("-D"))).lower()
    named = re.search(_SECRET_NAME, words) or (option and re.search(_SECRET_IN_OPTIONS, words))
    return bool(named and not re.search(_DESCRIPTIVE, words)) or any(each.search(name) for each in _custom)


def _hide_group(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span(match.lastgroup or 0))
    return match[0][:start] + REDACTED + match[0][end:]


def _secret_value(text: str, pair: re.Match[str]) -> tuple[int, int] | None:
    name, sign = pair["name"], pair["sign"].strip()
    dotted = "." in name.strip(".") and name.islower()
    if not sign and not (name.startswith("-") or (dotted and name.startswith(("spark.", "fs.")))):
        return None  # two words of a sentence
    if sign == ":" and re.search(r"^-|(?:Exception|Error|\.java|\.scala|\.py)$|[A-Z]\w+[a-z]er$", name):
        return None  # a JVM's flag, or a class before its message
    start, end = _value_span(text, pair)
    value = text[start:end]
    if not value or re.fullmatch(_NO_SECRET, value):
        return None
    random = name.startswith("-D") and re.fullmatch(_RANDOM, value) and is_secret(f"token.{name}")
    custom = sign == "=" and any(each.search(value[:200]) for each in _custom)
    if sign == ":" and (
        text[pair.start() - 1] == "/" or re.search(r"\.(?:txt|log|gz|xml|jsonl?|conf|sh)$", name)
    ):
        return None  # a file before a message about it
    return (start, end) if is_secret(name, not sign.endswith(":")) or random or custom else None


def _value_span(text: str, pair: re.Match[str]) -> tuple[int, int]:
    """What stands before the name says where its value ends."""
    start, before = pair.end(), text[pair.start() - 1 : pair.start()]
    if quoted := _compiled(_QUOTED).match(text, start):
        return quoted.span("inner" if quoted[1] else "braced")
    if before in ("'", '"') and before not in pair["sign"]:  # "-Dpass=two words", or a list of options
        ending = rf"(?:(?! -)[^{before}\n]){{0,4000}}"
    else:
        ending = {"?": r"[^\s&]", "&": r"[^\s&]", ";": r"[^\s;]"}.get(before, r"\S") + r"{0,4000}(?<![\"'\\])"
    value = _compiled("[^<]{0,4000}" if pair["sign"].endswith("<value>") else ending).match(text, start)
    return start, value.end() if value else start
