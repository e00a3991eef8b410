# The programs that test/exports opens each exported format with.
apt_install chromium libdevel-nytprof-perl libxml2-utils
npm ci --prefix test/exports --ignore-scripts --loglevel error

if ! command -v go >/dev/null; then
  [ -x .cache/go/bin/go ] || micromamba create -q -y -p "$PWD/.cache/go" -c conda-forge go-nocgo
  export PATH="$PATH:$PWD/.cache/go/bin"
fi
# Go compiles pprof on first use, which is better done here than inside a test's time limit.
GOTOOLCHAIN=local GOPROXY=off go tool -n pprof >/dev/null
