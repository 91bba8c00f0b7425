<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rondo</groupId>
    <artifactId>rondo</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rondo-mpj</artifactId>
  <description>The whole Rondo library in one jar, with the API and the launcher of MPJ Express</description>

  <dependencies>
    <dependency>
      <groupId>io.rondo</groupId>
      <artifactId>rondo-mpi</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would take the merged jar for its input. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Automatic-Module-Name>io.rondo.mpj</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <!-- The package-info of io.rondo.mpj explains the swap. -->
            <id>swap-packages</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>io.rondo:rondo-mpi</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.rondo:rondo-mpi</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>mpi/MPIException.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>io.rondo.mpj.</pattern>
                  <shadedPattern>mpi.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>mpi.</pattern>
                  <shadedPattern>io.rondo.shim.</shadedPattern>
                  <excludes>
                    <exclude>mpi.MPIException</exclude>
                    <!-- The launcher names it in a string, as it is in the jar. -->
                    <exclude>mpi.MPJMain</exclude>
                  </excludes>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>finish-jars</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- Uncompressed, as rondo-mpi.jar is. -->
                <property name="jar" value="${project.build.directory}/${project.build.finalName}.jar"/>
                <zip destfile="${jar}.stored" compress="false" modificationtime="${project.build.outputTimestamp}">
                  <zipfileset src="${jar}" includes="META-INF/MANIFEST.MF"/>
                  <zipfileset src="${jar}" excludes="META-INF/MANIFEST.MF"/>
                </zip>
                <move file="${jar}.stored" tofile="${jar}"/>
                <!-- The names that users of MPJ Express know. The other two only point at mpj.jar. -->
                <property name="lib" value="${project.build.directory}/lib"/>
                <copy file="${jar}" tofile="${lib}/mpj.jar" overwrite="true"/>
                <jar destfile="${lib}/starter.jar" modificationtime="${project.build.outputTimestamp}">
                  <manifest>
                    <attribute name="Main-Class" value="runtime.starter.MPJRun"/>
                    <attribute name="Class-Path" value="mpj.jar"/>
                  </manifest>
                </jar>
                <copy file="${lib}/starter.jar" tofile="${lib}/mpi.jar" overwrite="true"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
