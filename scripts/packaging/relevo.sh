#!/bin/sh
# The `relevo` command of the packaged app. It passes the switches that Chromium reads before Relevo's code runs.
here=$(dirname "$(readlink -f "$0")")
flags="--log-level=3 $RELEVO_ELECTRON_FLAGS"

# An AppImage puts this first where the system gives Chromium no sandbox.
while [ "$1" = --no-sandbox ]; do flags="$flags $1"; shift; done
[ "$(id -u)" = 0 ] && flags="$flags --no-sandbox"
[ -e "$here/no-gl" ] && flags="$flags --disable-gpu"

unset ELECTRON_RUN_AS_NODE RELEVO_CRASHED
case $1 in
  @HEADLESS_WORDS@) ;;
  *)
    if [ "$(uname)" = Linux ] && [ -z "$DISPLAY$WAYLAND_DISPLAY" ]; then
      echo '@NO_DISPLAY@' >&2
      exit 2
    fi
    # shellcheck disable=SC2086
    exec "$here/@PROGRAM@" $flags -- "$@"
    ;;
esac

flags="$flags --disable-gpu"
[ "$(uname)" = Linux ] && flags="$flags --ozone-platform=headless"

# Every command starts once more after a crash, to name the step and to end the processes that were left. Only a build goes on.
restarts=1
[ "$1" = build ] && restarts=@BUILD_RESTARTS@
trap 'restarts=0; kill "$electron" 2>/dev/null' INT TERM HUP
exec 3<&0
while :; do
  # shellcheck disable=SC2086
  "$here/@PROGRAM@" $flags -- "$@" <&3 3<&- &
  electron=$!
  # A signal ends the wait, and not yet Electron.
  until wait "$electron" 2>/dev/null; status=$?; ! kill -0 "$electron" 2>/dev/null; do :; done
  [ "$status" -gt 128 ] || exit "$status"
  signal=$(kill -l "$status")
  case $signal in
    SEGV | ABRT | BUS | ILL | TRAP | FPE) echo "Relevo crashed: Electron ended with SIG$signal." >&2 ;;
    INT | TERM | HUP) exit "$status" ;;
    *) echo "Relevo was killed with SIG$signal." >&2; exit "$status" ;;
  esac
  [ "$restarts" -gt 0 ] || exit "$status"
  restarts=$((restarts - 1))
  export RELEVO_CRASHED=1
done
