# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that compares the runner with ctest, and shows how it grows.
say "Building workload R"
mkdir -p R/source
{
  echo '#include <gtest/gtest.h>'
  for group in {1..20}; do seq -f "TEST(Group$group, Case%g) {}" 100; done
} >R/source/empty_test.cpp
cat >R/source/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(r CXX)
enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(empty_test empty_test.cpp)
target_link_libraries(empty_test GTest::gtest_main)
gtest_discover_tests(empty_test)
END
cmake -S R/source -B R/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O1 >/dev/null
cmake --build R/build >/dev/null
kpack bundle --tests R/build/empty_test -o R.bundle >/dev/null
[[ $(./R.bundle | tail -n 1) == '2000 passed, 0 failed, 0 skipped' ]] || die "R did not run whole"
kpack bundle --tests R/build -o R-tree.bundle >/dev/null

say "Running R"
for ((round = 0; round < rounds; round++)); do
  measure R-ctest ctest --test-dir R/build -j2 --no-tests=error
  measure R-kpack ./R.bundle
  measure R-tree ./R-tree.bundle -j2
  measure R-batch ./R-tree.bundle -j2 --batch
  measure R-plain R/build/empty_test
done

say "Growing the number of cases"
sizes=(10000 100000)
for size in "${sizes[@]}"; do
  install -D "$KPACK_BUILD/tests/fixtures/gtest_scripted" "N$size/suite"
  seq -f 'Sizes/Gemm.MatchesTheReference/%g pass' "$size" >"N$size/suite.cases"
  kpack bundle --tests "N$size" -o "N$size.bundle" >/dev/null
  # The same with a crash in the middle, after which it is retried and the others run again.
  sed -i "$((size / 2))s/pass/crash-once/" "N$size/suite.cases"
  kpack bundle --tests "N$size" -o "N$size-crash.bundle" >/dev/null
done
ways=(': ' ':-j2 --batch' ':--shard 1/2' '-crash:--retries 1')
for ((round = 0; round < few_rounds; round++)); do
  for way in "${!ways[@]}"; do
    read -ra flags <<<"${ways[way]#*:}"
    for size in "${sizes[@]}"; do
      measure_memory "N$size-$way" "./N$size${ways[way]%%:*}.bundle" --junit 'N{shard}.xml' --json 'N{shard}.json' "${flags[@]}"
    done
  done
done

row 'R' R-kpack "\`ctest -j2\`" R-ctest
row "R as a CTest tree, \`-j2\`" R-tree "\`ctest -j2\`" R-ctest
row "R as a CTest tree, \`-j2 --batch\`" R-batch "\`ctest -j2\`" R-ctest
row 'R' R-kpack 'the program, in place' R-plain
titles=('whole' "\`-j2 --batch\`" 'one shard of two' 'with a crash')
for way in "${!ways[@]}"; do
  row "100,000 cases, ${titles[way]}" "N100000-$way" '10,000 cases' "N10000-$way"
  remark "100,000 cases, ${titles[way]}, peak at $(peak "N100000-$way") MiB, and 10,000 at $(peak "N10000-$way") MiB."
done
