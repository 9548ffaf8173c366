version: "2"

linters:
  enable: [copyloopvar, depguard, errorlint, nolintlint, revive, unconvert, wastedassign]
  settings:
    depguard:
      # Each package may import its own subpackages and those of ours that it lists, all of which come before it.
      rules:
        diag:
          <<: &ordered {list-mode: lax, deny: [{pkg: github.com/cldbg/cldbg, desc: is out of order}]}
          files: ["${config-path}/diag/**", "!$test"]
          allow: [&diag github.com/cldbg/cldbg/diag]
        clc:
          <<: *ordered
          files: ["${config-path}/clc/**", "!$test"]
          allow: [*diag, &clc github.com/cldbg/cldbg/clc]
        launch:
          <<: *ordered
          files: ["${config-path}/launch/**", "!$test"]
          allow: [&files github.com/cldbg/cldbg/internal/files, &shell github.com/cldbg/cldbg/internal/shell, *diag, *clc, &launch github.com/cldbg/cldbg/launch]
        compare:
          <<: *ordered
          files: ["${config-path}/compare/**", "!$test"]
          allow: [*diag, *clc, *launch, &compare github.com/cldbg/cldbg/compare]
        history:
          <<: *ordered
          files: ["${config-path}/history/**", "!$test"]
          allow: [*files, *shell, *diag, *clc, *launch, &history github.com/cldbg/cldbg/history]
        device:
          <<: *ordered
          files: ["${config-path}/device/**", "!$test"]
          allow: [&device github.com/cldbg/cldbg/device]
        record:
          <<: *ordered
          files: ["${config-path}/record/**", "!$test"]
          allow: [*diag, *clc, *launch, &record github.com/cldbg/cldbg/record]
        findings:
          <<: *ordered
          files: ["${config-path}/findings/**", "!$test"]
          allow: [*diag, *clc, *launch, *record, &findings github.com/cldbg/cldbg/findings]
        profile:
          <<: *ordered
          files: ["${config-path}/profile/**", "!$test"]
          allow: [*diag, *clc, *launch, *record, *findings, &profile github.com/cldbg/cldbg/profile]
        emit:
          <<: *ordered
          files: ["${config-path}/instrument/emit/**", "!$test"]
          allow: [*diag, *clc, &emit github.com/cldbg/cldbg/instrument/emit]
        lower:
          <<: *ordered
          files: ["${config-path}/instrument/lower/**", "!$test"]
          allow: [*diag, *clc, *launch, *device, *record, *emit, &lower github.com/cldbg/cldbg/instrument/lower]
        check:
          <<: *ordered
          files: ["${config-path}/instrument/check/**", "!$test"]
          allow: [*diag, *clc, *launch, *device, *record, *findings, *emit, *lower, &check github.com/cldbg/cldbg/instrument/check]
        recorder:
          <<: *ordered
          files: ["${config-path}/instrument/recorder/**", "!$test"]
          allow: [*diag, *clc, *launch, *device, *record, *emit, *lower, *check, *profile, &recorder github.com/cldbg/cldbg/instrument/recorder]
        instrument:
          <<: *ordered
          files: ["${config-path}/instrument/*.go", "!$test"]
          allow: [*diag, *clc, *launch, *device, *record, &instrument github.com/cldbg/cldbg/instrument]
        cl:
          <<: *ordered
          files: ["${config-path}/cl/**", "!$test"]
          allow: [*files, *shell, *device, &cl github.com/cldbg/cldbg/cl$]
        lint:
          <<: *ordered
          files: ["${config-path}/lint/**", "!$test"]
          allow: [*diag, *clc, &lint github.com/cldbg/cldbg/lint]
        pass:
          <<: *ordered
          files: ["${config-path}/pass/**", "!$test"]
          allow: [*diag, *clc, *launch, *compare, *device, *record, *findings, *instrument, *cl, *lint, *profile, &pass github.com/cldbg/cldbg/pass]
        replay:
          <<: *ordered
          files: ["${config-path}/replay/**", "!$test"]
          allow: [*diag, *clc, *launch, *record, &replay github.com/cldbg/cldbg/replay]
        session:
          <<: *ordered
          files: ["${config-path}/session/**", "!$test"]
          allow: [*files, *shell, *diag, *clc, *launch, *compare, *record, *cl, *pass, *replay, *profile, *history, &session github.com/cldbg/cldbg/session]
        command:
          <<: *ordered
          files: ["${config-path}/command/**", "!$test"]
          allow: [*files, *shell, *diag, *session, *profile, *history, &command github.com/cldbg/cldbg/command]
        tui:
          <<: *ordered
          files: ["${config-path}/tui/**", "!$test"]
          allow: [*diag, *clc, *launch, *compare, *history, *session, *command, *profile, &tui github.com/cldbg/cldbg/tui]
        dap:
          <<: *ordered
          files: ["${config-path}/dap/**", "!$test"]
          allow: [*diag, *clc, *launch, *cl, *pass, *session, *command, &dap github.com/cldbg/cldbg/dap]
        capture:
          <<: *ordered
          files: ["${config-path}/capture/**", "!$test"]
          allow: [*files, *shell, *diag, *clc, *launch, *cl, *history, &capture github.com/cldbg/cldbg/capture]
        audit:
          <<: *ordered
          files: ["${config-path}/audit/**", "!$test"]
          allow: [*diag, *clc, *launch, *history, *pass, github.com/cldbg/cldbg/audit]
        suppress:
          <<: *ordered
          files: ["${config-path}/suppress/**", "!$test"]
          allow: [*shell, *diag]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
