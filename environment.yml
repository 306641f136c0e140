# All that script/demo and script/test need, without root:
#
#     micromamba create -f environment.yml && micromamba run -n firefly script/demo
name: firefly
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.21
  - ninja
  - pkg-config
  # The studio
  - assimp
  - bzip2
  - dcm2niix
  - dlib-cpp
  - draco
  - embree >=4
  - epoxy
  - expat
  - ffmpeg
  - fonts-conda-forge
  - gemmi
  - glib
  - jansson
  - libegl-devel
  - libjpeg-turbo
  - libvips
  - mesa-llvmpipe
  - meshoptimizer
  - minizip
  - zlib
  # The viewer
  - adwaita-icon-theme
  - libadwaita
  # The tests
  - cmocka
  - numpy
  - parallel
  - pillow
  - python
