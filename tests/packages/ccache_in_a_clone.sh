#!/usr/bin/env bash
# ccache for a clone of the checkout, so that it finds the checkout's objects. It knows those by
# paths relative to the checkout, the environment's included, so the clone needs the same ones.
# The first argument is base_dir=CLONE, from cmake/toolchain.cmake.
clone=${1#base_dir=}
ln -sT "$PIXI_PROJECT_ROOT/.pixi" "$clone/.pixi" 2>/dev/null
arguments=("${@:3}")
exec ccache "$1" "$2" "${arguments[@]//$PIXI_PROJECT_ROOT\/.pixi/$clone/.pixi}"
