#!/usr/bin/env bash
# A large selection reaches each framework as patterns, which run just the selected cases, in order, in one process.
source "$(dirname "$0")/../../support/lib.sh"

# Some names differ from the rest only in letter case, or have a part of some filter's syntax.
names() {
  awk 'BEGIN {
    split("Float Half fLOAT", types)
    split("- , [ ] \" ~ : * ? \\ #", signs)
    for (i = 0; i < 3000; i++) {
      odd = i % 97 == 0 ? signs[i % 11 + 1] "x" : ""
      printf "%s.n%d%s/%s%s pass\n", i < 1800 ? "Gemm" : "GEMM2", i, odd, types[i % 3 + 1], i % 7 ? "" : "/large"
    }
  }'
}

# runs_as_listed ARGUMENT...
runs_as_listed() {
  exits 0 ./gpu-tests --list "$@"
  sed 's/^suite:://' "$out" >listed
  : >"$TRACE"
  passes "$(wc -l <listed)" "$@"
  cut -d ' ' -f 1 "$TRACE" | cmp - listed
  same "$(cut -d ' ' -f 2 "$TRACE" | sort -u | wc -l)" 1
}

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite
  names >tests/suite.cases
  pack tests
  for words in 'float and not large' 'half or large' 'float and 1' 'not (float and large)' 'not ,x'; do
    runs_as_listed -k "$words"
  done
  runs_as_listed -k float --deselect suite::Gemm.n3/Float
  runs_as_listed --shard 1/2
done

# No pattern reaches a case that main() keeps out of the list.
for framework in gtest old-gtest catch2-v2 catch2-v3; do
  echo "$framework, with a filter in main()"
  scripted $framework tests/suite @default-filter 'Gemm.n1Hidden/Float pass' 'Gemm.n2Hidden/fLOAT pass'
  names >>tests/suite.cases
  pack tests
  runs_as_listed -k float
  same "$(grep -c Hidden listed || true)" 0
done

# doctest adds kpack's filter to that of main(), so it runs all that main() selects.
scripted doctest tests/suite @default-filter 'Hidden.n1/Float fail'
names >>tests/suite.cases
pack tests
exits 0 ./gpu-tests --list -k float
: >"$TRACE"
passes "$(wc -l <"$out")" -k float
exits 1 grep Hidden "$TRACE"
