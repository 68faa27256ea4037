"""Choose a way in. A hook skips the command line's parser, whose errors would block a prompt."""

import gc
import sys


def main(program: str = "") -> None:
    """`program` is the folder of the installed copy, when that is what runs."""
    if "mcp" not in sys.argv:
        gc.disable()  # a short run makes no cycles worth the time of looking for them
    if sys.argv[1:2] == ["hook"]:
        from hotstate import hook

        hook.main(sys.argv[2:], program)
    from hotstate import cli

    sys.exit(cli.main(sys.argv[1:], program))


if __name__ == "__main__":
    main()
