pools:
  orders:
    type: jdbc
    url: ${ORDERS_URL:-jdbc:h2:mem:orders}
    username: shop
    password: ${ORDERS_PASSWORD:-}
    max-size: 20
  hashers:
    type: dev.millpond.examples.configuration.Hasher
    settings: { algorithm: SHA-256 }
  web: { type: threads, min-threads: 2, max-threads: 200, keep-alive: 30s }
