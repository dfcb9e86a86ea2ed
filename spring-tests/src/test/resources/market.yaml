# The addresses come from the test. The second replica is down.
spring:
  datasource:
    url: ${db.primary}
    username: shop
    password: hunter2
    name: market
  flyway.locations: classpath:db/market
  jpa:
    open-in-view: true
    hibernate.ddl-auto: validate
  main.banner-mode: off

millpond:
  jmx.enabled: true
  datasource:
    replicas:
      - ${db.replica}
      - ${db.absent}
    max-replica-lag: 10min
    max-size: 4
    workloads.batch.max: 1

server:
  address: 127.0.0.1
  port: 0

management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health.show-details: always
  health.diskspace.enabled: false
