# shellcheck shell=bash
# What quickstart and check need from the system. Needs are named by their Debian packages, but each is tested by
# looking for the thing itself, so that a JDK or an MPI installed in another way counts.

build_packages=(default-jdk-headless maven gcc libc6-dev pkg-config libucx-dev libpmix-dev openmpi-bin)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

has() { command -v "$1" >/dev/null; }

has_header() {
    [[ -e /usr/include/$1 ]] || gcc -E -include "$1" -x c /dev/null &>/dev/null
}

# Prints the home of a JDK of release 17 or later: the one in JAVA_HOME, the one on the PATH, or the system's.
find_jdk() {
    local javac home release
    javac=$(readlink -f "$(command -v javac)") || true
    for home in "${JAVA_HOME:-}" "${javac%/bin/javac}" /usr/lib/jvm/*; do
        [[ -x $home/bin/javac && -e $home/include/jni.h ]] || continue
        release=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release" 2>/dev/null) || continue
        if ((${release:-0} >= 17)); then
            echo "$home"
            return
        fi
    done
    return 1
}

# Prints Open MPI's launcher. Plain mpirun may belong to another MPI.
find_mpirun() {
    command -v mpirun.openmpi || { [[ $(mpirun --version 2>&1) == *"Open MPI"* ]] && command -v mpirun; }
}

is_present() {
    case $1 in
        default-jdk-headless) find_jdk >/dev/null ;;
        maven) has mvn ;;
        libc6-dev) has_header stdio.h ;;
        libucx-dev) has_header ucp/api/ucp.h ;;
        libpmix-dev) pkg-config --exists pmix 2>/dev/null ;;
        openmpi-bin) find_mpirun >/dev/null ;;
        libopenmpi-dev) [[ -e $(mpi_include_directory)/mpi.h ]] ;;
        gcc-aarch64-linux-gnu) has aarch64-linux-gnu-gcc ;;
        libc6-dev-arm64-cross) [[ -e /usr/aarch64-linux-gnu/include/stdio.h ]] ;;
        qemu-user) has qemu-aarch64 ;;
        mpich) has mpiexec.hydra ;;
        iproute2) PATH=$PATH:/usr/sbin:/sbin has ip ;;
        *) has "$1" ;;
    esac
}

mpi_include_directory() {
    { mpicc.openmpi --showme:incdirs || mpicc --showme:incdirs; } 2>/dev/null | cut -d ' ' -f 1
}

list_missing() {
    local package
    for package; do
        is_present "$package" || echo "$package"
    done
}

# Ubuntu 22.04's default JDK is too old, and Debian 13 has no JDK 17.
jdk_package() {
    if [[ $(LC_ALL=C apt-cache policy openjdk-17-jdk-headless) == *"Candidate: "[0-9]* ]]; then
        echo openjdk-17-jdk-headless
    else
        echo default-jdk-headless
    fi
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
    if ! has apt-get; then
        say "those are Debian's names; install this system's equivalents (the JDK must be 17 or later) and run again"
        exit 1
    fi
    if ((EUID != 0)); then
        if ! has sudo; then
            say "there is no sudo here; as root, run: apt-get update && apt-get install $*"
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    say "installing them"
    if [[ -z ${lists_updated:-} ]]; then
        "${apt[@]}" update || say "some package lists could not be updated; trying with those at hand"
        lists_updated=1
    fi
    "${apt[@]}" install -y --no-install-recommends "${@/#default-jdk-headless/$(jdk_package)}"
}

# try_to_provide PACKAGE...: installs those that are missing, unless that takes a password or removes others, as a cross
# compiler removes gcc-multilib. The caller can do without them.
try_to_provide() {
    local missing
    mapfile -t missing < <(list_missing "$@")
    if ((${#missing[@]} > 0)); then
        say "missing optional packages: ${missing[*]}"
        if ! { has apt-get && { ((EUID == 0)) || sudo -n true 2>/dev/null; } && install_packages --no-remove "${missing[@]}"; }; then
            say "going on without them"
        fi
    fi
}

# require [PACKAGE]...: provides what the build needs and these besides, and exports JAVA_HOME.
require() {
    local missing jdk
    mapfile -t missing < <(list_missing "${build_packages[@]}" "$@")
    if ((${#missing[@]} > 0)); then
        say "missing packages: ${missing[*]}"
        install_packages "${missing[@]}"
        mapfile -t missing < <(list_missing "${missing[@]}")
    fi
    if ((${#missing[@]} > 0)); then
        say "still missing, or too old, after installing: ${missing[*]}"
        exit 1
    fi
    jdk=$(find_jdk)
    if [[ ${JAVA_HOME:-$jdk} != "$jdk" ]]; then
        say "JAVA_HOME ($JAVA_HOME) is not a JDK of release 17 or later; using $jdk"
    fi
    export JAVA_HOME=$jdk
}
