"""Compile all modules into one file, which `template/run.py` imports from.

`init` runs this as a script, `bytecode.py PROGRAM`, because bytecode is for one version of Python.
"""

import marshal
import os
import sys


def compile_program(program: str, folder: str, made_from: bytes) -> None:
    """`made_from` tells `run.py` which sources the file in `folder` is for."""
    modules = {}
    for parent, _, names in os.walk(os.path.join(program, "hotstate")):
        for path in (os.path.join(parent, name) for name in names if name.endswith(".py")):
            name, modified = os.path.relpath(path, program), os.stat(path).st_mtime_ns
            with open(path, "rb") as file:
                code = compile(file.read(), name, "exec", dont_inherit=True)
            module = name.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")
            modules[module] = (name.replace(os.sep, "/"), marshal.dumps(code), modified)
    target = os.path.join(folder, f"{sys.implementation.cache_tag}.modules")
    os.makedirs(folder, exist_ok=True)
    with open(f"{target}.{os.getpid()}", "wb") as compiled:
        compiled.write(marshal.dumps((made_from, modules)))
    os.replace(compiled.name, target)


if __name__ == "__main__":
    with open(os.path.join(sys.argv[1], "SHA256SUMS.txt"), "rb") as sums:
        compile_program(sys.argv[1], os.path.join(sys.argv[1], "__pycache__"), sums.read())
