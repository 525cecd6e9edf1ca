"""Translates CUDA sources to HIP with PyTorch's hipify, which writes beside each source.

The current folder holds copies of the sources. The arguments are PyTorch's folder, the include
folders, "--" and the sources. The file "translated" gets a line with the new path of each source.
"""

import importlib
import os
import sys

top = os.getcwd()
torch_folder, *paths = sys.argv[1:]
sources = [os.path.join(top, path) for path in paths[paths.index("--") + 1 :]]
# Under its full name, the module would import all of PyTorch first.
sys.path = [*filter(None, sys.path), os.path.join(torch_folder, "utils")]
results = importlib.import_module("hipify.hipify_python").hipify(
    project_directory=top,
    output_directory=top,
    header_include_dirs=paths[: paths.index("--")],
    extra_files=sources,
    hipify_extra_files_only=True,
    is_pytorch_extension=True,
)
with open("translated", "wb") as file:
    for source in sources:
        path = results[source].hipified_path or source
        file.write(os.fsencode(os.path.relpath(path, top)) + b"\n")
