"""The note. Start at `compile.py`; `hooks/session.py` has the shortcut past it."""
