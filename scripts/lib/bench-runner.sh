# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that compares the runner with ctest and cargo-nextest, and shows how it grows.

keep_output() { "$@" >output 2>&1; }

# measure_run NAME TEXT COMMAND... measures the command, which must print TEXT to show that it ran the cases.
measure_run() {
  measure "$1" keep_output "${@:3}"
  grep -qE -- "$2" output || die "${*:3} did not print: $2"
}

say "Building workload R"
mkdir -p R/source
{
  echo '#include <gtest/gtest.h>'
  for group in {1..20}; do seq -f "TEST(Group$group, Case%g) {}" 100; done
} >R/source/empty_test.cpp
# cargo-nextest starts a process for each case, with the arguments of Rust's test harness.
cat >R/source/nextest_main.cpp <<'END'
#include <gtest/gtest.h>
int main(int argc, char** argv) {
  const std::set<std::string> words(argv + 1, argv + argc);
  const auto& all = *testing::UnitTest::GetInstance();
  if (words.count("--list")) {
    for (int i = 0; !words.count("--ignored") && i < all.total_test_suite_count(); ++i) {
      const auto& suite = *all.GetTestSuite(i);
      for (int j = 0; j < suite.total_test_count(); ++j)
        std::printf("%s.%s: test\n", suite.name(), suite.GetTestInfo(j)->name());
    }
    return 0;
  }
  testing::GTEST_FLAG(filter) = *words.rbegin();  // The name sorts after the flags.
  testing::InitGoogleTest();
  return RUN_ALL_TESTS() != 0 || all.successful_test_count() != 1;
}
END
cat >R/source/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(r CXX)
enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_library(cases OBJECT empty_test.cpp)
target_link_libraries(cases GTest::gtest)
add_executable(empty_test)
target_link_libraries(empty_test cases GTest::gtest_main)
gtest_discover_tests(empty_test)
add_executable(for_nextest nextest_main.cpp)
target_link_libraries(for_nextest cases)
END
cmake -S R/source -B R/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O1 >/dev/null
cmake --build R/build >/dev/null
mkdir -p R/nextest/target
mv R/build/for_nextest R/nextest/target
kpack bundle --tests R/build/empty_test -o R.bundle >/dev/null
kpack bundle --tests R/build -o R-tree.bundle >/dev/null
[[ $(R/build/empty_test | tail -n 1) == '[  PASSED  ] 2000 tests.' ]] || die "R did not run whole"
./R.bundle >/dev/null

nextest=$KPACK_DEV_CACHE/packages/cargo-nextest-0.9.132
if [[ ! -d $nextest ]] && command -v micromamba >/dev/null; then
  say "Installing cargo-nextest in $nextest"
  rm -rf "$nextest.partial"
  micromamba create -q -y --no-deps -p "$nextest.partial" -c conda-forge cargo-nextest=0.9.132 >/dev/null
  mv "$nextest.partial" "$nextest"
fi
[[ -d $nextest ]] || say "cargo-nextest is left out, since installing it needs micromamba"
# These two files stand for what Cargo would say of a package with that one test program.
package=$PWD/R/nextest
touch "$package/Cargo.toml"
cat >"$package/cargo.json" <<END
{"version": 1, "workspace_root": "$package", "target_directory": "$package/target", "workspace_members": ["r"],
 "packages": [{"name": "r", "version": "0.1.0", "id": "r", "dependencies": [], "features": {},
   "manifest_path": "$package/Cargo.toml",
   "targets": [{"kind": ["lib"], "crate_types": ["lib"], "name": "r", "src_path": "$package/lib.rs"}]}]}
END
cat >"$package/binaries.json" <<END
{"rust-build-meta": {"target-directory": "$package/target", "base-output-directories": [], "non-test-binaries": {}, "linked-paths": []},
 "rust-binaries": {"r": {"binary-id": "r", "binary-name": "r", "package-id": "r", "kind": "lib",
   "binary-path": "$package/target/for_nextest", "build-platform": "target"}}}
END

# No runner can start a process for each case in less time than xargs does.
printf -- '--gtest_filter=%s\n' Group{1..20}.Case{1..100} >R/filters

