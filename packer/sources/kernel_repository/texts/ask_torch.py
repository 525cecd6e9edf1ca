"""Prints what a build must know of this Python and its PyTorch, as lines of KEY=VALUE.

PyTorch is not imported, since that takes seconds.
"""

import importlib.util
import os
import runpy
import sys
import sysconfig

sys.path = [folder for folder in sys.path if folder]  # The current folder is not the tests'.
print("python_headers=" + sysconfig.get_path("include"))
print("prefix=" + sys.prefix)
for name in ("torch", "cutlass_library"):
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        continue
    folder = os.path.dirname(os.path.abspath(spec.origin))
    print(f"{name}={folder}")
    if name == "torch":
        versions = runpy.run_path(os.path.join(folder, "version.py"))
        for key in ("__version__", "cuda", "hip"):
            print(f"{key}={versions.get(key) or ''}")
