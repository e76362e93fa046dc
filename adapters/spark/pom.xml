<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches Spark for hmtop/demo/spark/install.py, which sets the version and compiles the applications against it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hmtop</groupId>
  <artifactId>hmtop-spark-demo</artifactId>
  <version>1</version>

  <properties>
    <spark.version>4.3.0</spark.version>
    <spark.scala>2.13</spark.scala>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${spark.scala}</artifactId>
      <version>${spark.version}</version>
      <exclusions>
        <!-- 60 MB that only streaming and the history server use. -->
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
