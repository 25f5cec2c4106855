#!/bin/sh
# The `relevo` command of the packaged app. It passes the switches that Chromium reads before Relevo's code runs.
here=$(dirname "$(readlink -f "$0")")
flags="--log-level=3 $RELEVO_ELECTRON_FLAGS"

# An AppImage puts this first where the system gives Chromium no sandbox.
while [ "$1" = --no-sandbox ]; do flags="$flags $1"; shift; done
[ "$(id -u)" = 0 ] && flags="$flags --no-sandbox"
[ -e "$here/no-gl" ] && flags="$flags --disable-gpu"

case $1 in
  @HEADLESS_WORDS@)
    flags="$flags --disable-gpu"
    [ "$(uname)" = Linux ] && flags="$flags --ozone-platform=headless"
    ;;
  *)
    if [ "$(uname)" = Linux ] && [ -z "$DISPLAY$WAYLAND_DISPLAY" ]; then
      echo '@NO_DISPLAY@' >&2
      exit 2
    fi
    ;;
esac

unset ELECTRON_RUN_AS_NODE
# shellcheck disable=SC2086
exec "$here/@PROGRAM@" $flags -- "$@"
