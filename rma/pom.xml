<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rondo</groupId>
    <artifactId>rondo</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rma</artifactId>
  <description>Windows: one-sided communication and its synchronisation</description>

  <dependencies>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>collectives</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>cuda</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>rndv-protocols</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>test-fixtures</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
