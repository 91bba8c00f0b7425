<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rondo</groupId>
    <artifactId>rondo</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>dynamic</artifactId>
  <description>How jobs find each other: ports, published names and spawning</description>

  <dependencies>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>launcher</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>rndv-protocols</artifactId>
    </dependency>
  </dependencies>
</project>
