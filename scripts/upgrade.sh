#!/bin/sh
# Replaces the running adapters of a compose stack by hand-over, so that no document is lost.
# Run it where you run `docker compose`, with the same options, such as -f or --env-file.
# It is safe to interrupt and to run again. docs/deploying.md has the steps.
set -eu

service=${ADAPTER_SERVICE:-docling-lightrag-adapter}
health_seconds=${UPGRADE_HEALTH_SECONDS:-120}
# Longer than a conversion's deadline and the wait for an outage, at their defaults.
hand_over_seconds=${UPGRADE_HAND_OVER_SECONDS:-1800}

say() { printf 'upgrade: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
quietly() { "$@" >/dev/null 2>&1; }

case ${1:-} in -h | --help) sed -n '2,4s/^# //p' "$0"; exit ;; esac
case $health_seconds$hand_over_seconds in
    *[!0-9]*) fail "write UPGRADE_HEALTH_SECONDS and UPGRADE_HAND_OVER_SECONDS as whole numbers" ;;
esac

if [ -n "${ENGINE:-}" ]; then engine=$ENGINE
elif quietly command -v docker; then engine=docker
elif quietly command -v podman; then engine=podman
else fail "found neither docker nor podman"
fi
if [ -n "${COMPOSE:-}" ]; then compose=$COMPOSE
elif quietly "$engine" compose version; then compose="$engine compose"
elif quietly docker-compose version; then compose=docker-compose
else fail "found neither \`$engine compose\` nor \`docker-compose\`"
fi

field() { "$engine" inspect --type container --format "$2" "$1" 2>/dev/null; }
is_running() { [ "$(field "$1" '{{.State.Status}}')" = running ]; }
remove() {
    quietly "$engine" kill "$1" || true
    quietly "$engine" rm --force "$1" || true
}

# The service's containers, running or not. The trial is not among them.
containers() {
    label=label=com.docker.compose
    "$engine" ps --all --quiet --filter "$label.project=$project" \
        --filter "$label.service=$service" --filter "$label.oneoff=False"
}

becomes_healthy() {
    deadline=$(($(date +%s) + health_seconds))
    while [ "$(date +%s)" -lt "$deadline" ]; do
        case $(field "$1" '{{.State.Status}} {{.RestartCount}} {{.State.Health.Status}}') in
            'running 0 healthy') return 0 ;;
            'running 0 starting' | 'running 0 ') sleep 1 ;;
            *) break ;;
        esac
    done
    "$engine" logs --tail 20 "$1" >&2 || true
    return 1
}

# Removes a container that has no socket yet, and so no document. It is frozen while we look.
remove_if_starting() {
    trap '' HUP INT TERM
    quietly "$engine" kill --signal STOP "$1" || true
    case $("$engine" exec "$1" sh -c 'ls -l /proc/1/fd/ && echo seen' 2>/dev/null) in
        *socket:*) ;;
        *seen) remove "$1" ;;
    esac
    quietly "$engine" kill --signal CONT "$1" || true
    trap 'exit 130' HUP INT TERM
}

# Has a container hand over, and removes it after its exit. That may take $2 seconds.
retires() {
    # Podman 4 cannot change a restart policy, so there the adapter comes back after its exit.
    quietly "$engine" update --restart no "$1" || true
    restarts=$(field "$1" '{{.RestartCount}}') || return 0
    deadline=$(($(date +%s) + $2))
    while state=$(field "$1" '{{.State.Status}} {{.RestartCount}} {{.State.ExitCode}}'); do
        [ "$(date +%s)" -lt "$deadline" ] || return 1
        case $state in
            "running $restarts "*) ;;
            running*) remove_if_starting "$1" ;;
            *)
                [ "${state##* }" = 0 ] || bad_exit=${state##* }
                quietly "$engine" rm "$1" || true # refused if it is running again
                ;;
        esac
        # Sent again and again, because a process that is just starting does not get it.
        quietly "$engine" kill --signal QUIT "$1" || true
        sleep 0.3
    done
}

