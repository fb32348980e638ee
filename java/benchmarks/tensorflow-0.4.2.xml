<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of the TensorFlow Java release in which the leak was reported. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenwire</groupId>
    <artifactId>tenwire-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>tenwire-old-peer</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
      <version>0.4.2</version>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
      <version>0.4.2</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
  </dependencies>
</project>
