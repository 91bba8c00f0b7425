<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>directory</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>src/dist</directory>
      <outputDirectory>.</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/benchmark-commands</directory>
      <outputDirectory>bin</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../mpj/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../osu-style-bench/src/main/c</directory>
      <outputDirectory>share/baseline</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>docs/**</include>
        <include>examples/**</include>
      </includes>
    </fileSet>
  </fileSets>

  <files>
    <file>
      <source>${project.build.directory}/${project.artifactId}-${project.version}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>rondo-cli.jar</destName>
    </file>
  </files>

  <!-- Names carry no version, so that users' class paths survive an upgrade. A new third-party jar goes in NOTICE. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <useStrictFiltering>true</useStrictFiltering>
      <includes>
        <include>io.rondo:rondo-mpi</include>
        <include>io.rondo:osu-style-bench</include>
        <include>com.google.code.gson:gson</include>
        <include>commons-cli:commons-cli</include>
        <include>org.jcuda:*</include>
      </includes>
    </dependencySet>
    <!-- JCuda's native parts, unpacked into lib/ for the reason given in libexec/java.sh. -->
    <dependencySet>
      <outputDirectory>.</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.jcuda:jcuda-natives</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>lib/libJCuda*.so</include>
          <include>lib/libJNvrtc*.so</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
