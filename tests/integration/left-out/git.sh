#!/usr/bin/env bash
# What git ignores comes only if it lies among the tests, or a test refers to it. Untracked credentials never do.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
add_subdirectory(tests)
END
mkdir -p src/{tests/golden,deploy,fixtures,downloads,notes,vendored}
echo 'add_test(NAME t COMMAND sh -c "cat ../named.log ../downloads/*; ./run" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})' >src/tests/CMakeLists.txt
for name in named.log other.log tests/golden/a.log downloads/set notes/diary vendored/local.txt; do echo text >"src/$name"; done
for name in deploy/server tests/stray fixtures/tracked; do printf -- '-----BEGIN RSA %s KEY-----\n' PRIVATE >"src/$name"; done
script src/tests/run '# Neither ../notes/ nor other.log is read.
echo notes https://example.invalid/notes/'
ln -s notes/diary src/latest
echo TOKEN=1 >src/credentials.json
printf '%s\n' '*.log' downloads notes >src/.gitignore
echo local.txt >src/vendored/.gitignore
git -C src init -q
git -C src/vendored init -q
git -C src add fixtures
build
pack src/tests
same "$(inspect '.left_out[] | select(.rule == "ignored").path')" 'root/src/notes/diary root/src/other.log root/src/vendored/local.txt'
same "$(inspect '.left_out[] | select(.rule == "credential").path')" 'root/src/credentials.json root/src/deploy/server root/src/tests/stray'
mentions src/credentials.json src/deploy/server src/tests/stray credential
mentions 'git ignores but a test refers to' src/named.log
same "$(inspect '.left_out[] | select(.path == "root/src/latest").rule')" link_to_omitted
passes 1

# The checkout may belong to another user, as in a container. Without git, nothing is guessed.
if ((EUID == 0)); then chown -R 1234 src; fi
GIT_DIR=elsewhere pack src/tests -o again
same "$(kpack inspect --json again | query '.left_out[] | select(.rule == "ignored").path')" 'root/src/notes/diary root/src/other.log root/src/vendored/local.txt'
echo broken >src/.git/HEAD
refused 1 'git cannot tell' --tests src/tests
