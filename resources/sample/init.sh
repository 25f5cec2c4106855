#!/usr/bin/env bash
# The app is two static files, so either of these serves it.
export PORT="${PORT:-3000}"
echo "http://127.0.0.1:$PORT"
if command -v node >/dev/null; then exec node server.cjs; fi
exec python3 -m http.server "$PORT" --bind 127.0.0.1
