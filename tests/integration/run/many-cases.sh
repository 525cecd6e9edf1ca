#!/usr/bin/env bash
# A selection longer than any argument may be still reaches the program.
source "$(dirname "$0")/../../lib.sh"

long=$(printf 'Long%.0s' {1..30})
mapfile -t cases < <(seq -f "Suite.$long%g pass" 3000)
gtest tests/suite "${cases[@]}" 'Suite.Unwanted fail' 'Odd.a-b:c pass'
pack tests
passes 3001 -k 'not unwanted'
