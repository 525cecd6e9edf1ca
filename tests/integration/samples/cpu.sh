#!/usr/bin/env bash
# The sample that needs no toolkit passes.
source "$(dirname "$0")/../../support/lib.sh"

pack "$KPACK_BUILD/samples/tests/cpu"
passes 6
