<?xml version="1.0" encoding="UTF-8"?>
<!-- tests/hive.py fills in artifacts.txt, runs dependency:copy, and keeps the jars outside the checkout. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>hmtop</groupId>
  <artifactId>hmtop-hive</artifactId>
  <version>1</version>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <artifactItems/>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
