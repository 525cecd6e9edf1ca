#!/usr/bin/env bash
# However a test program misbehaves, its bundle is never falsely green and blames no case that passes in place.
#
#   unruly-programs.sh [--count N] [--seed N] [--jobs N] [--kpack FILE] [--show N] [--replay NUMBER]
#
# KPACK_SEED also picks other programs. tests/support/unruly/programs.py says what a program may do.
caller=$PWD
source "$(dirname "$0")/../support/lib.sh"

need cmake ctest ninja python3
for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  [[ -x $fixtures/${framework}_scripted ]] || skip "${framework}_scripted was not built, because its framework is not installed"
done

options=(--seed "${KPACK_SEED:-1}" --fixtures "$fixtures" --packages "$KPACK_DEV_CACHE/packages" --scratch "$PWD")
# One more job than there are cores fills the time in which a job waits for a timeout.
[[ ! ${KPACK_STRESS:-} ]] || options+=(--count 1000 --jobs $(($(nproc) + 1)))
cd "$caller" || exit # A path among the arguments starts there.
python3 -B "$root/tests/support/unruly/unruly.py" "${options[@]}" "$@" || exit
