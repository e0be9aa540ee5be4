<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: the root pom's versions of Presto and its libraries would replace these. -->
  <groupId>io.prestolakehouse</groupId>
  <artifactId>benchmarks-stock</artifactId>
  <version>0.1-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The benchmarks' peers: a Presto server's class path, its own plugins, and DuckDB</description>

  <properties>
    <stock.version>0.287</stock.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- This Presto's own ASM cannot read the class files of Java 17. -->
      <dependency>
        <groupId>org.ow2.asm</groupId>
        <artifactId>asm</artifactId>
        <version>9.7.1</version>
      </dependency>
      <dependency>
        <groupId>com.facebook.presto</groupId>
        <artifactId>presto-root</artifactId>
        <version>${stock.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>com.facebook.presto</groupId>
      <artifactId>presto-main</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <id>plugins</id>
            <phase>package</phase>
            <goals><goal>unpack</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.facebook.presto</groupId>
                  <artifactId>presto-iceberg</artifactId>
                  <version>${stock.version}</version>
                  <type>zip</type>
                </artifactItem>
                <artifactItem>
                  <groupId>com.facebook.presto</groupId>
                  <artifactId>presto-hudi</artifactId>
                  <version>${stock.version}</version>
                  <type>zip</type>
                </artifactItem>
                <artifactItem>
                  <groupId>com.facebook.presto</groupId>
                  <artifactId>presto-tpch</artifactId>
                  <version>${stock.version}</version>
                  <type>zip</type>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/plugin</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>duckdb</id>
            <phase>package</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.duckdb</groupId>
                  <artifactId>duckdb_jdbc</artifactId>
                  <version>1.5.6.0</version>
                  <destFileName>duckdb.jar</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>class-path</id>
            <phase>package</phase>
            <goals><goal>build-classpath</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
