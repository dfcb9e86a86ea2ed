<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.millpond</groupId>
    <artifactId>millpond-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>millpond-socket</artifactId>
  <description>Pools of TCP and TLS sockets.</description>

  <dependencies>
    <dependency>
      <groupId>dev.millpond</groupId>
      <artifactId>millpond-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.millpond</groupId>
      <artifactId>millpond-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.millpond</groupId>
      <artifactId>millpond-manager</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