# Until the new adapter has proved itself, any exit leaves things as they were.
undo() {
    remove "$trial"
    # Otherwise the next `up` would replace the old adapter with the image that failed.
    { [ -n "$is_kept" ] && "$engine" tag "$kept_image" "$image_name" >&2; } ||
        say "the rollback failed: $image_name may be the image that did not pass. Undo your" \
            "change and run \`$compose build\` before the next \`$compose up\`"
    say "the old adapter is still serving"
}

running=$($compose "$@" ps --quiet "$service")
[ -n "$running" ] || fail "no adapter is running, so start it with: $compose up -d --build"
for container in $running; do
    project=$(field "$container" '{{index .Config.Labels "com.docker.compose.project"}}') ||
        fail "$engine does not see the containers of \`$compose\`: set ENGINE or DOCKER_HOST"
done
trial=$project-$service-trial

# An upgrade that was interrupted leaves more than one adapter. All of them count as old.
remove "$trial"
old=
for container in $(containers); do
    is_running "$container" || continue
    old="$old $container"
    image_name=$(field "$container" '{{.Config.Image}}') || true
done
[ -n "$old" ] || fail "the adapter keeps exiting and has nothing to hand over." \
    "Replace it with: $compose up -d --build"

# Compose has no command that prints a service's scale, so it is read from the whole configuration.
replicas=$($compose "$@" config | awk -v start="  $service:" '
    /^ ? ?[^ ]/ { is_ours = $0 == start }
    is_ours && /^(    scale|      replicas): / { print $2; exit }')
[ "${replicas:=1}" -gt 0 ] || fail "the service's scale is 0, so there is nothing to upgrade to"

# An ID would not do: with Docker's containerd image store, an image goes with its last tag.
kept_image=$(echo "$project-$service:before-upgrade" | tr '[:upper:]' '[:lower:]')
is_kept=yes
"$engine" tag "$image_name" "$kept_image" >&2 || is_kept=

trap undo EXIT
trap 'exit 130' HUP INT TERM

say "building the image"
$compose "$@" build "$service" || fail "the build failed"

# A container of the service gets documents as soon as it listens, healthy or not. One from `run`
# does not answer to the service's name, so a bad image or setting shows there at no cost.
say "trying the new adapter where LightRAG cannot find it"
$compose "$@" run --detach --no-deps --name "$trial" "$service" >/dev/null ||
    fail "the new adapter did not start"
becomes_healthy "$trial" || fail "the new adapter did not become healthy"
"$engine" exec "$trial" docling-lightrag-adapter doctor >&2 ||
    fail "the new adapter did not pass \`doctor\`"
remove "$trial"

say "starting the new adapter beside the old one"
count=$replicas
for container in $(containers); do
    # Only a stopped one is removed. Compose would start it again instead of a new one.
    quietly "$engine" rm "$container" || count=$((count + 1))
done
trap 'say "stopped half-way. No document is at risk; run this again to finish."' EXIT
is_up=yes
$compose "$@" up --detach --no-deps --no-build --no-recreate --scale "$service=$count" "$service" ||
    is_up=
new=
for container in $(containers); do
    case "$old " in *" $container "*) ;; *) new="$new $container" ;; esac
done
for container in $new; do
    { [ -n "$is_up" ] && becomes_healthy "$container"; } || is_up=
done
if [ -z "$is_up" ] || [ -z "$new" ]; then
    for container in $new; do
        retires "$container" "$health_seconds" || true # it may have taken documents
        remove "$container"
    done
    trap undo EXIT
    fail "the new adapter passed its trial, but did not become healthy as the service"
fi

say "the old adapter is finishing its documents"
bad_exit=
for container in $old; do
    retires "$container" "$hand_over_seconds" ||
        fail "the old adapter, $container, has not exited after $hand_over_seconds s"
done
for container in $(containers); do
    case "$new " in
        *" $container "*) ;;
        *) fail "the service has another container than the new adapter" ;;
    esac
done
for container in $new; do
    is_running "$container" || fail "the new adapter, $container, is no longer running"
done
trap - EXIT
[ -z "$bad_exit" ] || fail "the new adapter is serving, but the old one exited with $bad_exit and" \
    "may have failed documents. Have LightRAG send them again: POST /documents/reprocess_failed"
say "the new adapter is serving"
