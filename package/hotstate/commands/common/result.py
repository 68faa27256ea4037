"""What a command returns, and how a command is run by name."""

from collections.abc import Callable
from keyword import iskeyword

from hotstate.bundle.context import Context
from hotstate.json_types import JsonObject


class Result:
    """Subclasses are dataclasses, except in `remember` and `search`.

    Those two have speed targets, and importing `dataclasses` takes half as long as starting Python.
    """

    def to_json(self) -> JsonObject:
        """What `--json` prints."""
        raise NotImplementedError

    def describe(self) -> str:
        """What a person or an agent reads."""
        raise NotImplementedError

    def succeeded(self) -> bool:
        """False if the command ran a check, and the check failed."""
        return True


def run_command(name: str, context: Context, options: JsonObject) -> Result:
    """`options` have already been checked against the option table."""
    module_name = f"{name}_" if iskeyword(name) else name
    module = __import__(f"hotstate.commands.{module_name}", fromlist=["run"])
    run: Callable[..., Result] = module.run
    if hasattr(module, "Request"):
        return run(context, module.Request(**options))
    return run(context, **options)
