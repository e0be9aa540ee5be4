package io.prestolakehouse.sandbox.launcher;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the build has put what a sandbox runs. */
public record Installation(Path project, String version) implements Engine {
    /** The project that {@code bin/lakehouse} belongs to. */
    public static Installation current() {
        return new Installation(
                Path.of(System.getProperty("lakehouse.project")),
                Installation.class.getPackage().getImplementationVersion());
    }

    public Path cliJar() {
        return project.resolve("sandbox/engine/target/presto-cli.jar");
    }

    @Override
    public String engineClassPath() throws IOException {
        return project.resolve("sandbox/engine/target/sandbox-engine.jar") + File.pathSeparator + classPath("engine");
    }

    /** The plugin is unpacked, so a later build does not disturb the server. */
    @Override
    public void installPlugins(Path directory) throws IOException {
        Path tpch = Files.createDirectories(directory.resolve("tpch"));
        for (String jar : Splitter.on(File.pathSeparator).split(classPath("tpch"))) {
            Files.createSymbolicLink(tpch.resolve(Path.of(jar).getFileName()), Path.of(jar));
        }
        Zips.unpack(
                project.resolve("presto-lakehouse-connector/target/presto-lakehouse-connector-%s-plugin.zip"
                        .formatted(version)),
                directory);
    }

    private String classPath(String module) throws IOException {
        return Files.readString(project.resolve("sandbox/" + module + "/target/classpath.txt"))
                .strip();
    }
}
