"""Project memory for coding agents. The Python modules are internal: see docs/commands.md."""

__version__ = "1.2.0"
