#!/bin/sh
# Downloads the outside suites from Debian 12 and unpacks them into a folder.
# Runs on Debian 12. Needs xz and tclsh, and no privileges.
set -eu

dir=${1:?usage: fetch.sh FOLDER}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Package lists of its own, so that the system needs no deb-src entry.
mkdir -p lists/partial
# shellcheck disable=SC2016 # apt-get expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' 'Origin: Debian' | head -n 1)
: "${mirror:?apt knows no Debian 12 mirror; run this on Debian 12, after apt-get update}"
printf '%s %s bookworm main\n' deb "$mirror" deb-src "$mirror" >sources.list
get() {
	apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)" "$@"
}
get update
get download darktable gdb-source hashcat-data piglit
get source --download-only oclgrind

# unpack NAME COMPONENTS PATTERN… extracts from standard input into $dir/NAME.
unpack() {
	target=$dir/$1 components=$2
	shift 2
	mkdir -p "$target"
	tar -x -C "$target" --no-same-owner --strip-components="$components" --wildcards "$@"
}
dpkg-deb --fsys-tarfile darktable_*.deb | unpack darktable 5 '*/darktable/kernels/*'
dpkg-deb --fsys-tarfile hashcat-data_*.deb | unpack hashcat 5 '*/hashcat/OpenCL/*'
dpkg-deb --fsys-tarfile piglit_*.deb | unpack piglit 5 '*/tests/cl/program/execute/*' '*/generated_tests/cl/*'
dpkg-deb --fsys-tarfile gdb-source_*.deb | tar -xO --wildcards '*/gdb.tar.xz' | unpack gdb 4 -J '*/gdb.opencl/*'
unpack oclgrind 3 -f oclgrind_*.orig.tar.* '*/tests/kernels/*'

for script in "$dir"/gdb/*.exp; do
	tclsh "$here/gdb_tests.tcl" "$script" >"${script%.exp}.tsv"
done
echo "The suites are in $dir."
