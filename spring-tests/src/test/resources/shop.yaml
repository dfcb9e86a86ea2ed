# The address and the login come from the test, as db.url, db.username and db.password.
spring:
  datasource:
    url: ${db.url}
    username: ${db.username}
    password: ${db.password}
    hikari:
      pool-name: shop
      maximum-pool-size: 4
      connection-timeout: 120000
      auto-commit: false
      data-source-properties:
        ApplicationName: shop
  flyway:
    # With its own login, Flyway derives a DataSource from the pool's getters.
    user: ${db.username}
    password: ${db.password}
  jpa:
    open-in-view: false
    hibernate.ddl-auto: validate
  lifecycle.timeout-per-shutdown-phase: 2m
  main.banner-mode: off

millpond:
  task-executor.enabled: true
  pools:
    task:
      max-threads: 16
    reports:
      type: jdbc
      url: ${db.url}
      username: ${db.username}
      password: ${db.password}
      read-only: true
      max-size: 2
      properties:
        ApplicationName: shop

server:
  address: 127.0.0.1
  port: 0

management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health.show-details: always
  health.diskspace.enabled: false
