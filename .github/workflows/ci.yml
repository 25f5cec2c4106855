name: Test and package
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap libasound2-dev
          # Ubuntu otherwise denies Chromium and bubblewrap their namespaces.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          echo "CHROMIUM_PATH=$(command -v google-chrome)" >> "$GITHUB_ENV"
      - run: npm run setup
      - name: Fetch a browser for the exported suite
        if: runner.os != 'Linux'
        run: npx playwright install chromium

      - if: runner.os != 'Windows'
        run: npm test && npm run test:install
      # The test suites need the sandbox and POSIX signals. The sample takes in commands, git and the browser.
      - if: runner.os == 'Windows'
        run: npm run check && node scripts/relevo.mjs demo

      - run: npm run package
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: 'false'
      - uses: actions/upload-artifact@v4
        with:
          name: relevo-${{ matrix.os }}
          path: dist/relevo-*
