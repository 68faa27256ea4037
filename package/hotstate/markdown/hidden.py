"""Comments inside an entry. A rendered review hides them, so the model must not get them."""

import re

_CODE = r"(?P<ticks>`+|~{3,})(?s:.{1,20000}?)(?P=ticks)"
_LINK_COMMENT = r"\[[^]\n]{1,20}]: (?:#|<>)(?: .*)?$"  # as in "[//]: # (a remark)"
_COMMENT = r"<!--(?s:.{0,20000}?)-->"


def split_hidden(text: str) -> tuple[str, list[str]]:
    """The text as a rendered view shows it, and its comments. A comment in code is shown."""
    if not _may_have_comment(text):
        return text, []
    comments = []

    def take(match: re.Match[str]) -> str:
        if match["ticks"]:
            return match[0]
        comments.append(match[0].strip())
        return ""

    whole_lines = (
        rf"^[ \t]*(?:(?=(?P<comment>{_COMMENT}))(?P=comment)[ \t]*|{_LINK_COMMENT})(?:\n|\Z)"
    )
    shown = re.sub(rf"(?m){_CODE}|{whole_lines}|[ \t]?{_COMMENT}", take, text)
    return shown.strip(), comments


def show_comments(text: str) -> str:
    """Escape what would be a comment, so that text which a command saves stays text."""
    return _change_escapes(text, "", "\\")


def restore_comments(text: str) -> str:
    return _change_escapes(text, r"\\", "")


def _change_escapes(text: str, removed: str, added: str) -> str:
    if not _may_have_comment(text):
        return text
    place = rf"(?<=<){removed}(?=\\*!--)|^(?P<margin>[ \t]*){removed}(?=\\*{_LINK_COMMENT})"
    return re.sub(
        rf"(?m){_CODE}|{place}",
        lambda match: match[0] if match["ticks"] else (match["margin"] or "") + added,
        text,
    )


def _may_have_comment(text: str) -> bool:
    return "!--" in text or "]: " in text
