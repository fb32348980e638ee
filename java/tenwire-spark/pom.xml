<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenwire</groupId>
    <artifactId>tenwire-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>tenwire-spark</artifactId>
  <name>Tenwire for Spark</name>
  <description>Reads and writes TFRecord files with Spark 4.</description>

  <dependencies>
    <dependency>
      <groupId>io.tenwire</groupId>
      <artifactId>tenwire</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- For scripts/package.sh. -->
      <id>release</id>
      <build>
        <directory>${tenwire.root}/build/portable/java/spark</directory>
      </build>
    </profile>
  </profiles>
</project>
