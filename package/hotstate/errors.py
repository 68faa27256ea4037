"""The errors that users see."""


class UserError(Exception):
    """Something was not done. The message names the cause and the next step."""

    exit_code = 1


class UsageError(UserError):
    exit_code = 2
