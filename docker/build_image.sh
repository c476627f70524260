#!/usr/bin/env bash
# build_image.sh cpu|cuda: builds that image with buildah, which needs no Docker engine, and runs
# check_image.py in it as the image's own user. BASE names another base image, and BUILD_ARGUMENTS
# adds options to `buildah build`.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$1
version=$(sed -n 's/^__version__ = "\(.*\)"/\1/p' service/orthoserve/__init__.py)
image=orthoserve:$version-$target

# shellcheck disable=SC2086
buildah build --format docker --file docker/Dockerfile --target "$target" --tag "$image" \
  ${BASE:+--build-arg BASE="$BASE"} ${BUILD_ARGUMENTS:-} .
container=$(buildah from --pull=false "$image")
trap 'buildah rm "$container" >/dev/null' EXIT
buildah run "$container" -- python - <docker/check_image.py