say "Running R"
all_passed='^2000 passed, 0 failed, 0 skipped$'
for ((round = 0; round < rounds; round++)); do
  measure_run R-ctest '0 tests failed out of 2000$' ctest --test-dir R/build -j2
  measure_run R-tree "$all_passed" ./R-tree.bundle -j2
  [[ ! -d $nextest ]] || measure_run R-nextest '2000 tests run: 2000 passed' "$nextest/bin/cargo-nextest" nextest run -j2 \
    --color never --cargo-metadata "$package/cargo.json" --binaries-metadata "$package/binaries.json"
  measure_run R-xargs 'OK \] Group20.Case100 ' xargs -a R/filters -n 1 -P 2 R/build/empty_test
  measure_run R-batch "$all_passed" ./R-tree.bundle -j2 --batch
  for _ in 1 2 3 4 5; do
    measure_run R-kpack "$all_passed" ./R.bundle
    measure R-plain R/build/empty_test
    measure R-xml R/build/empty_test --gtest_output=xml:R.xml
  done
done

say "Growing the number of cases"
sizes=(10000 100000)
# pack_scripted FRAMEWORK NAME packs a program that has the cases on standard input.
pack_scripted() {
  install -D "$KPACK_BUILD/tests/fixtures/$1_scripted" "$2/suite"
  cat >"$2/suite.cases"
  kpack bundle --tests "$2" -o "$2.bundle" >/dev/null
}
declare -A in_shard
for size in "${sizes[@]}"; do
  seq -f 'Sizes/Gemm.MatchesTheReference/%g pass' "$size" | pack_scripted gtest "N$size"
  in_shard[$size]=$("./N$size.bundle" --list --shard 1/2 | wc -l)
  # The same with a crash in the middle, after which it is retried and the others run again.
  sed "$((size / 2))s/pass/crash-once/" "N$size/suite.cases" | pack_scripted gtest "N$size-crash"
done
ways=(': ' ':-j2 --batch' ':--shard 1/2' '-crash:--retries 1')
for ((round = 0; round < few_rounds; round++)); do
  for way in "${!ways[@]}"; do
    read -ra flags <<<"${ways[way]#*:}"
    for size in "${sizes[@]}"; do
      count=$size
      [[ ${ways[way]} != *--shard* ]] || count=${in_shard[$size]}
      measure_run "N$size-$way" "^$count passed, 0 failed" /usr/bin/time -f %M -a -o "times/N$size-$way-memory" \
        "./N$size${ways[way]%%:*}.bundle" --junit 'N{shard}.xml' --json 'N{shard}.json' "${flags[@]}"
    done
  done
done

say "Selecting with -k"
declare -A framework_titles=([gtest]=GoogleTest [catch2-v2]='Catch2 2' [catch2-v3]='Catch2 3' [doctest]=doctest)
frameworks=()
for framework in gtest catch2-v2 catch2-v3 doctest; do
  if [[ ! -e $KPACK_BUILD/tests/fixtures/${framework}_scripted ]]; then
    say "${framework_titles[$framework]} is left out, since the build did not find it"
    continue
  fi
  frameworks+=("$framework")
  # Two cases in five are selected, and no two of them are neighbours.
  for size in "${sizes[@]}"; do
    seq "$size" | awk '{ printf "Sizes/Gemm.MatchesTheReference/%d/%s%s pass\n", $1, $1 % 2 ? "Float" : "Half", $1 % 5 ? "" : "/Large" }' |
      pack_scripted "$framework" "K$size-$framework"
  done
done
for ((round = 0; round < few_rounds; round++)); do
  for framework in "${frameworks[@]}"; do
    for size in "${sizes[@]}"; do
      measure_run "K$size-$framework" "^$((size * 2 / 5)) passed, 0 failed" "./K$size-$framework.bundle" -k 'float and not large'
    done
  done
done

row 'R' R-kpack "\`ctest -j2\`" R-ctest
row "R as a CTest tree, \`-j2\`" R-tree "\`ctest -j2\`" R-ctest
row "R's 2,000 processes under \`xargs -P2\`, without kpack" R-xargs "\`ctest -j2\`" R-ctest
[[ ! -d $nextest ]] || row "R as a CTest tree, \`-j2\`" R-tree "\`cargo nextest run -j2\`" R-nextest
row "R as a CTest tree, \`-j2 --batch\`" R-batch "\`ctest -j2\`" R-ctest
row 'R' R-kpack 'the program, in place' R-plain
row 'R' R-kpack 'the program, in place, writing its XML report' R-xml
titles=('whole' "\`-j2 --batch\`" 'one shard of two' 'with a crash')
for way in "${!ways[@]}"; do
  row "100,000 cases, ${titles[way]}" "N100000-$way" '10,000 cases' "N10000-$way"
  remark "100,000 cases, ${titles[way]}, peak at $(peak "N100000-$way") MiB, and 10,000 at $(peak "N10000-$way") MiB."
done
for framework in "${frameworks[@]}"; do
  row "100,000 cases of ${framework_titles[$framework]}, \`-k\`" "K100000-$framework" '10,000 cases' "K10000-$framework"
done
