"""Importing this makes the checkout's own `hotstate` importable, with nothing installed."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "package"))
