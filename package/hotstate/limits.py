"""Size limits. docs/commands.md lists them for users."""

MAX_ENTRY_BYTES = 16 * 1024
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_FILE_LINES = 300_000
MAX_MESSAGE_BYTES = 8 * 1024 * 1024
TOO_MANY_LINES = f"is over the limit of {MAX_FILE_LINES:,} lines"
