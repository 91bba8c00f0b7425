<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rondo</groupId>
    <artifactId>rondo</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>mpirun-scripts</artifactId>
  <description>The rondo command and the distribution</description>

  <dependencies>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>rondo-mpi</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>osu-style-bench</artifactId>
    </dependency>
    <!-- Only so that it is built first. It has another package mpi, which must stay off all class paths. -->
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>rondo-mpj</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>commons-cli</groupId>
      <artifactId>commons-cli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>benchmark-commands</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.basedir}/src/build/benchmark-commands</executable>
              <arguments>
                <argument>${project.build.directory}/benchmark-commands</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <configuration>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
          <tarLongFileMode>posix</tarLongFileMode>
        </configuration>
        <executions>
          <execution>
            <id>directory</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>rondo</finalName>
              <descriptors>
                <descriptor>src/assembly/directory.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
          <execution>
            <id>tarball</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>rondo-${project.version}</finalName>
              <descriptors>
                <descriptor>src/assembly/tarball.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
