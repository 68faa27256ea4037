"""Credentials, by known shapes only: guessing from entropy would refuse every commit id."""

import re

_HAS_DIGIT = r"(?=[\w-]{0,200}\d)"
_PLACEHOLDER = r"(?![$<{%*\[]|(?i:password|passwd|pass|pwd|secret|token|x{3,9}|\.\.\.)@)"

# What it is, a text that it must hold (cheap to look for), and the pattern from that text on.
_SHAPES = (
    ("a private key", "PRIVATE KEY", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
     r"(?s:.*?)(?:-----END [A-Z ]{1,50}-----|\Z)"),
    ("a password in a URL", "://", rf"://[^\s/:@]{{0,200}}:{_PLACEHOLDER}[^\s/@]{{1,200}}@"),
    ("an AWS access key", "IA", r"A[KS]IA[0-9A-Z]{16}(?![0-9A-Za-z])"),
    ("a GitHub token", "gh", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("a GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    ("an API key", "sk-", rf"sk-(?<![\w-]sk-)(?:(?:proj|ant|svcacct|admin|or)-[\w-]{{20,}}"
     rf"|{_HAS_DIGIT}[A-Za-z0-9]{{20,}}|[A-Za-z]{{32,}})"),
    ("a Stripe key", "k_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("a Stripe key", "whsec_", r"whsec_[A-Za-z0-9]{24,}"),
    ("a Slack token", "xox", r"xox[abeprs]-\d[A-Za-z0-9-]{9,}"),
    ("a Slack webhook", "hooks.slack.com",
     r"hooks\.slack\.com/services/T\w{1,20}/B\w{1,20}/\w{16,}"),
    ("a Google key", "AIza", r"AIza[\w-]{35,}"),
    ("an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{40,}"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    ("a SendGrid key", "SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("a JSON web token", "eyJ", r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
)  # fmt: skip


def find_secret(text: str) -> str:
    """What kind of credential `text` holds, or "" if none."""
    for label, marker, pattern in _SHAPES:
        if marker in text and re.search(pattern, text, re.ASCII):
            return label
    return ""


def mask(text: str) -> str:
    for _, marker, pattern in _SHAPES:
        if marker in text:
            hidden = "://[secret]@" if marker == "://" else "[secret]"
            text = re.sub(pattern, hidden, text, flags=re.ASCII)
    return text


def secrets_in(text: str) -> list[str]:
    shapes = (pattern for _, marker, pattern in _SHAPES if marker in text)
    return [found for pattern in shapes for found in re.findall(pattern, text, re.ASCII)]


def secret_lines(text: str) -> list[int]:
    """The 1-based numbers of the lines that hold a credential."""
    lines = text.split("\n") if find_secret(text) else []
    return [number for number, line in enumerate(lines, 1) if find_secret(line)]
