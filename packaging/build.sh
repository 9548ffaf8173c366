#!/bin/sh
# Builds an archive in dist/ for each OS/ARCH given, by default this machine's, and a .deb for Linux.
#   packaging/build.sh linux/amd64 linux/arm64 darwin/arm64 windows/amd64
set -eu
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0
[ $# -gt 0 ] || set -- "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"

# A build for this machine writes the manual page and the completions, and knows the version from git.
go build -buildvcs=true -o "$work/cldbg" ./cmd/cldbg
GOBIN=$work go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
version=$("$work/cldbg" --version)
version=${version#cldbg v}
mkdir -p dist

for target; do
	os=${target%/*} arch=${target#*/}
	name=cldbg_${version}_${os}_$arch
	stage=$work/$name
	mkdir -p "$stage/completions"
	GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags=-s -o "$stage/" ./cmd/cldbg
	"$work/cldbg" manual | gzip -9n >"$stage/cldbg.1.gz"
	for shell in bash zsh fish; do
		"$work/cldbg" completion $shell >"$stage/completions/cldbg.$shell"
	done
	cp -R docs "$stage/docs"
	cp -R testdata/kernels "$stage/examples"
	cp -R examples/hosts "$stage/examples/hosts"
	cp README.md CHANGELOG.md CONTRIBUTING.md "$stage"
	GOOS=$os GOARCH=$arch packaging/notices.sh >"$stage/NOTICES.txt"
	tar -C "$work" -czf "dist/$name.tar.gz" "$name"
	if [ "$os" = linux ]; then
		(cd "$stage" && GOARCH=$arch VERSION=$version "$work/nfpm" package -f "$root/packaging/nfpm.yaml" -p deb -t "$root/dist/")
	fi
done
