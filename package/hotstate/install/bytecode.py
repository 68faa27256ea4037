"""Compile all modules into one file, which `template/run.py` imports from.

`init` runs this as a script, `bytecode.py PROGRAM`, because bytecode is for one version of Python.
"""

import marshal
import os
import sys


def compile_program(program: str, folder: str, made_from: bytes) -> None:
    """`made_from` tells `run.py` which sources the file in `folder` is for.

    The file has a table of the modules and then their code, so only what is imported is loaded.
    """
    modules = {}
    all_code = bytearray()
    for parent, _, names in os.walk(os.path.join(program, "hotstate")):
        for path in (os.path.join(parent, name) for name in names if name.endswith(".py")):
            name, modified = os.path.relpath(path, program), os.stat(path).st_mtime_ns
            with open(path, "rb") as file:
                code = compile(file.read(), name, "exec", dont_inherit=True)
            module = name.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")
            modules[module] = (name.replace(os.sep, "/"), len(all_code), modified)
            all_code += marshal.dumps(code)
    table = marshal.dumps((made_from, modules, len(all_code)))
    target = os.path.join(folder, f"{sys.implementation.cache_tag}.modules")
    os.makedirs(folder, exist_ok=True)
    with open(f"{target}.{os.getpid()}", "wb") as compiled:
        compiled.write(len(table).to_bytes(4, "big") + table + all_code)
    os.replace(compiled.name, target)


if __name__ == "__main__":
    with open(os.path.join(sys.argv[1], "SHA256SUMS.txt"), "rb") as sums:
        compile_program(sys.argv[1], os.path.join(sys.argv[1], "__pycache__"), sums.read())
