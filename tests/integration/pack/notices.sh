#!/usr/bin/env bash
# Each bundle carries the licences of the libraries in its launcher, and kpack --notices shows those of kpack's
# libraries.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
pack tests
exits 0 ./gpu-tests --extract files
exits 0 cat files/licences/kpack-notices.txt
for text in 'MIT License' 'GNU LESSER GENERAL PUBLIC LICENSE' 'GCC RUNTIME LIBRARY EXCEPTION' 'Yann Collet' 'Tim Kientzle' 'Arseny Kapoulkine'; do
  prints "$text"
done
exits 0 kpack --notices
prints 'Yann Collet'
prints 'Jean-loup Gailly'
