"""Credentials, by a known shape or by their name. Guessing from entropy would refuse commit ids."""

import re
from collections.abc import Collection

_HAS_DIGIT = r"(?=[\w-]{0,200}\d)"
_PLACEHOLDER = (
    r"(?![$<{*\[]|%(?![0-9A-Fa-f]{2})|%\w+%@"
    r"|(?i:password|passwd|pass|pwd|secret|token|x{3,9}|\.\.\.)@)"
)

_AWS_VALUE = r"""["']? {0,9}[=: ] {0,9}["']?[A-Za-z0-9/+]{40}(?![A-Za-z0-9/+])"""
# What it is, a text that it must hold (cheap to look for), and the pattern from that text on.
_SHAPES = (
    ("a private key", "PRIVATE KEY", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
     r"(?s:.*?)(?:-----END [A-Z ]{1,50}-----|\Z)"),
    # The user may be an e-mail address and the password may hold @, so it runs to the last @.
    ("a password in a URL", "://", rf"://[^\s/:?#]{{0,200}}:{_PLACEHOLDER}(?!\d{{1,5}}[?#])"
     r"[^\s/]{1,200}@(?!sha\d{3}:)"),
    ("an AWS access key", "IA", r"A[KSB]IA[0-9A-Z]{16}(?![0-9A-Za-z])"),
    ("an AWS secret key", "secret_access_key", "secret_access_key" + _AWS_VALUE),
    ("an AWS secret key", "SECRET_ACCESS_KEY", "SECRET_ACCESS_KEY" + _AWS_VALUE),
    ("an Amazon Bedrock key", "ABSK", r"ABSK[A-Za-z0-9+/]{40,}={0,2}"),
    ("an Amazon Bedrock key", "bedrock-api-key-", r"bedrock-api-key-[A-Za-z0-9+/]{28,}={0,2}"),
    ("a GitHub token", "ghs_", rf"ghs_{_HAS_DIGIT}[\w.-]{{36,}}"),
    ("a GitHub token", "gh", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("a GitLab token", "gl", r"gl(?:pat|rtr?|dt|ptt|oas|cbt|agent|ft|imt|soat|ffct)-"
     rf"(?:(?<=glpat-)|{_HAS_DIGIT}|(?=[\w-]{{0,200}}[A-Z]))[\w-]{{20,}}(?:\.[\w-]+){{0,3}}"),
    ("an API key", "sk-", rf"sk-(?<![\w-]sk-)(?:(?:proj|ant|svcacct|admin|or)-[\w-]{{20,}}"
     rf"|{_HAS_DIGIT}[A-Za-z0-9]{{20,}}|[A-Za-z]{{32,}})"),
    ("a Stripe key", "k_", r"[sr]k_(?<![A-Za-z][sr]k_)(?:live|test|prod)_[A-Za-z0-9]{16,}"),
    ("a Stripe key", "whsec_", r"whsec_[A-Za-z0-9]{24,}"),
    ("a Slack token", "xox", r"xox[abceprs]-\d[A-Za-z0-9-]{9,}"),
    ("a Slack token", "xapp-", r"xapp-\d-[A-Za-z0-9-]{20,}"),
    ("a Slack webhook", "hooks.slack.com",
     r"hooks\.slack\.com/(?:services|workflows|triggers)/\w{1,20}(?:/\w{1,30}){1,2}/\w{16,}"),
    ("a Google key", "AQ.", r"AQ\.(?<![A-Za-z0-9]AQ\.)[\w-]{35,}"),
    ("a Google client secret", "GOCSPX-", r"GOCSPX-[\w-]{20,}"),
    ("a Google access token", "ya29.", r"ya29\.[\w.-]{20,}"),
    ("a Google key", "AIza", r"AIza[\w-]{35,}"),
    ("an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{40,}"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    ("a Hugging Face token", "api_org_", r"api_org_[A-Za-z0-9]{34,}"),
    ("a SendGrid key", "SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("a JSON web token", "eyJ", r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
)  # fmt: skip

# How the name of a credential ends, as with DB_PASSWORD or a Bearer header. Each pattern starts
# with fixed letters, which keeps a large file quick to scan.
_NAME_ENDS = {
    "PASS": "(?:WORD|WD|PHRASE)?",
    "SECRET": "(?:_KEY(?:_BASE)?)?",
    "KEY": "(?:(?<=API_KEY)|(?<=APIKEY)|(?<=ACCESS_KEY)|(?<=PRIVATE_KEY)|(?<=MASTER_KEY)"
    "|(?<=ENCRYPTION_KEY))",
    "assw": "(?:ord|d)",
    "ecret": "(?:[_-]?[Kk]ey)?",
    "oken": "(?<=[Tt]oken)",
    "Basic": "(?<=: Basic)",
    "Token": "(?<=orization: Token)",
    **dict.fromkeys((";Pwd", "PI Key", "pi key", "PIキー", "PI キー", "シークレット"), ""),
    **dict.fromkeys(("_PWD", "TOKEN", "assphrase", "earer", "パスワード", "トークン"), ""),
    **dict.fromkeys(("pi_key", "piKey", "pikey", "pi-key", "pi-Key", "PI-Key", "PI key"), ""),
}
_BASE64 = "[A-Za-z0-9+/]{12,200}={0,2}"
_SEPARATOR = (
    r"""["'`*」]{0,3}([ \u3000]{0,40}(?:[=:：＝]|は、?)[ \u3000]{0,3}(?:\*\* )?"""
    r"""| {0,40}(?:=>|:=) {0,3}(?=["'])"""  # in PHP, Ruby or Go
    r"| {1,40}\| {1,3}(?=[^\s|]{12,200} +\|)"  # in a table, where most cells are no values
    r"|(?=「)| is | )"
)
_UNQUOTED = r"[!#-%(-+\--:<-_a-~]"
_JOINER = rf"[&;](?={_UNQUOTED})(?![\w.\[\]-]{{1,40}}=)"  # unless the next setting follows it
_BARE = rf"{_UNQUOTED}(?:{_UNQUOTED}|{_JOINER}){{3,4000}}"
_VALUE = rf"""(?:"([^"\n]{{4,200}})"|'([^'\n]{{4,200}})'|[`「『]?({_BARE}))"""
_NOT_A_VALUE = (
    r"[$<{\[(%~=>-]|\*(?!\w)|\.\.|\./|\w+://"  # a variable, a placeholder, a flag or a place
    rf"|/(?!{_BASE64}$)[\w./@${{}}*-]*$|/(?:.*/)?[A-Z]?[a-z]{{3,}}(?:/|$)"  # a path, and not base64
    r"|[\w.-]+/[\w./-]+\.[a-z]{2,4}$"  # a file
    r"|arn:aws|(?:ap|ca|eu|me|sa|uk|us)-[a-z-]+-\d$"  # a resource or a region of a cloud
    r"|[a-z]{2,6}-(?:north|south|east|west|central)+-?\d$"
    r"|(?i:argon2|base\d\d|oauth|pbkdf2|hmac|sha-?\d|aes-?\d|ed25519)[\w.-]{0,7}$"  # a method
    r"|[a-z_]{4,}\|[a-z]{3}"  # rules for a form, as in required|min:8
    r"|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w{0,20})+$|[A-Z]+(?:_[A-Z0-9]+)+$"  # code
    r"|(?i:your|example|dummy|fake|change.?me|1password|placeholder|redacted|x{3})"
    r"|(?i:(?:my.?)?(?:password|passwd|pass|secret|token|key)\d?|value|true|false|null|none"
    r"|test|postgres|root|admin)$"
)
_WORD = r"[a-z]+(?:\d[a-z]*)?"  # random text has more digits than one
# Such as k8s-prod-db-2, or kv/team-12/db.
_NAME_OF_A_THING = rf"{_WORD}(?:[._:-]{_WORD})+(?:-v?\d{{1,4}})?|[a-z0-9._:-]+/[a-z0-9/._:-]+"
_MARKERS = {*_NAME_ENDS, *(marker for _, marker, _ in _SHAPES)}
_COMMON, _LARGE_TEXT = b" 0123456789acdeilmnorstu", 10_000


def find_secret(text: str) -> str:
    """What kind of credential `text` holds, or "" if none."""
    markers = _possible_markers(text)
    for label, marker, pattern in _SHAPES:
        if marker in markers and marker in text and re.search(pattern, text, re.ASCII):
            return label
    return "a named password, token or key" if _named_values(text, markers) else ""


def _possible_markers(text: str) -> Collection[str]:
    """A large text is searched sooner without its most common characters.

    If it has a marker, it still has what is left of that marker.
    """
    if len(text) < _LARGE_TEXT:
        return _MARKERS
    rest = text.encode(errors="replace").translate(None, _COMMON)
    return {marker for marker in _MARKERS if marker.encode().translate(None, _COMMON) in rest}


def mask(text: str) -> str:
    for _, marker, pattern in _SHAPES:
        if marker in text:
            hidden = "://[secret]@" if marker == "://" else "[secret]"
            text = re.sub(pattern, hidden, text, flags=re.ASCII)
    for start, end in reversed(_named_values(text)):
        text = f"{text[:start]}[secret]{text[end:]}"
    return text


def secrets_in(text: str) -> list[str]:
    shapes = (pattern for _, marker, pattern in _SHAPES if marker in text)
    by_shape = [found for pattern in shapes for found in re.findall(pattern, text, re.ASCII)]
    # A short value may be an ordinary word elsewhere.
    return by_shape + [text[start:end] for start, end in _named_values(text) if end - start >= 8]


def secret_lines(text: str) -> list[int]:
    """The 1-based numbers of the lines that hold a credential."""
    lines = text.split("\n") if find_secret(text) else []
    return [number for number, line in enumerate(lines, 1) if find_secret(line)]


def _named_values(text: str, markers: Collection[str] = _MARKERS) -> list[tuple[int, int]]:
    """The start and end of each value that its name marks as a credential, in order."""
    spans: dict[int, int] = {}  # by its end, so that a value inside another one counts once
    for letters, rest in _NAME_ENDS.items():
        if letters in markers and letters in text:
            # Only a password, and a header's scheme, are followed by their value in plain prose.
            is_in_prose = letters in ("assw", "earer", "Basic", "Token")
            separator = _SEPARATOR if is_in_prose else _SEPARATOR.replace("| is | )", ")")
            for match in re.finditer(letters + rest + separator + _VALUE, text):
                group = match.lastindex or 0
                value = match[group].rstrip(".:)")
                is_variable = letters.isupper() and ("=" in match[1] or "＝" in match[1])
                is_only_beside = match[1].strip() == "|" or not match[1]
                if is_only_beside and re.fullmatch(_NAME_OF_A_THING, value):
                    continue
                if _is_credential(value, is_variable):
                    end = match.start(group) + len(value)
                    spans[end] = min(match.start(group), spans.get(end, end))
    return [(spans[end], end) for end in sorted(spans)]


def _is_credential(value: str, is_variable: bool) -> bool:
    if len(value) < 4 or re.match(_NOT_A_VALUE, value):
        return False
    if is_variable:
        return True
    # After a word such as "token:", most text is prose: "sha256-signed" is no value.
    is_words = " " in value or re.fullmatch(r"(?:[A-Za-z]+\d{0,4}[-_])+[a-z]+", value)
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return len(value) >= 8 and is_mixed and value.isascii() and not is_words
