package io.prestolakehouse.sandbox.launcher;

import java.io.IOException;
import java.nio.file.Path;

/** The Presto that a {@link Cluster} runs. */
public interface Engine {
    /** A node's class path, with the sandbox's {@code Node} on it. */
    String engineClassPath() throws IOException;

    /** Fills a server's plugin directory. */
    void installPlugins(Path directory) throws IOException;
}
