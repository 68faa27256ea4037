"""The errors that users see."""


class UserError(Exception):
    """Something was not done. The message names the cause and the next step."""

    exit_code = 1


class UsageError(UserError):
    exit_code = 2


class NothingChanged(UserError):
    """An error whose cause is also reported on its own, as by `doctor`."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} Nothing was changed. {advice}".rstrip())
        self.cause = cause
