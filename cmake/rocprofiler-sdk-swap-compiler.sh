#!/bin/sh
# Usage: OLD NEW COMMAND...
# Runs the command with the compiler NEW in the place of OLD, which may come after a launcher.
old=$1 new=$2
shift 2
for word; do
  shift
  if [ "$word" = "$old" ]; then word=$new; fi
  set -- "$@" "$word"
done
exec "$@"
