#!/bin/sh
# On a bare Debian, in a folder with the .deb: what it depends on is enough, and removing it leaves no module behind.
set -eu
export DEBIAN_FRONTEND=noninteractive
apt-get install -qq --no-install-recommends --reinstall ./firefly_*.deb >/dev/null
firefly light --resolution 96,64 -o still.jpg -o lit.glb -o rig.json
firefly light --rig rig.json --resolution 96,64 --device gpu -o gl.png
firefly fly lit.glb --resolution 96,64 --frames 4 -o loop.mp4
python3 solve.py
python3 draw.py
apt-get remove -qq firefly >/dev/null
test ! -e /usr/lib/python3/dist-packages/firefly
