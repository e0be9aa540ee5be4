package io.prestolakehouse.sandbox.launcher;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code bin/archive} packs. Nothing in it is written to, and nothing in it names its own place. */
record UnpackedArchive(Path project) implements Installation {
    @Override
    public Path cliJar() {
        return project.resolve("lib/presto-cli.jar");
    }

    @Override
    public String engineClassPath() {
        return project.resolve("lib/server") + "/*";
    }

    @Override
    public void installPlugins(Path directory) throws IOException {
        for (Path plugin : MoreFiles.listFiles(project.resolve("plugin"))) {
            if (Files.isDirectory(plugin)) {
                Links.create(MoreFiles.listFiles(plugin), directory.resolve(plugin.getFileName()));
            }
        }
    }
}
