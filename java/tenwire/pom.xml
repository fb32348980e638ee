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

  <artifactId>tenwire</artifactId>
  <name>Tenwire</name>
  <description>Writes and reads TensorProto, Example and TFRecord without TensorFlow.</description>

  <properties>
    <!-- The directory that contains io/tenwire/native/PLATFORM/. CMake writes the default one. -->
    <tenwire.natives>${tenwire.root}/build/release/jni/resources</tenwire.natives>
    <!-- Builds with other native libraries use another directory. -->
    <tenwire.build>${project.basedir}/target</tenwire.build>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${tenwire.build}</directory>
    <resources>
      <resource>
        <directory>${tenwire.natives}</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- Generates BuildInfo.java from src/main/java-templates. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>templating-maven-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <goals>
              <goal>filter-sources</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xcheck:jni -Xmx4g --enable-native-access=ALL-UNNAMED</argLine>
          <environmentVariables>
            <!-- The JVM takes the encoding of file names from the locale. -->
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <failIfNoTests>true</failIfNoTests>
          <useModulePath>false</useModulePath>
          <systemPropertyVariables>
            <tenwire.corpus>${tenwire.root}/tests/corpus</tenwire.corpus>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- For scripts/package.sh: the portable natives, sources and Javadoc. -->
      <id>release</id>
      <properties>
        <tenwire.natives>${tenwire.root}/build/portable/resources</tenwire.natives>
      </properties>
      <build>
        <directory>${tenwire.root}/build/portable/java</directory>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.5.0</version>
            <configuration>
              <excludeResources>true</excludeResources>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
