#!/usr/bin/env bash
# A run starts from the tree of the run before, and makes again only what was changed.
source "$(dirname "$0")/../../support/lib.sh"

need_spare_trees
mkdir -p tests/data/deep mine
for name in one two deep/three; do echo "$name" >"tests/data/$name"; done
ln -s one tests/data/link
gcc -c -x c /dev/null -o tests/data/left-out.o
touch mine/one mine/work
# The test describes its tree, and then does what it is told.
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test 'cd data
  { find . -type d -printf "%p %m\n" -o -printf "%p %y %m %s %n %l\n" | sort
    find . -type f -printf "%T@\n" | sort
    find . -type d \( -mmin +60 -o -newer "$OUT/tree" \); lsattr -d deep 2>&1 | cut -d " " -f 1
    cat one two deep/three; getfacl -R . | sort; } >"$OUT/tree"
  stat -c "%i %z" two >"$OUT/two"
  eval "${DO:-}"'
pack tests
export OUT=$PWD/out MINE=$PWD/mine
mkdir out
spares() { find "$KPACK_CACHE_DIR/v1/spares" -mindepth 1 -maxdepth 1 | wc -l; }

need getfacl lsattr
passes 1
clean=$(cat out/tree) two=$(cat out/two)
same "$(spares)" 1
# shellcheck disable=SC2016 # The test's shell expands them.
for DO in true 'touch -r one time; echo ONE >one; touch -r time one' 'chmod 600 one' 'ln one "$OUT/other-name"' \
  'rm one' 'mv one other; mkdir one' 'ln -sf two link' 'rm -f left-out.o' 'touch -c left-out.o' 'touch made deep/made' \
  'mv deep/three one' 'chmod 0 deep' 'chmod g+s deep' 'setfacl -d -m o::- deep' 'rm -r deep; ln -s "$MINE" deep' \
  'mv deep old; mkdir deep; mv old/three deep' 'mkfifo pipe; rm one; mkfifo one' 'touch "$KPACK_OUTPUT_DIR/made"' \
  'touch -d tomorrow deep' 'touch -d 2001-01-01 deep' 'chattr +d deep' 'cd "$KPACK_ROOT/.."; rm seals; mkdir seals; touch seals/made'; do
  DO=$DO ./gpu-tests >/dev/null || true
  silent find "$KPACK_CACHE_DIR/v1/spares" -name made
  # shellcheck disable=SC2016 # The test's shell expands it.
  DO='test -z "$(ls -A "$KPACK_OUTPUT_DIR")"' passes 1
  same "$(cat out/tree)" "$clean"
  same "$(cat out/two)" "$two"
done
unset DO
same "$(echo mine/*) $(spares)" 'mine/one mine/work 1'

# A bundle of the folder next door has a tree of its own.
script other/a_test true
pack other -o other.bundle
exits 0 ./other.bundle
passes 1
same "$(cat out/two) $(spares)" "$two 2"
for tree in "$KPACK_CACHE_DIR"/v1/spares/*; do [[ -d $tree/root/data ]] || rm -r "$tree"; done

# Cleaners of temporary folders remove files between runs.
rm "$KPACK_CACHE_DIR"/v1/spares/*/root/data/one
echo THREE >"$(echo "$KPACK_CACHE_DIR"/v1/spares/*/root/data/deep/three)"
passes 1
same "$(cat out/tree) $(cat out/two)" "$clean $two"
seq 1000 >"$(echo "$KPACK_CACHE_DIR"/v1/spares/*/seals)"
passes 1
same "$(cat out/tree)" "$clean"
passes 1
two=$(cat out/two)

# The next bundle keeps what has not changed.
rm tests/data/link
touch -r tests/data/one time && echo ONE >tests/data/one && touch -r time tests/data/one
touch tests/data/added
pack tests
passes 1
reused=$(cat out/tree)
same "$(cat out/two)" "$two"
passes 1 --no-cache
same "$reused" "$(cat out/tree)"

(umask 077 && passes 1 && reused=$(cat out/tree) && passes 1 --no-cache && same "$reused" "$(cat out/tree)")

KPACK_CACHE_SIZE=0 passes 1
same "$(spares)" 0
passes 1
exits 0 kpack cache list
prints 'spare tree'
exits 0 kpack cache clear
same "$(spares)" 0
