<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rondo</groupId>
    <artifactId>rondo</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>integration-tests</artifactId>
  <description>Tests that start real jobs from the distribution, and the rules of structure</description>

  <dependencies>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>mpirun-scripts</artifactId>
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
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>collectives</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <XDG_CACHE_HOME>${project.build.testOutputDirectory}</XDG_CACHE_HOME>
          </environmentVariables>
          <systemPropertyVariables>
            <rondo.dist>${project.basedir}/../mpirun-scripts/target/rondo</rondo.dist>
            <rondo.tarball>${project.basedir}/../mpirun-scripts/target/rondo-${project.version}.tar.gz</rondo.tarball>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>jobs</id>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
