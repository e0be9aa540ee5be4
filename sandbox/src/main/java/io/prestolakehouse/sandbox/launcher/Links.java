package io.prestolakehouse.sandbox.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes symbolic links. */
final class Links {
    private Links() {}

    /** Links to each file, under its own name, from a directory that is created if it is missing. */
    static void create(List<Path> files, Path directory) throws IOException {
        Files.createDirectories(directory);
        for (Path file : files) {
            Files.createSymbolicLink(directory.resolve(file.getFileName()), file);
        }
    }
}
