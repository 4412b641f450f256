# shellcheck shell=bash
# The set-up that the scripts here share. It reports on standard error, and changes no directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { echo "conescope: $*" >&2; }
fail() { say "$@"; exit 1; }

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

# Prints $PYTHON, or else the first Python on the path that is new enough.
find_python() {
    local candidates=(python3 python3.{14,13,12,11} python) candidate
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for candidate in "${candidates[@]}"; do
        if is_new_enough "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    fail "Python 3.11 or newer is needed, and ${candidates[0]} is" \
        "$("${candidates[0]}" --version 2>/dev/null || echo "missing or too old")." \
        "Install a newer one, and name it if it is not on the path: PYTHON=/path/to/python3.12 $0"
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]; }

apt_install() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive) packages=() package
    command -v apt-get >/dev/null || fail "Install your system's equivalents of these Debian packages: $*"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "System packages are missing. As root, run: apt-get install $*"
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing system packages with apt-get: $*"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || say "Some package lists could not be updated."
    for package; do
        # Ubuntu 24.04 and Debian 13 renamed some libraries.
        [[ -z $(apt-cache search --names-only "^${package}t64$") ]] || package+=t64
        packages+=("$package")
    done
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${packages[@]}" >&2 ||
        fail "The packages could not be installed. As root, run: apt-get install ${packages[*]}"
}

# Installs whichever are missing of Qt's libraries and the Debian packages given.
install_system_packages() {
    local python=$1 needed=() package
    shift
    [[ $OSTYPE == linux* ]] || return 0
    read -ra needed <<<"$("$python" -I -S "$root/app/ui/system_libraries.py")"
    if command -v dpkg-query >/dev/null; then
        for package; do
            is_installed "$package" || is_installed "${package}t64" || needed+=("$package")
        done
    fi
    if [[ $python != "$venv"/* ]] && ! "$python" -c 'import ensurepip' 2>/dev/null; then
        needed+=("$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')")
    fi
    ((${#needed[@]} == 0)) || apt_install "${needed[@]}"
}

# A strict editable install is a tree of links, one a file, so it is stale once the files' names change.
fingerprint() {
    (
        cd "$root" || exit
        pwd -P
        cat pyproject.toml
        find . \( -name '.?*' -o -name __pycache__ -o -name '*.egg-info' -o -path ./build -o -path ./dist \
            -o -path ./tests -o -path ./benchmarks -o -path ./docs \) -prune \
            -o -type f \( -name '*.py' -o -path './assets/*' \) -print | LC_ALL=C sort
    ) | cksum
}

# set_up EXTRA [DEBIAN_PACKAGE...]: EXTRA is an extra of pyproject.toml, or "".
set_up() {
    local extra=$1 python=$venv/bin/python stamp=$venv/installed${1:+-$1} wanted
    shift
    # A virtual environment is tied to its place and its Python, and half of one has no pip.
    if ! grep -qsF "$venv/bin/python" "$venv/bin/pip" || ! is_new_enough "$python"; then
        python=$(find_python)
    fi
    install_system_packages "$python" "$@"
    if [[ $python != "$venv"/* ]]; then
        say "Creating $venv"
        "$python" -m venv --clear "$venv" >&2
    fi
    wanted=$(fingerprint)
    [[ -d $root/build && $(cat "$stamp" 2>/dev/null) == "$wanted" ]] && return
    say "Installing conescope${extra:+[$extra]} and the Python packages that pyproject.toml lists into $venv"
    rm -f "$venv"/installed*
    "$venv/bin/python" -m pip install --disable-pip-version-check --config-settings editable_mode=strict \
        --editable "$root${extra:+[$extra]}" | { grep -E '^(Collecting|Successfully installed)' || true; } >&2 ||
        fail "pip could not install conescope; its reason is above."
    echo "$wanted" | tee "$stamp" >"$venv/installed"
}
