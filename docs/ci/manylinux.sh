#!/bin/sh
# Runs ./gpu-tests on glibc 2.17, as the caller and not as root. The volume keeps the cache.
mkdir -p "$HOME/.cache/kpack"
exec docker run --rm --gpus all --user "$(id -u):$(id -g)" \
  --volume "$PWD:/work" --workdir /work --volume "$HOME/.cache/kpack:/cache" --env KPACK_CACHE_DIR=/cache \
  quay.io/pypa/manylinux2014_x86_64 ./gpu-tests --junit report.xml "$@"
