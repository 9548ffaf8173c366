# The Debian package. packaging/build.sh sets the variables and runs nFPM in the folder that it staged.
name: cldbg
arch: ${GOARCH}
version: ${VERSION}
section: devel
maintainer: The cldbg authors
description: |
  Debugger and checker for OpenCL C kernels
  Steps through a kernel forwards and backwards on a real device, with GDB's
  commands, and finds bad accesses, races and failed asserts in every work-item.
depends:
  - libc6
  - ocl-icd-libopencl1 | libopencl1
recommends:
  - pocl-opencl-icd | opencl-icd
  - gcc | c-compiler
contents:
  - {src: cldbg, dst: /usr/bin/cldbg}
  - {src: cldbg.1.gz, dst: /usr/share/man/man1/cldbg.1.gz}
  - {src: completions/cldbg.bash, dst: /usr/share/bash-completion/completions/cldbg}
  - {src: completions/cldbg.zsh, dst: /usr/share/zsh/vendor-completions/_cldbg}
  - {src: completions/cldbg.fish, dst: /usr/share/fish/vendor_completions.d/cldbg.fish}
  - {src: "*.md", dst: /usr/share/doc/cldbg/}
  - {src: NOTICES.txt, dst: /usr/share/doc/cldbg/NOTICES.txt}
  - {src: docs, dst: /usr/share/doc/cldbg/docs, type: tree}
  - {src: examples, dst: /usr/share/doc/cldbg/examples, type: tree}
