version: "2"

linters:
  enable: [copyloopvar, depguard, errorlint, nolintlint, revive, unconvert, wastedassign]
  settings:
    depguard:
      # A package imports only those above it in docs/architecture.md.
      rules:
        diag:
          files: ["${config-path}/diag/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
        clc:
          files: ["${config-path}/clc/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
        launch:
          files: ["${config-path}/launch/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/internal/files
            - github.com/cldbg/cldbg/internal/shell
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
        instrument:
          files: ["${config-path}/instrument/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/device
            - github.com/cldbg/cldbg/instrument
        cl:
          files: ["${config-path}/cl/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/internal/files
            - github.com/cldbg/cldbg/internal/shell
            - github.com/cldbg/cldbg/device
            - github.com/cldbg/cldbg/cl$
        lint:
          files: ["${config-path}/lint/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/lint
        pass:
          files: ["${config-path}/pass/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/device
            - github.com/cldbg/cldbg/instrument
            - github.com/cldbg/cldbg/cl$
            - github.com/cldbg/cldbg/pass
        replay:
          files: ["${config-path}/replay/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/device
            - github.com/cldbg/cldbg/instrument
            - github.com/cldbg/cldbg/cl$
            - github.com/cldbg/cldbg/pass
            - github.com/cldbg/cldbg/replay
        session:
          files: ["${config-path}/session/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/internal/files
            - github.com/cldbg/cldbg/internal/shell
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/device
            - github.com/cldbg/cldbg/instrument
            - github.com/cldbg/cldbg/cl$
            - github.com/cldbg/cldbg/pass
            - github.com/cldbg/cldbg/replay
            - github.com/cldbg/cldbg/session
        command:
          files: ["${config-path}/command/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/internal/files
            - github.com/cldbg/cldbg/internal/shell
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/session
            - github.com/cldbg/cldbg/command
        tui:
          files: ["${config-path}/tui/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/lint
            - github.com/cldbg/cldbg/session
            - github.com/cldbg/cldbg/command
            - github.com/cldbg/cldbg/tui
        dap:
          files: ["${config-path}/dap/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/cl$
            - github.com/cldbg/cldbg/pass
            - github.com/cldbg/cldbg/session
            - github.com/cldbg/cldbg/command
            - github.com/cldbg/cldbg/dap
        capture:
          files: ["${config-path}/capture/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]
          allow:
            - github.com/cldbg/cldbg/internal/files
            - github.com/cldbg/cldbg/internal/shell
            - github.com/cldbg/cldbg/diag
            - github.com/cldbg/cldbg/clc
            - github.com/cldbg/cldbg/launch
            - github.com/cldbg/cldbg/cl$
            - github.com/cldbg/cldbg/capture
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
