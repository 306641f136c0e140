# The command line, the viewer, the libraries and the Python package. `script/package conda` builds it.
package:
  name: firefly-lighting
  version: ${{ env.get("FIREFLY_VERSION") }}

source:
  path: ../..

build:
  python:
    version_independent: true # it calls the core through ctypes
  script:
    - cmake -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build
    - FIREFLY_CORE=$PWD/build "$PYTHON" -m pip install --no-deps --no-build-isolation .

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.21
    - ninja
    - pkg-config
  host:
    - assimp
    - bzip2
    - dlib-cpp
    - draco
    - embree >=4
    - epoxy
    - expat
    - gemmi
    - glib
    - gtk4
    - jansson
    - libadwaita
    - libegl-devel
    - libjpeg-turbo
    - libvips
    - libwebp-base
    - meshoptimizer
    - minizip
    - pip
    - python
    - zlib
  run:
    # These two do not add themselves, as the other libraries do.
    - ${{ pin_compatible("draco", upper_bound="x.x.x") }}
    - ${{ pin_compatible("meshoptimizer", upper_bound="x") }}
    - adwaita-icon-theme
    - dcm2niix
    - ffmpeg * gpl_* # MP4 needs its x264
    - fonts-conda-forge
    - mesa-llvmpipe
    - numpy
    - pillow
    - python >=3.10
  ignore_run_exports:
    from_package:
      - dlib-cpp # only a build step links it
      - python

tests:
  - script:
      - firefly light --resolution 64,64 -o light.png
      - python -c "import firefly; assert firefly.names('goal')"

about:
  summary: Places lights so that people can see shape
  license: MIT
  license_file: LICENSE
