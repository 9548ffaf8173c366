#!/bin/sh
# Makes docs/tui.svg from a real run of cldbg.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

go build -o "$work/cldbg" ./cmd/cldbg
go run ./tui/screenshot --width 140 --height 42 \
	--step 'Stopped:=>msum\r' \
	--step 'Work-items · sum=>wslot\r' \
	--step 'slot = =>' \
	-- "$work/cldbg" testdata/kernels/blur.cl >"$work/tui.svg"
mv "$work/tui.svg" docs/tui.svg
