<?xml version="1.0" encoding="UTF-8"?>
<!-- Other people's programs, which the scorecard and the tests run. Fetched by tests/benchmarks/corpus/tools.py. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hmtop</groupId>
  <artifactId>hmtop-workloads</artifactId>
  <version>1</version>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <!-- Named one by one, since Pig's own dependencies would bring Hadoop 2.
               Central has no examples for 3.5.0, and those of 3.4.2 run on both. -->
          <artifactItems>
            <artifactItem>
              <groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-examples</artifactId><version>3.4.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.apache.hadoop</groupId><artifactId>hadoop-streaming</artifactId><version>3.4.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.apache.pig</groupId><artifactId>pig</artifactId><version>0.17.0</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.antlr</groupId><artifactId>antlr-runtime</artifactId><version>3.4</version>
            </artifactItem>
            <artifactItem>
              <groupId>jline</groupId><artifactId>jline</artifactId><version>1.0</version>
            </artifactItem>
            <artifactItem>
              <groupId>joda-time</groupId><artifactId>joda-time</artifactId><version>2.9.3</version>
            </artifactItem>
            <artifactItem>
              <groupId>dk.brics.automaton</groupId><artifactId>automaton</artifactId><version>1.11-8</version>
            </artifactItem>
            <artifactItem>
              <groupId>commons-lang</groupId><artifactId>commons-lang</artifactId><version>2.6</version>
            </artifactItem>
            <artifactItem>
              <groupId>commons-collections</groupId><artifactId>commons-collections</artifactId><version>3.2.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>commons-logging</groupId><artifactId>commons-logging</artifactId><version>1.2</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.codehaus.jackson</groupId><artifactId>jackson-core-asl</artifactId><version>1.9.13</version>
            </artifactItem>
            <artifactItem>
              <groupId>org.codehaus.jackson</groupId><artifactId>jackson-mapper-asl</artifactId><version>1.9.13</version>
            </artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
