#!/bin/sh
# The launcher for programs written for MPJ Express; mpjrun.sh -help lists its options.
self=$(readlink -f -- "$0")
rondo_home=${self%/bin/*}
# shellcheck source=mpirun-scripts/src/dist/libexec/java.sh
. "$rondo_home/libexec/java.sh"

find_tool java
exec "$tool" -XX:TieredStopAtLevel=1 -jar "$rondo_home/lib/starter.jar" "$@"
