"""Compile an installed copy's modules into one file, which `template/run.py` imports from.

It runs as a script, `bytecode.py PROGRAM`, because bytecode is for one version of Python.
"""

import marshal
import os
import sys


def compile_program(program: str) -> None:
    with open(os.path.join(program, "SHA256SUMS.txt"), "rb") as file:
        sums = file.read()
    modules = {}
    for row in sums.decode().splitlines():
        name = row.partition("  ")[2]
        if name.startswith("hotstate/") and name.endswith(".py"):
            with open(os.path.join(program, name), "rb") as file:
                code = compile(file.read(), name, "exec", dont_inherit=True)
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            modules[module] = (name, marshal.dumps(code))
    path = os.path.join(program, "__pycache__", f"{sys.implementation.cache_tag}.modules")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(f"{path}.new", "wb") as compiled:
        compiled.write(marshal.dumps((sums, modules)))
    os.replace(f"{path}.new", path)


if __name__ == "__main__":
    compile_program(sys.argv[1])
