#!/bin/sh
# Installs an OpenCL driver on Debian or Ubuntu, and with --tests all that the tests need besides Go.
set -eu

packages="ocl-icd-libopencl1 pocl-opencl-icd"
if [ "${1:-}" = --tests ]; then
	# The peer, and the example hosts' compilers and libraries. None of them is a service.
	packages="$packages oclgrind clang python3-numpy gcc g++ ocl-icd-opencl-dev opencl-clhpp-headers
		python3-pyopencl default-jdk-headless libjna-java scala"
fi

missing=
for package in $packages; do
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
