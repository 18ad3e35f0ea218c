version: 2
project_name: separate

before:
  hooks:
    - scripts/extras extras

builds:
  - main: ./cmd/separate
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]

archives:
  - name_template: 'separate-{{ .Version }}-{{ replace .Os "darwin" "macos" }}-{{ .Arch }}'
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    # The archives do not name whoever built them.
    builds_info: &owner { owner: root, group: root }
    files:
      - { src: "{LICENSE,README.md,CHANGELOG.md}", info: *owner }
      - { src: docs, info: *owner }
      - { src: examples/matrix/*.csv, info: *owner }
      - { src: "testdata/{README.md,*.wav,*.mid,stems/*,examples/*,song/*}", info: *owner }
      - { src: extras/NOTICES.txt, strip_parent: true, info: *owner }
      - { src: extras/completions/*, dst: completions, info: *owner }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The separate authors
    description: Split recordings into stems by non-negative matrix factorisation
    license: MIT
    section: sound
    recommends: [ffmpeg, xdg-utils]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/separate/copyright }
      - { src: extras/NOTICES.txt, dst: /usr/share/doc/separate/NOTICES.txt }
      - { src: "{README.md,CHANGELOG.md}", dst: /usr/share/doc/separate/ }
      - { src: docs, dst: /usr/share/doc/separate/docs }
      - { src: examples/matrix/*.csv, dst: /usr/share/separate/examples/matrix/ }
      - { src: "testdata/{README.md,*.wav,*.mid,stems/*,examples/*,song/*}", dst: /usr/share/separate/testdata }
      - { src: extras/completions/separate.bash, dst: /usr/share/bash-completion/completions/separate }
      - { src: extras/completions/_separate, dst: /usr/share/zsh/vendor-completions/_separate }
      - { src: extras/completions/separate.fish, dst: /usr/share/fish/vendor_completions.d/separate.fish }
      - { src: scripts/separate.desktop, dst: /usr/share/applications/separate.desktop }

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  draft: true
