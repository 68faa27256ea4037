"""The one test for a call of hotstate itself, in a command line or in the name of an MCP tool."""

import re

_LAUNCHER = r"""hotstate[/\\]+(?:template[/\\]+)?run(?:\.\w+)?[\\"']*(?:\)\[-1])?"""
_ON_PATH = r"(?:^|[;&|(] *| -m )(?:\S*[/\\])?hotstate(?:\.exe)?"
_OPTIONS = r"""(?: +(?:--json|-C +(?:'[^']*'|"[^"]*"|\S+)))*"""
_MCP_TOOL = r"^ ?(?:mcp__)?hotstate[-_ ]+(?=[a-z]+$)"
_CALL = rf"(?:(?:{_LAUNCHER}|{_ON_PATH}){_OPTIONS} +|{_MCP_TOOL})(-*[a-z]+)"


def own_command(text: str) -> str:
    """The command of ours that `text` runs, such as "recap", or "" if it runs none."""
    match = re.search(_CALL, text, re.MULTILINE) if "hotstate" in text else None
    return match[1] if match else ""
