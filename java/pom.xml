<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.tenwire</groupId>
  <artifactId>tenwire-parent</artifactId>
  <version>${revision}</version> <!-- Defined in .mvn/maven.config. -->
  <packaging>pom</packaging>
  <name>Tenwire parent</name>

  <modules>
    <module>tenwire</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <junit.version>6.1.3</junit.version>
    <spark.version>4.3.0</spark.version>
    <tenwire.root>${project.basedir}/../..</tenwire.root>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.spark</groupId>
        <artifactId>spark-sql_2.13</artifactId>
        <version>${spark.version}</version>
        <scope>provided</scope>
        <exclusions>
          <!-- Large, and not needed to compile. -->
          <exclusion>
            <groupId>org.rocksdb</groupId>
            <artifactId>*</artifactId>
          </exclusion>
          <exclusion>
            <groupId>org.apache.hadoop</groupId>
            <artifactId>hadoop-client-runtime</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <!-- The last two are about Spark's jars, which name what they do not bring. -->
              <arg>-Xlint:all,-processing,-classfile,-path</arg>
              <arg>-Werror</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.7.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <doclint>all</doclint>
            <failOnWarnings>true</failOnWarnings>
            <quiet>true</quiet>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireJavaVersion>
                  <version>[25,)</version>
                  <message>Tenwire requires JDK 25 or later; Maven is running on ${java.version}. Set JAVA_HOME to a newer JDK.</message>
                </requireJavaVersion>
                <requireMavenVersion>
                  <version>[3.10,)</version>
                  <message>Tenwire requires Maven 3.10 or later; this is ${maven.version}. Download it from https://maven.apache.org.</message>
                </requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Writes the POM to install and release, which has a literal version and no parent. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.10.2</version>
        <configuration>
          <flattenMode>oss</flattenMode>
          <updatePomFile>true</updatePomFile>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <flattenedPomFilename>${project.build.finalName}.pom</flattenedPomFilename>
        </configuration>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
        <inherited>false</inherited>
        <configuration>
          <!-- Spotless silently ignores files outside baseDir, which defaults to this directory.
               Maven warns that the parameter is read-only, but applies it. -->
          <baseDir>${maven.multiModuleProjectDirectory}</baseDir>
          <java>
            <includes>
              <include>java/*/src/**/*.java</include>
              <include>examples/java/*.java</include>
              <include>tests/*/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>2.0.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Apart, so that only Spark's users download it. -->
      <id>spark</id>
      <modules>
        <module>tenwire-spark</module>
      </modules>
    </profile>
    <profile>
      <!-- Apart, because the peers are a download of several hundred megabytes. -->
      <id>benchmarks</id>
      <modules>
        <module>benchmarks</module>
      </modules>
    </profile>
  </profiles>
</project>
