"""The command line: parse the arguments, run one command, print its result."""
