#!/bin/sh
# Installs an OpenCL driver from conda-forge into the user's cache folder, and prints the value of
# OCL_ICD_VENDORS that selects it. Usage: scripts/driver.sh pocl=7.1, or intel-opencl-rt
set -eu

package=${1:?name a conda-forge package, such as pocl=7.1}
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cldbg-drivers/$(printf %s "$package" | tr = -)
if [ ! -d "$prefix/etc/OpenCL/vendors" ]; then
	command -v micromamba >/dev/null || { echo "$0 needs micromamba" >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
fi
echo "$prefix/etc/OpenCL/vendors"
