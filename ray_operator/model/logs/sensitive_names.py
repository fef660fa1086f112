"""Which names announce a secret, and which values cannot be one. In doubt, it is a secret."""

import re

# Every sensitive name contains one of these, so a search may skip all other words.
HINT = r"secret|pass|pw|token|cred|sig|key|sas|auth"

_WORD = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++")
_SECRET = re.compile(
    r"secret(?!ar)|passw|passphrase|passcode|pwd|token(?!i[sz])|credential|signature"
    r"|(?:access|account|api|app|private|master|license)keys?$"
    r"|^(?:db|pg|sql|key|ssh|user|admin|root|\w*store)?pass$|^(?:pw|sig|sas|creds|authorization)$"
)
# After one of these words, "key" means a key of data, as in partitionKey.
_BEFORE_A_PLAIN_KEY = re.compile(
    r"partition|primary|foreign|sort|join|group|record|row|merge|unique|dist|business|dedup|range|shard"
    r"|surrogate|natural|composite|lookup|index|cache|topology|label|item|public|duplicate|by|bucket|object"
)
# A name that ends in one of these describes a secret (its place, its kind, an error) and holds none.
_ABOUT = re.compile(
    r"enabled?|disabled?|required|provider|class|impl|type|format|mode|method|mechanism|algorithm|version"
    r"|file|path|dir|location|url|uri|endpoint|name|ref|alias|prefix|suffix|regex|header"
    r"|table|column|col|field|schema|topic|(?:de)?serializer|converter|generator"
    r"|interval|timeout|ttl|lifetime|ratio|length|size|count|limit|exception|error|warning"
)
_NEVER_SECRET = re.compile(
    r"(?i:true|false|yes|no|on|off|null|none)[)\]}]?"
    r"|(?:org|com|io|net|java|javax|scala|software|shaded)(?:\.[a-z][a-z0-9_]*+)++\.[A-Z][\w$.,]*+[:)]?"
    # A reference to a variable.
    r"|\$\([\w.-]++\)|\$\{[\w.:-]++\}"
)
_DIRECTORY = re.compile(r"(?:/[a-z0-9._-]++){2,}+")
_REFERENCES = re.compile(r"spark\.kubernetes\.(?:driver|executor)\.(?:secretKeyRef|secrets)\.")


def is_sensitive(name: str) -> bool:
    """Whether the name of a variable, property, option or field, in any case style, announces a secret."""
    words = [word.lower() for word in _WORD.findall(name.removeprefix("-D"))]
    if not any(_announces_secret(words, at) for at in range(len(words))) or _REFERENCES.match(name):
        return False
    return not _ABOUT.fullmatch(words[-1].removesuffix("s")) and not _ABOUT.fullmatch(words[-1])


def may_be_secret(name: str, value: str) -> bool:
    """False for values that are no secret even under a sensitive name, such as true or a class name."""
    is_directory = name in ("PWD", "OLDPWD") and _DIRECTORY.fullmatch(value)
    return bool(value) and not is_directory and not _NEVER_SECRET.fullmatch(value)


def _announces_secret(words: list[str], at: int) -> bool:
    if words[at : at + 3] == ["auth", "user", "info"]:
        return True
    if words[at] == "key":
        return not (at and _BEFORE_A_PLAIN_KEY.fullmatch(words[at - 1]))
    return bool(_SECRET.search(words[at]))
