name: Compile and test
description: Compiles dist/TARGET/istok, and runs the end-to-end tests on it

inputs:
  target:
    description: The target triple of the runner
    required: true

runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.10
    # The tests' sample projects run their checks with Node.js.
    - uses: actions/setup-node@v7
      with:
        node-version: 26
    - name: Compile the release binary
      shell: bash
      env:
        TARGET: ${{ inputs.target }}
      run: |
        deno install --frozen
        deno task compile --target "$TARGET"
    - name: Put Chromium on PATH
      shell: bash
      run: |
        deno run -A playwright-core install --with-deps --no-shell chromium
        browser=$(deno eval 'import { chromium } from "playwright-core"; console.log(chromium.executablePath())')
        mkdir "$RUNNER_TEMP/bin"
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$browser" > "$RUNNER_TEMP/bin/chromium"
        chmod +x "$RUNNER_TEMP/bin/chromium"
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    - name: Run the end-to-end tests on the compiled binary
      shell: bash
      env:
        ISTOK_BIN: dist/${{ inputs.target }}/istok
      run: deno task test tests
