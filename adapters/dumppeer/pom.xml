<?xml version="1.0" encoding="UTF-8"?>
<!-- The peer of the dump reader: NetBeans' heap library, from which VisualVM's descends. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hmtop</groupId>
  <artifactId>hmtop-dump-peer</artifactId>
  <version>1</version>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <artifactItems>
            <artifactItem>
              <groupId>org.netbeans.modules</groupId><artifactId>org-netbeans-lib-profiler</artifactId><version>RELEASE220</version>
            </artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
