#!/bin/sh
# A fake of terraform and pulumi that keeps one state in the file "remote".
# FAKE_FAULT is "N WHEN WHAT": at its Nth call, before or after the work, it fails, or kills or signals its caller.
[ "$1" = version ] && echo v3.125.0 && exit
echo "$1 $2" >>calls
fault() {
  case "$FAKE_FAULT" in
  "$(($(wc -l <calls))) $1 fail") echo 'Error: connection reset by peer' >&2 && exit 1 ;;
  "$(($(wc -l <calls))) $1 kill") kill -KILL "$PPID" && exit 1 ;;
  "$(($(wc -l <calls))) $1 SIG"*) kill -s "${FAKE_FAULT##*SIG}" "$PPID" ;;
  esac
}

fault before
case "$1 $2" in
'state pull' | 'stack export') cat remote ;;
'state push' | 'stack import') cat >pushed && mv pushed remote ;;
'whoami --json') echo '{"url": "file://."}' ;;
*) echo "Error: the fake has no command $1 $2" >&2 && exit 1 ;;
esac
fault after
