# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that shows what the redirector and the watcher add to each open.
say "Making workload O"
mkdir -p O/{source,data,tests}
seq 100000 | split -l 1 -a 6 -d - O/data/
echo 'TOKEN=1' >O/tests/.env # A left-out file, so that each path must be checked.
cat >O/source/open.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
// Opens and reads each file in the folder $FOLDER, and adds the microseconds to the file $TIMES.
int main(void) {
  struct timespec start, end;
  char path[4096];
  const char* folder = getenv("FOLDER");
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < 100000; ++i) {
    snprintf(path, sizeof path, "%s/%06d", folder, i);
    const int file = open(path, O_RDONLY);
    if (read(file, path, 16) < 1 || close(file) != 0) return 1;
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  fprintf(fopen(getenv("TIMES"), "a"), "%ld\n", (end.tv_sec - start.tv_sec) * 1000000 + (end.tv_nsec - start.tv_nsec) / 1000);
}
END
mv O/data O/tests/data
gcc -O2 O/source/open.c -o O/tests/open
gcc -O2 -static O/source/open.c -o O/tests/static
# A run's files are new, and the first read of a new file costs more. So the program runs once
# unmeasured, and the disk is left to settle.
cat >O/tests/open_test <<'END'
#!/bin/sh
set -e
TIMES=/dev/null FOLDER=data ./open
sync
for turn in 1 2 3; do
  TIMES=$NAME-absolute FOLDER=$PWD/data ./open
  TIMES=$NAME-relative FOLDER=data ./open
  (cd data && TIMES=$NAME-dots FOLDER=../data ../open)
  TIMES=$NAME-around FOLDER=../tests/data ./open
done
TIMES=$NAME-static FOLDER=$PWD/data ./static
END
chmod +x O/tests/open_test
kpack bundle --tests O/tests -o O.bundle >/dev/null

say "Running O"
for ((round = 0; round < few_rounds; round++)); do
  NAME=$scratch/times/O-packed ./O.bundle >/dev/null
  (cd O/tests && NAME=$scratch/times/O-plain ./open_test)
done
row 'O, by absolute paths' O-packed-absolute 'in place' O-plain-absolute
row 'O, by relative paths' O-packed-relative 'in place' O-plain-relative
row "O, through \`..\`" O-packed-dots 'in place' O-plain-dots
row 'O, out of the packed folder and back' O-packed-around 'in place' O-plain-around
row 'O, linked statically' O-packed-static 'in place' O-plain-static
rm -rf O O.bundle
