#!/usr/bin/env bash
# A bad command line exits 4.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
touch file
refused 4 --tests
refused 4 --bogus --tests tests --bogus
refused 4 --level --tests tests --level 99
refused 4 NAME=VALUE --tests tests --env NAME
for place in ../up /etc/x a/../../b ../root/x ''; do
  refused 4 'not inside' --tests tests --data "file:$place"
done
exits 4 kpack
exits 4 kpack bundel
exits 0 kpack bundle --help
prints --host-lib
