# Links the programs that only the tests run into .tools/test-bin. Sourced by scripts/setup.

TEST_BIN=$TOOLS/test-bin

# link_program NAME CANDIDATE...: links the first candidate, a name on PATH or a path, that is there.
link_program() {
  local name=$1 candidate found
  shift
  for candidate in "$@"; do
    found=$(type -P "$candidate") && [ -x "$found" ] && ln -sf "$found" "$TEST_BIN/$name" && return
  done
  rm -f "$TEST_BIN/$name"
  return 1
}

link_chromium() {
  link_program chromium chromium chromium-browser google-chrome \
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'
}

# apt is refreshed only when it fails with the lists that it has, or has none.
with_apt() {
  has apt-get || return 1
  export DEBIAN_FRONTEND=noninteractive
  apt-get "$@" >"$TOOLS/setup.log" 2>&1 && return
  quietly apt-get update && quietly apt-get "$@"
}

install_chromium() {
  [ "$EUID" = 0 ] || return 1
  say "installing Debian's chromium"
  with_apt install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 chromium fonts-liberation
}

link_helm() { link_program helm "$TOOLS/helm/bin/helm" helm; }

install_helm() {
  local client
  client=$(conda_client) || return 1
  say 'getting kubernetes-helm from conda-forge'
  rm -rf "$TOOLS/helm"
  quietly run_unregistered "$client" create --yes --quiet --prefix "$TOOLS/helm" \
    --override-channels --channel conda-forge 'kubernetes-helm=4.2'
}

# lacks_program NAME: ends the set-up in CI, and otherwise says which tests are skipped.
lacks_program() {
  [ -z "${CI:-}" ] || fail "The tests need $1. Install it, and run this again."
  say "the tests that need $1 are skipped until you install it."
}

provide_chromium() {
  mkdir -p "$TEST_BIN"
  link_chromium || { install_chromium && link_chromium; } || lacks_program Chromium
}

provide_helm() {
  mkdir -p "$TEST_BIN"
  link_helm || { install_helm && link_helm; } || lacks_program Helm
}
