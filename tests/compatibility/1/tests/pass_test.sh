#!/bin/sh
test "$GREETING" = hello && test -s data.txt
