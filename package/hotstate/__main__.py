"""Run a hook or a command. A hook must not use argparse: its exit status 2 blocks a prompt."""

import gc
import sys


def main(program: str = "") -> None:
    """`program` is the folder of the installed copy, when that is what runs."""
    if sys.argv[1:2] == ["plugin-mcp"]:
        from hotstate.client_table import CLIENTS
        from hotstate.mcp.plugin import PluginServer

        sys.exit(PluginServer(program, CLIENTS[sys.argv[2]]).serve())
    if "mcp" not in sys.argv:
        gc.disable()  # a short run makes no cycles worth the time of looking for them
    if sys.argv[1:2] == ["hook"]:
        from hotstate.hooks.main import main as run_hook

        run_hook(sys.argv[2:], program)
    from hotstate.cli.main import main as run_cli

    status = run_cli(sys.argv[1:], program)
    gc.freeze()  # or Python spends a tenth of a short run collecting objects as it exits
    sys.exit(status)


if __name__ == "__main__":
    main()
