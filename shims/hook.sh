# An engine's hook: `sh hook.sh FOLDER` passes stdin to the session's socket there, and prints the reply.
#
# It runs inside the sandbox around each tool call, so it starts as little as it can. A shell can't connect, so the
# broker does that when this socket is opened. `command -p` keeps out a cat that the session has put on PATH.

trap '' PIPE
ask() { { echo $$ && LC_ALL=C command -p cat && printf '\0'; } >&3; }
# An empty line says that the reply is long.
hear() { IFS= read -r reply && { [ -n "$reply" ] || reply=$(LC_ALL=C command -p cat); } && [ -n "$reply" ]; }
if { ask && hear <&3; } 3<>"$1/socket"; then
    printf %s "$reply"
else
    echo "stopline: refused, because Stopline could not judge this tool call" >&2
    exit 2
fi
