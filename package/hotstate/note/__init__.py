"""The note. Start at `compile.py`; `deliver.py` is the session hook's shortcut past it."""
