# What the check scripts share: where things are kept, and the Ollama server.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/quorum
# Optional test data that is kept outside the repository.
shared=${LIVE_SHARED:-$(dirname "$root")/shared}

fail() {
    echo "error: $1" >&2
    exit 1
}

# Serves the models under the folder $1 on a free loopback port, and sets ollama_url.
start_ollama() {
    local port
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    ollama_url=http://127.0.0.1:$port
    env -i HOME="$1" OLLAMA_HOST="$ollama_url" OLLAMA_MODELS="$1/models" OLLAMA_NO_CLOUD=1 \
        "$cache/bin/ollama" serve >"$1/server.log" 2>&1 &
    ollama_pid=$!
    curl --silent --fail --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused \
        --output /dev/null "$ollama_url/api/version" || {
        stop_ollama
        fail "Ollama did not start; see $1/server.log"
    }
}

stop_ollama() {
    kill "$ollama_pid" 2>/dev/null || true
    wait "$ollama_pid" || true
}
