# git's credential helper in a session: `sh git_credential.sh get`. It prints a login with a placeholder.
#
# The user's real helpers run outside, where nothing is stored or erased for a session. The broker connects this
# script to the supervisor when it opens the name below, which is no file.

if [ "$1" = get ]; then
    { { LC_ALL=C command -p cat && printf '\0'; } >&3 && command -p cat <&3; } 3<>/dev/stopline-logins
fi
