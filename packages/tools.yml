# What `script/package all` builds with. It makes this environment itself, in build-cross.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llvm-tools
  - rattler-build
  - zig 0.15.*
