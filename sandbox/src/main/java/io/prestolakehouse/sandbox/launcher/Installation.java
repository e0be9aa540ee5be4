package io.prestolakehouse.sandbox.launcher;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where the files are that a sandbox runs. */
public sealed interface Installation extends Engine permits BuiltCheckout, UnpackedArchive {
    /** The checkout or the archive that {@code bin/lakehouse} belongs to. */
    static Installation current() {
        Path root = Path.of(System.getProperty("lakehouse.project"));
        return Files.isDirectory(root.resolve("lib/launcher"))
                ? new UnpackedArchive(root)
                : new BuiltCheckout(root, Installation.class.getPackage().getImplementationVersion());
    }

    /** The directory above {@code bin}. */
    Path project();

    Path cliJar();
}
