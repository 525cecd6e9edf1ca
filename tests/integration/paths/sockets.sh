#!/usr/bin/env bash
# A Unix socket works in the tests' folder and in KPACK_ROOT, however long the cache's path is.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test '#include <sys/socket.h>
  #include <sys/un.h>
  int fails(const char* folder, const char* name) {
    struct sockaddr_un address = {AF_UNIX};
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    return snprintf(address.sun_path, 108, "%s/%s", folder, name) >= 108 || bind(server, (void*)&address, sizeof address) ||
      listen(server, 1) || connect(socket(AF_UNIX, SOCK_STREAM, 0), (void*)&address, sizeof address) || unlink(address.sun_path);
  }
  int main(void) { return fails(getcwd(NULL, 0), "a") || fails(getenv("KPACK_ROOT"), "b") || fails(getenv("KPACK_OUTPUT_DIR"), "c"); }'
pack tests
KPACK_CACHE_DIR=$scratch/$(printf 'long%.0s' {1..40}) passes 1
