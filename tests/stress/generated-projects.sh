#!/usr/bin/env bash
# A bundle of a generated project gives the verdict that the project has in place, or fails and names the cause.
#
#   generated-projects.sh [--count N] [--jobs N] [--kpack FILE] [--only DIMENSION=VALUE...] [--replay NUMBER]
#
# KPACK_SEED picks other projects. tests/support/generator/generate.py says what a project is.
caller=$PWD
source "$(dirname "$0")/../support/lib.sh"

need cmake ctest gcc git ninja python3
need_hosts glibc-2.28 glibc-2.41 musl

options=(--seed "${KPACK_SEED:-1}" --dev-cache "$KPACK_DEV_CACHE" --scratch "$PWD")
[[ ! ${KPACK_STRESS:-} ]] || options+=(--count 2000 --jobs "$(nproc)")
cd "$caller" || exit # A path among the arguments starts there.
python3 -B "$root/tests/support/generator/generate.py" "${options[@]}" "$@" || exit
