#!/bin/sh
echo "it went wrong"
exit 1
