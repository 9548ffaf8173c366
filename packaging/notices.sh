#!/bin/sh
# Prints the licence notices of Go and of each module that cldbg links for $GOOS and $GOARCH.
# Fails if one has none.
set -eu
cd "$(dirname "$0")/.."

# notices NAME FOLDER
notices() {
	name=$1
	found=$(find -H "$2" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \) | sort)
	: "${found:?$name has no licence file}"
	printf '%s\n' "$found" | while IFS= read -r file; do
		printf '\n==== %s: %s ====\n\n' "$name" "${file##*/}"
		cat "$file"
	done
}

echo "cldbg contains the following software."
notices "Go $(go env GOVERSION)" "$(go env GOROOT)"
modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/cldbg)
printf '%s\n' "$modules" | sort -u | while read -r path version dir; do
	notices "$path $version" "$dir"
done
