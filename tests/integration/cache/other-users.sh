#!/usr/bin/env bash
# A folder that another user owns or can write to is never used as the cache, and nothing is created in another user's
# home.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

((EUID == 0)) || skip 'only root can give a folder to another user'
need setfacl
program tests/a_test 'int main(void) { return system("cd $KPACK_OUTPUT_DIR; echo in $(pwd -P)") ? 1 : 77; }'
pack tests
mkdir tmp theirs group acl inner inner/v1
chown 1234 theirs inner/v1
chgrp 1234 group
chmod 770 group
setfacl -m u:1234:rwx acl
unset XDG_CACHE_HOME
export HOME=$PWD/theirs TMPDIR=$PWD/tmp
for folder in theirs group acl inner; do
  KPACK_CACHE_DIR=$folder exits 5 ./gpu-tests
  mentions KPACK_CACHE_DIR "$folder" 'not used'
  prints "in $PWD/tmp/kpack-0/"
  silent find theirs group acl inner/v1 -mindepth 1
done
KPACK_CACHE_DIR=theirs exits 5 ./gpu-tests --no-cache
prints "in $PWD/tmp/.kpack-once-"
KPACK_CACHE_DIR=inner exits 1 kpack cache clear
mentions inner 'another user'

# Links that look like the remains of a run lead a sweep nowhere.
mkdir mine && touch mine/{lock,work}
ln -s ../mine tmp/.kpack-once-planted
touch -h -d 2001-01-01 mine tmp/.kpack-once-planted
KPACK_CACHE_DIR='' exits 5 ./gpu-tests --no-cache
same "$(echo mine/*)" 'mine/lock mine/work'
