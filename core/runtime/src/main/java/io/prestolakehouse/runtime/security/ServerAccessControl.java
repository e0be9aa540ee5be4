package io.prestolakehouse.runtime.security;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Finds out whether the server has access control of its own. Presto tells no connector, so this reads the same file. */
public final class ServerAccessControl {
    /** Relative to the server's working directory. Presto has no setting for another place. */
    static final Path FILE = Path.of("etc", "access-control.properties");

    private ServerAccessControl() {}

    /** Whether it is a plugin's, which may filter rows and mask columns, whatever rules a catalog states. */
    public static boolean mayFilterOrMask() {
        return unstatedRules(FILE).isLeftToServerPlugin();
    }

    /** The rules of a catalog that states none. A file that cannot be understood counts as naming a plugin. */
    static UniformRules unstatedRules(Path file) {
        if (!Files.exists(file)) {
            return UniformRules.ALLOW_ALL;
        }
        try (InputStream text = Files.newInputStream(file)) {
            Properties properties = new Properties();
            properties.load(text);
            return switch (properties.getProperty("access-control.name", "").strip()) {
                case "allow-all" -> UniformRules.ALLOW_ALL;
                case "file", "read-only" -> UniformRules.LEFT_TO_SERVER;
                default -> UniformRules.LEFT_TO_SERVER_PLUGIN;
            };
        } catch (IOException | IllegalArgumentException e) {
            return UniformRules.LEFT_TO_SERVER_PLUGIN;
        }
    }
}
