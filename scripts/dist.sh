#!/bin/sh
# Builds the release archives and their checksums in dist/. Each holds a static binary, the
# completions, the man page and the docs. Arguments such as linux/amd64 select platforms.
set -eu
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
version=$(git describe --tags --always --dirty)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=0

common=$stage/common
mkdir -p "$common/completions" "$common/man" "$stage/dist"
go build -buildvcs=true -trimpath -o "$stage/refract" ./cmd/refract
"$stage/refract" completion bash >"$common/completions/refract.bash"
"$stage/refract" completion zsh >"$common/completions/_refract"
"$stage/refract" completion fish >"$common/completions/refract.fish"
"$stage/refract" completion powershell >"$common/completions/refract.ps1"
"$stage/refract" man >"$common/man/refract.1"
git ls-files LICENSE ':(glob)*.md' docs | tar -cf - -T - | tar -C "$common" -xf -

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=refract-$version-$os-$arch
	cp -R "$common" "$stage/$name"
	GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$stage/$name/" ./cmd/refract
	if [ "$os" = windows ]; then
		(cd "$stage" && zip -qr "dist/$name.zip" "$name")
	else
		tar -C "$stage" -czf "$stage/dist/$name.tar.gz" "$name"
	fi
done

(cd "$stage/dist" && shasum -a 256 refract-* >SHA256SUMS)
rm -rf dist
mv "$stage/dist" dist
cat dist/SHA256SUMS
