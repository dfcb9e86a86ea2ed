package dev.millpond.spring.shop;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableAsync;

/** An ordinary web application with JPA, Flyway and Actuator. Only its reports know of Millpond. */
@SpringBootApplication
@EnableAsync
class Shop {}
