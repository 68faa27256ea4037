"""JSON with comments, edited as text: every byte outside the edit stays as it is."""

import json
import re
from collections.abc import Sequence

Path = Sequence[str | int]

_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_TRIVIA = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*")
_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+')
_BLANK = " \t\r\n"
_MAX_DEPTH = 100


class Node:
    """A value's span. `lead` is where its key starts; `comma` is the comma after it, or -1."""

    def __init__(self, start: int) -> None:
        self.lead = self.start = self.end = start
        self.comma = -1
        self.value: object = None
        self.children: dict[str | int, Node] = {}


class Jsonc:
    """Raises ValueError, with the line, for text that is not JSON with comments."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]+)"', text)
        self._unit = indented[1] if indented else "  "
        self._load(text)

    def get(self, path: Path) -> object:
        node = self._find(path)
        return node and node.value

    def interior(self, path: Path) -> str | None:
        """What stands between the brackets of an empty object or array; None for anything else."""
        node = self._find(path)
        is_empty = node and node.value in ({}, [])
        return self.text[node.start + 1 : node.end - 1] if node and is_empty else None

    def set(self, path: Path, value: object) -> None:
        """An index one past an array's end appends. Missing parents are made."""
        node, parent = self._find(path), self._find(path[:-1])
        if node is not None:
            if node.value != value:
                self._edit(node.start, node.end, self._format(value, self._margin(node.lead)))
        elif parent is None:
            self.set(path[:-1], {path[-1]: value} if isinstance(path[-1], str) else [value])
        else:
            self._append(parent, path[-1], value)

    def remove(self, path: Path, interior: str = "") -> None:
        """If the parent is then blank, `interior` goes between its brackets."""
        node, parent = self._find(path), self._find(path[:-1])
        if node is None or parent is None:
            return
        text = self.text
        ends = [child.comma for child in parent.children.values() if child.end <= node.lead]
        previous_end = max(ends, default=parent.start)
        before, after = text[: node.lead].rstrip(_BLANK), text[node.end :]
        if node.comma >= 0:
            after = text[node.end : node.comma] + text[node.comma + 1 :]
        elif commas := [child.comma for child in parent.children.values() if child.comma >= 0]:
            before = before[: commas[-1]] + before[commas[-1] + 1 :]
        if len(before) == parent.start + 1 and after.lstrip(_BLANK).startswith(("}", "]")):
            after = interior + after.lstrip(_BLANK)
        elif "".join(re.findall(_COMMENT, text[previous_end : node.lead])[-1:]).startswith("//"):
            after = after if after.lstrip(" \t").startswith(("\r", "\n")) else self._newline + after
        self._load(before + after)

    def _append(self, parent: Node, key: str | int, value: object) -> None:
        if not isinstance(parent.value, dict if isinstance(key, str) else list):
            raise ValueError(f"line {self._line(parent.start)}: not the kind of value expected")
        children = list(parent.children.values())
        outer = self._margin(parent.start)
        margin = outer + self._unit
        if children and "\n" in self.text[parent.start : children[-1].lead]:
            margin = self._margin(children[-1].lead)
        label = json.dumps(key) + ": " if isinstance(key, str) else ""
        member = self._newline + margin + label + self._format(value, margin)
        end = len(self.text[: parent.end - 1].rstrip(_BLANK))
        if end == parent.start + 1:
            self._edit(end, parent.end - 1, member + self._newline + outer)
        elif not children or children[-1].comma >= 0:
            self._edit(end, end, member + ("," if children else ""))
        else:
            last = children[-1].end
            self._edit(last, end, "," + self.text[last:end] + member)

    def _format(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self._unit, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _find(self, path: Path) -> Node | None:
        node: Node | None = self._root
        for key in path:
            node = node.children.get(key) if node else None
        return node

    def _edit(self, start: int, end: int, new: str) -> None:
        self._load(self.text[:start] + new + self.text[end:])

    def _load(self, text: str) -> None:
        self.text = text
        self._root = self._read_value(self._skip(0), 0)
        if (end := self._skip(self._root.end)) < len(text):
            raise self._error(end, "the end of the file")

    def _read_value(self, at: int, depth: int) -> Node:
        node = Node(at)
        if self.text.startswith(("{", "["), at) and depth < _MAX_DEPTH:
            return self._read_members(node, depth)
        scalar = _SCALAR.match(self.text, at)
        try:
            node.value = json.loads(scalar[0] if scalar else "")
        except ValueError:
            raise self._error(at, "a value") from None
        node.end = scalar.end() if scalar else at
        return node

    def _read_members(self, node: Node, depth: int) -> Node:
        is_object = self.text[node.start] == "{"
        closing = "}" if is_object else "]"
        at = self._skip(node.start + 1)
        while not self.text.startswith(closing, at):
            lead = at
            key: str | int = len(node.children)
            if is_object:
                name = self._read_value(at, _MAX_DEPTH)
                at = self._skip(name.end)
                if not isinstance(name.value, str) or not self.text.startswith(":", at):
                    raise self._error(lead, 'a "key":')
                if name.value in node.children:
                    raise self._error(lead, "each key only once")
                key, at = name.value, self._skip(at + 1)
            child = node.children[key] = self._read_value(at, depth + 1)
            child.lead, at = lead, self._skip(child.end)
            if self.text.startswith(",", at):
                child.comma, at = at, self._skip(at + 1)
            elif not self.text.startswith(closing, at):
                raise self._error(at, f"a comma or {closing}")
        values = {key: child.value for key, child in node.children.items()}
        node.value, node.end = values if is_object else list(values.values()), at + 1
        return node

    def _skip(self, at: int) -> int:
        trivia = _TRIVIA.match(self.text, at)
        return trivia.end() if trivia else at

    def _line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def _error(self, position: int, expected: str) -> ValueError:
        return ValueError(f"line {self._line(position)}: expected {expected}")
