#!/usr/bin/env bash
# Run the tests on a real Windows Python under Wine, from a path with an accent in it, and with a
# virtual microphone for the live ones. Arguments go to pytest. The set-up is kept in
# .wine/, or in LIVECLF_WINE if that is set; delete it to start afresh.
set -euo pipefail
cd "$(dirname "$0")/.."

for program in wine pulseaudio micromamba uv git ld; do
  if ! command -v "$program" >/dev/null; then
    echo "$program is missing. This needs Debian's wine, wine64, pulseaudio, binutils and git," \
      "and micromamba and uv on the PATH." >&2
    exit 2
  fi
done

version=$(cat .python-version)
setup=$(realpath -m "${LIVECLF_WINE:-.wine}/$version")
home="$setup/Zoë"
export LC_ALL=C.UTF-8 WINEPREFIX="$setup/prefix" WINEDEBUG=-all
# No .NET or browser is needed. NumPy needs Microsoft's own C library, which conda brings.
export WINEDLLOVERRIDES='mscoree=;mshtml=;ucrtbase=n,b'
unset PYTHONPATH PYTHONDONTWRITEBYTECODE  # else each process that a test starts compiles every library

if [ ! -e "$setup/ready" ]; then
  mkdir -p "$home"
  micromamba create --quiet --yes --prefix "$home/python" --platform win-64 \
    --override-channels --channel conda-forge "python=$version"
  wineboot --init
  wine winecfg -v win10
  # Python would ask WMI for the system's version, which crashes Wine 8. It can do without.
  rm "$home/python/DLLs/_wmi.pyd"
  # Wine 8 has CopyFile2 in name only. Without it, Python copies files itself.
  echo 'import _winapi; vars(_winapi).pop("CopyFile2", None)' >"$home/python/Lib/site-packages/wine.pth"
  # Libraries written in Rust take random bytes from this DLL, which Wine 8 lacks.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$setup/random.def"
  ld -m i386pep --dll --entry 0 -o "$home/python/bcryptprimitives.dll" "$setup/random.def"
  touch "$setup/ready"
fi

uv pip install --quiet --target "$home/python/Lib/site-packages" \
  --python-platform x86_64-pc-windows-msvc --python-version "$version" \
  --reinstall-package liveclf '.[dev]'

rm -rf "$home/checkout"
mkdir -p "$home/checkout" "$home/temp"
git ls-files -z --cached --others --exclude-standard |
  tar --create --null --ignore-failed-read --files-from - | tar --extract --directory "$home/checkout"

# What Wine plays on this server's only output comes back on its only input.
sound=$(mktemp -d)
HOME=$sound XDG_RUNTIME_DIR=$sound pulseaudio -n --exit-idle-time=-1 --disable-shm \
  --use-pid-file=no --load='module-null-sink sink_name=mic rate=48000 channels=1 norewinds=1' \
  --load="module-native-protocol-unix socket=$sound/socket auth-anonymous=1" 2>"$sound/log" &
server=$!
trap 'kill "$server"; wait "$server" || true; rm -rf "$sound"' EXIT
until [ -S "$sound/socket" ]; do
  kill -0 "$server" || { cat "$sound/log" >&2; exit 1; }
  sleep 0.1
done
export PULSE_SERVER="unix:$sound/socket" LIVECLF_TEST_LOOPBACK=1

WINEPATH=$(winepath --windows "$home/python/Library/bin")
PYTEST_DEBUG_TEMPROOT=$(winepath --windows "$home/temp")
export WINEPATH PYTEST_DEBUG_TEMPROOT
cd "$home/checkout"

# A Visual C++ runtime that is really missing must be named. No test can hide it from a process
# that it starts, because Wine takes its overrides only from this shell.
said=$(WINEDLLOVERRIDES+=';msvcp140=d' wine "$home/python/python.exe" -m liveclf demo </dev/null 2>&1 || true)
if [[ $said != *"Visual C++ runtime is missing"* ]]; then
  echo "Without the Visual C++ runtime, liveclf said: $said" >&2
  exit 1
fi

# Through pipes, since Python under Wine cannot start with a file as a standard stream.
wine "$home/python/python.exe" -m pytest "$@" </dev/null 2>&1 | cat
