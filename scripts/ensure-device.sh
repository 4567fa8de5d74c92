#!/bin/sh
# Usage: ensure-device.sh WEBCL
# Succeeds once `WEBCL info` finds a device that runs kernels. If it finds none, this installs the system's
# PoCL, and the linker that PoCL needs, where that takes no password. Otherwise it prints the command.
set -eu
webcl=$1

"$webcl" info >/dev/null 2>&1 && exit 0

has() { command -v "$1" >/dev/null 2>&1; }

if has apt-get; then
    install="apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y pocl-opencl-icd gcc libc6-dev"
elif has dnf; then
    install="dnf install -y pocl gcc"
elif has pacman; then
    install="pacman -S --needed --noconfirm pocl gcc"
elif has zypper; then
    install="zypper install -y pocl gcc"
else
    exec "$webcl" info
fi

if [ -n "${WEBCL_DEVICE:-}" ]; then
    exec "$webcl" info # The user has chosen a device, and another would not help.
elif [ "$(id -u)" = 0 ]; then
    sh -c "$install"
elif has sudo && sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    printf 'No OpenCL device works here. Run this, then try again:\n\n    sudo sh -c "%s"\n\n' "$install" >&2
    exit 1
fi
exec "$webcl" info
