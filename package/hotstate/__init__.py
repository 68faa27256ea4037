"""Project memory for coding agents. The Python modules are internal: see docs/commands.md."""

__version__ = "2.0.0"
