#!/usr/bin/env bash
# Builds dist: the core as WebAssembly, and the TypeScript.
set -euo pipefail
cd "$(dirname "$0")"
core=../../build-wasm
features='-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext'
emcmake cmake -S ../.. -B $core -G Ninja --log-level=WARNING -DFIREFLY_STUDIO=OFF -DFIREFLY_THREADS=OFF \
    -DCMAKE_C_FLAGS="$features" -DCMAKE_C_FLAGS_RELEASE='-Oz -flto -fno-vectorize -fno-slp-vectorize -DNDEBUG' >/dev/null 2>&1
cmake --build $core >/dev/null
rm -rf dist
npx tsc --emitDeclarationOnly
npx esbuild src/*.ts --minify --format=esm --outdir=dist --log-level=warning
# The package has no use for these calls, and is smaller without them.
calls=$(grep -oh 'fly_session_[a-z_]*(' ../../include/firefly/session{,_rig}.h | grep -v 'fit\|place\|spheres\|destroy\|layers\|panorama\|equal\|pin\|anchor' | sort -u | sed 's/^/_/; s/($//' | paste -sd,)
emcc -Oz -flto -msimd128 $core/src/core/libfirefly.a -o dist/firefly.wasm --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH \
    -sTOTAL_STACK=1MB -sMALLOC=emmalloc -sEXPORTED_FUNCTIONS="_malloc,_free,$calls"
wasm-opt --enable-{simd,bulk-memory,nontrapping-float-to-int,sign-ext} --low-memory-unused --zero-filled-memory \
    --flatten --rereloop -Oz -Oz dist/firefly.wasm -o dist/firefly.wasm
cp ../../LICENSE dist
page/build.sh
