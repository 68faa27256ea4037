"""One module for each command. `common/options.py` describes their options.

A module has `run(context, ...)`, whose parameters are the command's options, and which returns a
`Result`. A command that `update` can also run has `apply(draft, ...)` too.
"""
