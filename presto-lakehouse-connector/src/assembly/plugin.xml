<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>plugin</id>
  <formats><format>zip</format></formats>
  <baseDirectory>lakehouse</baseDirectory>
  <dependencySets>
    <dependencySet>
      <scope>runtime</scope>
      <excludes>
        <!-- The server's class loader supplies these. -->
        <exclude>com.fasterxml.jackson.core:jackson-annotations</exclude>
        <!-- It is inside hudi-module's jar, with one class replaced. -->
        <exclude>org.apache.hudi:hudi-common</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
