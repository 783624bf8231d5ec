#!/bin/sh
# Does what the nats image documents: flags go to nats-server, and anything else is a command.

# Debian's NATS 2.10.27 can start its Raft sender before it has a system account, and then never answers its peers.
# 2.11 has no such race. On one thread, the account is set first.
export GOMAXPROCS=1

case ${1:--} in -*) exec nats-server "$@" ;; esac
exec "$@"
