"""The errors that users see."""


class Refusal(Exception):
    """Something was not done. The message names the cause and the next step."""

    exit_code = 1


class WrongUsage(Refusal):
    exit_code = 2
