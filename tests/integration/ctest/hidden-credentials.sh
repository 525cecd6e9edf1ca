#!/usr/bin/env bash
# A project's hidden credentials stay behind, unless git tracks them or --data names them.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/project.sh"

need_sandbox
echo 'add_test(NAME reads COMMAND ${PROJECT_SOURCE_DIR}/run WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})' | lists src
script src/run '# This reads the config, and needs no credentials.
echo ok | grep -q "ok.*"; . ./.env.test; grep -q password .fixtures/users'
for name in .env .env.test .netrc .kube/config .aws/credentials .vault-token .bash_history .private .clang-format .pgdata/base; do
  install -D -m 644 <(echo A=1) "src/$name"
done
install -D -m 644 <(echo 'oauth_token: 1') src/.config/gh/hosts.yml
install -D -m 644 <(echo password) src/.fixtures/users
chmod 600 src/.private
git -C src init -q
git -C src add .env.test
build
chmod 0 src/.pgdata src/.env
exits 0 sandbox --uid 1000 --gid 1000 kpack bundle --tests build --data src/.fixtures/users
same "$(inspect '[.files[] | select(.size).path | select(startswith("root/src/.")) | ltrimstr("root/src/")] | sort[]')" \
  '.clang-format .env.test .fixtures/users'
chmod 700 src/.pgdata
hide_project
passes 1
