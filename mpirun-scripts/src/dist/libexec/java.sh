# shellcheck shell=sh
# Shared by the commands in bin/, which set rondo_home to the distribution's directory first.
: "${rondo_home:?}"

fail() {
    printf '%s: %s\n' "${0##*/}" "$1" >&2
    exit 1
}

# find_tool NAME: sets tool to that program of the JDK in JAVA_HOME, or else on the PATH.
find_tool() {
    if [ -n "${JAVA_HOME:-}" ]; then
        tool=$JAVA_HOME/bin/$1
        [ -x "$tool" ] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/$1"
    else
        tool=$1
        command -v "$tool" >/dev/null || fail "no $1 on the PATH; install Java 17 or later, or set JAVA_HOME"
    fi
}

# exec_java [OPTION]... CLASS [ARGUMENT]...: becomes the JVM, so that a launcher's signals and binding reach it directly.
exec_java() {
    find_tool java
    # A rank often has one core, which concurrent collector threads would take from it; this one also starts fastest.
    collector=-XX:+UseSerialGC
    case "${RONDO_JAVA_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-} " in
        *-XX:+Use*GC\ *) collector= ;; # the JVM refuses to start with two
    esac
    # Otherwise JCuda unpacks its libraries into /tmp on first use, and a rank that loads one half written crashes.
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$rondo_home/lib"
    # Without a driver they do not load from there, and JCuda must not find its jar to try again.
    class_path=
    for jar in "$rondo_home"/lib/*.jar; do
        case ${jar##*/} in
            jcuda-natives.jar) [ -e /dev/nvidiactl ] || continue ;;
            mpi.jar | mpj.jar | starter.jar) continue ;; # MPJ Express's package mpi
        esac
        class_path=${class_path:+$class_path:}$jar
    done
    set -f
    # shellcheck disable=SC2086 # the options are a list of words
    exec "$tool" $collector --enable-native-access=ALL-UNNAMED "-Drondo.home=$rondo_home" ${RONDO_JAVA_OPTIONS:-} \
        -cp "$class_path" "$@"
}
