# For the shell tests. They run in a folder of their own, whose name has a space and an accent.
set -euo pipefail
tests=$(dirname "$(realpath "$0")")
root=$(dirname "$tests")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2; cat "$scratch/log" >&2' ERR
set -E
mkdir "$scratch/dé part"
cd "$scratch/dé part"
: >"$scratch/log"
export CLREACH_CACHE=$scratch/cache

# exits STATUS COMMAND...: what it prints is for says and never_says.
exits() {
	local expected=$1 status=0
	shift
	"$@" >"$scratch/log" 2>&1 || status=$?
	[[ $status == "$expected" || ($expected == failure && $status != 0) ]] && return
	echo "line ${BASH_LINENO[0]}: status $status, not $expected" >&2
	return 1
}

says() {
	grep -qF -- "$1" "$scratch/log" || { echo "line ${BASH_LINENO[0]}: no '$1'" >&2 && false; }
}

never_says() {
	! grep -qF -- "$1" "$scratch/log" || { echo "line ${BASH_LINENO[0]}: '$1'" >&2 && false; }
}

# valid SCHEMA FILE
valid() { /usr/bin/python3 -W ignore -m jsonschema -i "$2" "$root/reports/schemas/$1.schema.json"; }
