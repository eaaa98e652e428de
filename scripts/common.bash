# shellcheck shell=bash
# Sourced by the developers' scripts: finding the source tree, installing packages, building.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=${JOBS:-$(nproc)}

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# Prints the calling script's opening comment if the first argument asks for help.
help_if_asked() {
    case ${1-} in
    -h | --help)
        sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
        exit 0
        ;;
    esac
}

have_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints those of the packages that are not installed.
missing_packages() {
    local package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
            echo "$package"
    done
}

update_package_lists() {
    [ -z "${package_lists_updated-}" ] || return 0
    as_root apt-get update -qq || say "could not update the package lists; using the old ones"
    package_lists_updated=yes
}

# need_packages PACKAGE...: installs the missing ones; without apt, lists them and goes on.
need_packages() {
    if ! have_apt; then
        say "this needs what Debian calls: $*"
        return
    fi
    local missing
    mapfile -t missing < <(missing_packages "$@")
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing missing packages: ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# want_packages PACKAGE...: the same, but passes over those that this release does not offer.
want_packages() {
    if ! have_apt; then
        say "optional, in Debian's names: $*"
        return
    fi
    local package offered=()
    for package in $(missing_packages "$@"); do
        update_package_lists
        if apt-get install --simulate "$package" >/dev/null 2>&1; then
            offered+=("$package")
        else
            say "going on without $package, which this release does not offer"
        fi
    done
    need_packages "${offered[@]}"
}

# build NAME [CONFIGURE-ARGUMENT...]: builds in .build/NAME, and sets BUILD to that folder.
build() {
    BUILD=$TOP/.build/$1
    shift
    need_packages gcc libc6-dev make autoconf automake pkg-config libpcre2-dev libxxhash-dev \
        libyaml-dev libmd-dev libdeflate-dev libiberty-dev zlib1g-dev libbz2-dev liblzma-dev \
        libzstd-dev libcmocka-dev
    want_packages libelf-dev libdw-dev libzydis-dev
    if [ -e "$TOP/config.status" ]; then
        # Autoconf refuses to build elsewhere once the source folder is configured.
        [[ $BUILD == */default && $# == 0 ]] || {
            say "the source folder is configured; run 'make distclean' there first"
            return 1
        }
        BUILD=$TOP
    else
        configure "$@"
    fi
    say "building in ${BUILD#"$PWD"/}"
    make -s -C "$BUILD" -j"$JOBS" V=1
}

configure() {
    [ -x "$TOP/configure" ] || autoreconf -i "$TOP" 2>&1 | { grep -v ': installing ' || true; }
    mkdir -p "$BUILD"
    if [ ! -e "$BUILD/Makefile" ] || [ "$(cat "$BUILD/.arguments" 2>/dev/null)" != "$*" ]; then
        [ ! -e "$BUILD/Makefile" ] || make -s -C "$BUILD" clean >/dev/null
        (cd "$BUILD" && ../../configure -q "$@")
        printf '%s\n' "$*" >"$BUILD/.arguments"
    fi
}
