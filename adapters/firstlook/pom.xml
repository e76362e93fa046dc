<?xml version="1.0" encoding="UTF-8"?>
<!-- What the jobs of tests/benchmarks/firstlook need: the TPC queries in Spark's tests, Delta and Iceberg. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hmtop</groupId>
  <artifactId>hmtop-firstlook</artifactId>
  <version>1</version>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <artifactItems>
            <artifactItem>
              <groupId>org.apache.spark</groupId><artifactId>spark-sql_2.13</artifactId><version>4.3.0</version>
              <classifier>tests</classifier>
            </artifactItem>
            <artifactItem>
              <groupId>io.delta</groupId><artifactId>delta-spark_2.12</artifactId><version>3.3.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>io.delta</groupId><artifactId>delta-storage</artifactId><version>3.3.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.apache.iceberg</groupId><artifactId>iceberg-spark-runtime-3.5_2.12</artifactId><version>1.8.1</version>
            </artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
