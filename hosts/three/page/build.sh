#!/usr/bin/env bash
# Builds the page, as static files, into build/web. ../build.sh runs it, once the WebAssembly is made.
set -euo pipefail
cd "$(dirname "$0")/.."
site=../../build/web
three=node_modules/three
rm -rf $site
mkdir -p $site/decoders
npx esbuild main=page/main.ts worker=src/worker.ts style=page/style.css --bundle --minify --format=esm --outdir=$site --log-level=warning
cp page/index.html dist/firefly.wasm $site
cp $three/examples/jsm/libs/{draco/gltf/draco_{decoder.wasm,wasm_wrapper.js},basis/basis_transcoder.{js,wasm}} $site/decoders
{
    cat ../../LICENSE
    printf '\nmain.js holds three.js, under the licence below, and the MIT-licensed decoder of meshoptimizer, by Arseny Kapoulkine.\n'
    printf 'decoders/ holds Draco, by Google, and Basis Universal, by Binomial: https://www.apache.org/licenses/LICENSE-2.0\n\n'
    cat $three/LICENSE
} >$site/LICENSE.txt
