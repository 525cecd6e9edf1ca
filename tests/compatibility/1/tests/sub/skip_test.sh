#!/bin/sh
echo "no reason to run"
exit 77
