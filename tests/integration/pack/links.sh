#!/usr/bin/env bash
# Links within the tests stay links. What a link to the outside leads to is packed.
source "$(dirname "$0")/../../support/lib.sh"

mkdir -p project/tests/real outside/folder
echo inside >project/tests/real/file
echo outside | tee outside/file >outside/folder/file
ln -s real/file project/tests/relative
ln -s "$PWD/project/tests/real" project/tests/absolute
ln -s ../../outside/file project/tests/far-file
ln -s "$PWD/outside/folder" project/tests/far-folder
ln -s .. project/tests/up
ln -s /dev/null project/tests/null
ln -s loop project/tests/loop
gtest project/tests/suite 'A.B pass'
ln -s suite project/tests/suite_test
script project/tests/links_test '
  test -L relative; test -L absolute; test -c null
  grep -q inside relative; grep -q inside absolute/file; grep -q inside up/tests/real/file
  grep -q outside far-file; grep -q outside far-folder/file'
ln -s project/tests shortcut
pack shortcut
mentions warning shortcut/loop link 'not there'
rm -r project outside
passes 2
