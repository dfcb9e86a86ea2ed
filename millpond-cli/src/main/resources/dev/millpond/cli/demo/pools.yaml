# The demo's pools. The command fills in the variables.
pools:
  web:
    type: threads
    min-threads: 2
    max-threads: 100
    keep-alive: ${IDLE_TIME}
  database:
    type: jdbc
    url: ${URL}
    replicas: [ "${REPLICA_1}", "${REPLICA_2}" ] # Only with --cluster.
    username: ${USER}
    password: ${PASSWORD}
    auto-commit: false
    min-size: 1
    max-size: 24
    idle-timeout: ${IDLE_TIME}
    acquire-timeout: ${ACQUIRE_TIMEOUT}
    close-grace: 1s
