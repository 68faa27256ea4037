"""Values that their name marks as credentials, as with DB_PASSWORD or a Bearer header."""

import re

# How a name ends. Each pattern starts with fixed letters, which keeps a large file quick to scan.
_NAME_ENDS = {
    "PASS": "(?:WORD|WD|PHRASE)?",
    "_PWD": "",
    "SECRET": "(?:_KEY(?:_BASE)?)?",
    "TOKEN": "",
    "KEY": "(?:(?<=API_KEY)|(?<=APIKEY)|(?<=ACCESS_KEY)|(?<=PRIVATE_KEY)|(?<=MASTER_KEY))",
    "assw": "(?:ord|d)",
    "assphrase": "",
    "ecret": "(?:[_-]?[Kk]ey)?",
    "oken": "(?<=[Tt]oken)",
    "pi_key": "",
    "piKey": "",
    "pikey": "",
    "pi-key": "",
    "pi-Key": "",
    "PI-Key": "",
    "PI key": "",
    "earer": "",
    "Basic": "(?<=: Basic)",
    "パスワード": "",
    "トークン": "",
}
_SEPARATOR = r"""["'`*]{0,3}( {0,3}[=:：は] {0,3}(?:\*\* )?| is | )"""
_VALUE = r"""(?:"([^"\n]{4,200})"|'([^'\n]{4,200})'|`?([!#-%(-+\--:<-_a-~]{4,4000}))"""
_NOT_A_VALUE = (
    r"[$<{\[(%*~/=-]|\.\.|\./|\w+://"  # a variable, a placeholder, a flag or a place
    r"|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w{0,20})+$|[A-Z]+(?:_[A-Z0-9]+)+$"  # code
    r"|(?i:your|example|dummy|fake|change.?me|placeholder|redacted|x{3})"
    r"|(?i:(?:my.?)?(?:password|passwd|pass|secret|token|key)\d?|value|true|false|null|none"
    r"|test|postgres|root|admin)$"
)


def named_values(text: str) -> list[tuple[int, int]]:
    """The start and end of each such value, in order."""
    spans: dict[int, int] = {}  # by its end, so that a value inside another one counts once
    for letters, rest in _NAME_ENDS.items():
        if letters in text:
            for match in re.finditer(letters + rest + _separator_for(letters) + _VALUE, text):
                group = match.lastindex or 0
                value = match[group].rstrip(".:)")
                if _is_credential(value, is_variable=letters.isupper() and "=" in match[1]):
                    end = match.start(group) + len(value)
                    spans[end] = min(match.start(group), spans.get(end, end))
    return [(spans[end], end) for end in sorted(spans)]


def _separator_for(letters: str) -> str:
    """Only a password, and a header's scheme, are followed by their value in plain prose."""
    is_used_in_prose = letters in ("assw", "earer", "Basic")
    return _SEPARATOR if is_used_in_prose else _SEPARATOR.replace("| is | )", ")")


def _is_credential(value: str, is_variable: bool) -> bool:
    if len(value) < 4 or re.match(_NOT_A_VALUE, value):
        return False
    if is_variable:
        return True
    # After a word such as "token:", most text is prose: "sha256-signed" is no value.
    is_words = " " in value or re.fullmatch(r"(?:[A-Za-z]+\d{0,4}[-_])+[a-z]+", value)
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return len(value) >= 8 and is_mixed and value.isascii() and not is_words
