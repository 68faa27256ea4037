"""A real Codex against a mock model on loopback, for `doctor --live` and for the tests."""
