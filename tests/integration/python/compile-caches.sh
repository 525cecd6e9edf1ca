#!/usr/bin/env bash
# What a run compiles is kept for the next run of that bundle, and is never put among the shared files.
source "$(dirname "$0")/../../support/python.sh"

own_python
for name in numba torch plugin uncompiled; do write "$site/$name/__init__.py" '' && distribution "$name"; done
write "$site/plugin-1.0.dist-info/entry_points.txt" '[pytest11]' 'plugin = plugin'
write tests/test_a.py <<'END'
import os, pathlib, subprocess, sys, sysconfig, torch
def test_a():
    for name in ["NUMBA_CACHE_DIR", "TORCH_EXTENSIONS_DIR"]:
        folder = pathlib.Path(os.environ[name])
        print("kept" if folder.exists() else "new", file=open(os.environ["TRACE"], "a"))
        folder.mkdir(parents=True, exist_ok=True)
    print(torch.__file__, sysconfig.get_path("include"), file=open(os.environ["TRACE"] + ".paths", "a"))
    __import__("un" + "compiled")
    subprocess.run([sys.executable, "-m", "pytest", "--version", "--version"], check=True)
END
for python in embed host; do
  pack tests --python "$python"
  passes 1
  same "$(ran)" 'new new'
  silent find "$KPACK_CACHE_DIR"/v1/trees -mindepth 2 -type f -links 1
  touch before
  passes 1
  same "$(ran)" 'kept kept'
  same "$(find "$KPACK_CACHE_DIR"/v1/compiled -name 'test_a*.pyc' ! -newer before | wc -l)" 1
  same "$(sort -u "$TRACE.paths" | wc -l)" 1
  rm "$TRACE.paths"
  exits 0 ./gpu-tests --cache clear
  silent find "$KPACK_CACHE_DIR"/v1/compiled -mindepth 1
done

# ninja would take another bundle's object for current, since that is newer than the source.
export TORCH_EXTENSIONS_DIR=$PWD/chosen
for version in 1 2; do
  pack tests --build-id "$version"
  passes 1
  same "$(ran)" 'new new'
done
same "$(find chosen -mindepth 1 | wc -l)" 2
