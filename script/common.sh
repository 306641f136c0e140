# shellcheck shell=bash
# Sourced by the other scripts, which then run in the repository's root.
set -euo pipefail
if [ -n "${FIREFLY_DATA:-}" ]; then
    FIREFLY_DATA=$(realpath "$FIREFLY_DATA")
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# One build takes all of its libraries from the system or all from conda-forge, whose C++ runtime is another.
# An active environment counts only if it is like environment.yml's; any other is kept out of the way.
libraries=system
if [ -n "${CONDA_PREFIX:-}" ] && [ -d "$CONDA_PREFIX/include/embree4" ]; then
    libraries=$CONDA_PREFIX
    export PKG_CONFIG_LIBDIR=$CONDA_PREFIX/lib/pkgconfig:$CONDA_PREFIX/share/pkgconfig
elif [ -n "${CONDA_PREFIX:-}" ]; then
    PATH=${PATH//"$CONDA_PREFIX/bin:"/}
fi

# Installs the Debian or Ubuntu packages that are missing, or lists them and stops.
need() {
    [ "$libraries" = system ] || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
        echo "These Debian packages, or their equivalents, are needed: ${missing[*]}" >&2
        echo "With them installed: cmake -B build && cmake --build build" >&2
        echo "Or, without root: micromamba create -f environment.yml && micromamba run -n firefly $0" >&2
        exit 1
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_studio() {
    need gcc g++ cmake ninja-build pkg-config libglib2.0-dev libjansson-dev zlib1g-dev libvips-dev libspng-dev libturbojpeg0-dev libembree-dev \
        libassimp-dev libminizip-dev libdraco-dev libmeshoptimizer-dev gemmi-dev tao-pegtl-dev libdlib-dev libbz2-dev \
        libepoxy-dev libegl1 libgl1-mesa-dri libadwaita-1-dev adwaita-icon-theme ffmpeg dcm2niix "$@"
}

need_tests() {
    need_studio libcmocka-dev python3 python3-numpy python3-pil fonts-dejavu-core parallel \
        xvfb xauth openbox xdotool xclip "$@"
}

need_node() {
    command -v npm >/dev/null || need nodejs npm
    [ hosts/three/node_modules -nt hosts/three/package-lock.json ] || npm ci --prefix hosts/three --no-audit --no-fund --loglevel error
}

# conda_environment FOLDER FILE [MICROMAMBA OPTION...]: makes it from conda-forge, unless it was made from that file.
conda_environment() {
    ! cmp -s "$2" "$1/environment.yml" || return 0
    command -v micromamba >/dev/null || {
        echo "micromamba is needed." >&2
        exit 1
    }
    micromamba create --yes --prefix "$(realpath -m "$1")" --file "$2" "${@:3}" >/dev/null
    cp "$2" "$1/environment.yml"
}

# build FOLDER [CMAKE OPTION...]
build() {
    local options=()
    if [ "$libraries" != system ]; then
        options=(-DCMAKE_PREFIX_PATH="$libraries" -DCMAKE_IGNORE_PREFIX_PATH='/;/usr;/usr/local')
    fi
    [ "$(cat "$1/libraries" 2>/dev/null || echo system)" = "$libraries" ] || options+=(--fresh)
    cmake -S . -B "$1" -G Ninja --log-level=WARNING "${options[@]}" "${@:2}"
    echo "$libraries" >"$1/libraries"
    cmake --build "$1" --parallel "$(nproc)"
}
