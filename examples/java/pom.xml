<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- A project of its own. Install Tenwire's jar first; then `mvn compile exec:exec` runs the job. -->
  <groupId>com.example</groupId>
  <artifactId>founding-job</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <tensors>2</tensors>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tenwire</groupId>
      <artifactId>tenwire</artifactId>
      <!-- Tenwire's repository defines `revision` in .mvn/maven.config. In a copy of this project,
           replace it with the version of the release, or pass -Drevision=VERSION. -->
      <version>${revision}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>.</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <executable>java</executable>
          <commandlineArgs>-Xmx3g --enable-native-access=ALL-UNNAMED -cp %classpath FoundingJob ${tensors}</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
